#include "commands.hpp"

namespace spry::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(opt_command());
  commands.push_back(specialize_command());
  commands.push_back(val_command());
  commands.push_back(as_command());
  commands.push_back(dis_command());
  commands.push_back(run_command());
  commands.push_back(verify_command());
  commands.push_back(reduce_command());
  return commands;
}

}  // namespace spry::cli
