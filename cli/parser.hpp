#pragma once

#include "command.hpp"

namespace spry::cli {

/// Parses the command line, runs the command that it names, and gives the exit status. A program
/// whose one command has no name takes that command's options itself.
int parse_and_run(const Program& program, int argc, const char* const* argv);

}  // namespace spry::cli
