// The commands of `spry`.
#pragma once

#include "command.hpp"

namespace spry::cli {

// One row for each, in the order of the help. NAME.cpp defines NAME_command().
#define SPRY_COMMANDS(ROW) \
  ROW(opt)                 \
  ROW(specialize)          \
  ROW(pipeline)            \
  ROW(link)                \
  ROW(reflect)             \
  ROW(val)                 \
  ROW(as)                  \
  ROW(dis)                 \
  ROW(diff)                \
  ROW(run)                 \
  ROW(verify)              \
  ROW(reduce)

#define SPRY_DECLARE(name) Command name##_command();
SPRY_COMMANDS(SPRY_DECLARE)
#undef SPRY_DECLARE

/// `spry opt` with spirv-opt's defaults.
Command spirv_opt_command();
/// `spry val --lenient`.
Command spirv_val_command();

/// With all commands or, to start sooner, with only the one that is `wanted`, if it exists.
Program spry_program(std::string_view wanted = {});

/// Runs `spry`, or the tool of SPIRV-Tools' that the program's name says. Gives the exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace spry::cli
