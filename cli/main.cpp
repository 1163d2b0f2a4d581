#include <csignal>

#include "commands.hpp"
#include "parser.hpp"

int main(int argc, char** argv) {
#ifdef SIGPIPE
  std::signal(SIGPIPE, SIG_IGN);  // a closed pipe is then an ordinary write error
#endif
  const spry::cli::Program program = {"spry", "a SPIR-V optimizer and toolkit",
                                      spry::cli::all_commands()};
  return spry::cli::parse_and_run(program, argc, argv);
}
