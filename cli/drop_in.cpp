#include "drop_in.hpp"

#include <filesystem>

#include "commands.hpp"
#include "parser.hpp"

namespace spry::cli {
namespace {

struct Tool {
  std::string_view name;
  Command (*command)();
  int on_bad_content;  // the exit status for a file that is there, but wrong
};

constexpr Tool kTools[] = {{"spirv-opt", spirv_opt_command, 1},
                           {"spirv-val", val_command, 1},
                           {"spirv-as", as_command, 251},
                           {"spirv-dis", dis_command, 252}};

/// The arguments from `first_opt_argument` on are the optimizer's.
int run(const Program& program, std::vector<std::string> arguments, size_t first_opt_argument) {
  const Result<std::vector<std::string>> translated =
      translate_opt_arguments(std::span(arguments).subspan(first_opt_argument));
  if (!translated) return fail(translated.error().message, kUsage);
  arguments.resize(first_opt_argument);
  arguments.insert(arguments.end(), translated->begin(), translated->end());

  std::vector<const char*> argv;
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  return parse_and_run(program, int(argv.size()), argv.data());
}

int run_tool(const Tool& tool, const std::vector<std::string>& arguments) {
  Command command = tool.command();
  const bool optimizes = command.name == "opt";
  const std::string summary = "spry " + command.name + ", standing in for SPIRV-Tools";
  command.name.clear();
  const int status = run({std::string(tool.name), summary, {command}}, arguments,
                         optimizes ? 1 : arguments.size());
  if (status == kSuccess) return 0;
  std::string* const* input = std::get_if<std::string*>(&command.options[0].target);
  std::error_code ignored;
  const bool was_read = input && (**input == "-" || std::filesystem::exists(**input, ignored));
  return status == kFailure && was_read ? tool.on_bad_content : 1;
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  std::vector<std::string> arguments(argv, argv + argc);
  if (arguments.empty()) arguments.emplace_back("spry");
  const std::string name = std::filesystem::path(arguments[0]).stem().string();
  for (const Tool& tool : kTools) {
    if (tool.name == name) return run_tool(tool, arguments);
  }
  const std::string_view command = argc > 1 ? argv[1] : "";
  return run(spry_program(command), arguments, command == "opt" ? 2 : arguments.size());
}

}  // namespace spry::cli
