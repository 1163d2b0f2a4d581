#include "commands.hpp"

namespace spry::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace spry::cli
