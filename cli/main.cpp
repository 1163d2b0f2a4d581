#include "drop_in.hpp"
#include "signals.hpp"

int main(int argc, char** argv) {
  spry::cli::handle_signals();
  return spry::cli::run_command_line(argc, argv);
}
