#include <csignal>

#include "parser.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
#ifdef SIGPIPE
  std::signal(SIGPIPE, SIG_IGN);  // a closed pipe is then an ordinary write error
#endif
  return spry::cli::parse_and_run(spry::cli::spry_program(), argc, argv);
}
