#include "commands.hpp"

#include <filesystem>
#include <system_error>
#include <utility>

#include "parser.hpp"

namespace spry::cli {
namespace {

#define SPRY_ROW(name) {#name, name##_command},
constexpr std::pair<std::string_view, Command (*)()> kCommands[] = {SPRY_COMMANDS(SPRY_ROW)};
#undef SPRY_ROW

/// A command of SPIRV-Tools' that spry stands in for.
struct Tool {
  std::string_view name;
  Command (*command)();
  int on_bad_content;  // the exit status for a file that is there, but wrong
};

constexpr Tool kTools[] = {{"spirv-opt", spirv_opt_command, 1},
                           {"spirv-val", spirv_val_command, 1},
                           {"spirv-link", link_command, 1},
                           {"spirv-as", as_command, 251},
                           {"spirv-dis", dis_command, 252}};

int run_tool(const Tool& tool, int argc, const char* const* argv) {
  Program program = {std::string(tool.name)};
  Command& command = program.commands.emplace_back(tool.command());
  program.summary = "spry " + std::exchange(command.name, "") + ", standing in for SPIRV-Tools";
  const int status = parse_and_run(program, argc, argv);
  if (status == kSuccess) return 0;
  std::string* const* input = std::get_if<std::string*>(&command.options[0].target);
  std::error_code ignored;
  const bool was_read = input && (**input == "-" || std::filesystem::exists(**input, ignored));
  return status == kFailure && was_read ? tool.on_bad_content : 1;
}

}  // namespace

Program spry_program(std::string_view wanted) {
  Program program = {"spry", "a SPIR-V optimizer and toolkit"};
  for (const auto& [name, make] : kCommands) {
    if (name == wanted) program.commands.push_back(make());
  }
  if (!program.commands.empty()) return program;
  for (const auto& [name, make] : kCommands) program.commands.push_back(make());
  return program;
}

int run_command_line(int argc, const char* const* argv) {
  const std::string name = std::filesystem::path(argc > 0 ? argv[0] : "").stem().string();
  for (const Tool& tool : kTools) {
    if (tool.name == name) return run_tool(tool, argc, argv);
  }
  return parse_and_run(spry_program(argc > 1 ? argv[1] : ""), argc, argv);
}

}  // namespace spry::cli
