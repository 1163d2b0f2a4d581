#include "commands.hpp"

#include <cstdio>

namespace spry::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

ExitStatus fail(std::string_view message, ExitStatus status) {
  std::fprintf(stderr, "spry: error: %.*s\n", static_cast<int>(message.size()), message.data());
  return status;
}

}  // namespace spry::cli
