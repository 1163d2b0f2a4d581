// Standing in for SPIRV-Tools' commands. docs/drop-in.md has the state of each flag.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "spry/result.hpp"

namespace spry::cli {

/// The runs of `text` between white space.
std::vector<std::string> split_words(std::string_view text);

/// Expands -Oconfig, and puts spry's flags in place of spirv-opt's. An error is one of usage.
Result<std::vector<std::string>> translate_opt_arguments(std::span<const std::string> arguments);

/// `spry opt` with spirv-opt's defaults.
Command spirv_opt_command();

/// Runs `spry`, or the tool that the program's name says, and gives the exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace spry::cli
