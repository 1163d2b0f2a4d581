#include <csignal>

#include "drop_in.hpp"

int main(int argc, char** argv) {
#ifdef SIGPIPE
  std::signal(SIGPIPE, SIG_IGN);  // a closed pipe is then an ordinary write error
#endif
  return spry::cli::run_command_line(argc, argv);
}
