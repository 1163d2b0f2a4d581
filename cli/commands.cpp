#include "commands.hpp"

#include <utility>

namespace spry::cli {

Program spry_program(std::string_view wanted) {
  constexpr std::pair<std::string_view, Command (*)()> kCommands[] = {
      {"opt", opt_command},       {"specialize", specialize_command},
      {"val", val_command},       {"as", as_command},
      {"dis", dis_command},       {"run", run_command},
      {"verify", verify_command}, {"reduce", reduce_command},
  };
  Program program = {"spry", "a SPIR-V optimizer and toolkit"};
  for (const auto& [name, make] : kCommands) {
    if (name == wanted) program.commands.push_back(make());
  }
  if (!program.commands.empty()) return program;
  for (const auto& [name, make] : kCommands) program.commands.push_back(make());
  return program;
}

}  // namespace spry::cli
