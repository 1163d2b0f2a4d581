#pragma once

namespace spry::cli {

/// Parses the command line, runs the command that it names, and gives the exit status.
int parse_and_run(int argc, const char* const* argv);

}  // namespace spry::cli
