#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "modules.hpp"

namespace spry::cli {
namespace {

struct AsArguments {
  std::string input = "-";
  std::string output = "out.spv";
  AssemblerOptions options;
};

ExitStatus run(AsArguments& arguments) {
  const Result<std::string> bytes = read_file(arguments.input);
  if (!bytes) return fail(bytes.error().message);
  const Result<std::vector<uint32_t>> words = read_text(arguments.input, *bytes, arguments.options);
  if (!words) return fail(words.error().message);
  const Result<void> saved = save_module(arguments.output, *words);
  return saved ? kSuccess : fail(saved.error().message);
}

}  // namespace

Command as_command() {
  const auto arguments = std::make_shared<AsArguments>();
  Command command = {
      "as",
      "Assemble standard assembly or the readable IL",
      {"spry as shader.spvasm -o shader.spv --target-env vulkan1.2",
       "spry as shader.spil -o shader.spv"},
      {
          {"IN", "", "The text (default: standard input)", &arguments->input},
          {"-o,--output", "OUT", "Where the module goes (default: out.spv)", &arguments->output},
      },
      [arguments] { return run(*arguments); },
  };
  command.add(flags_of(arguments->options));
  return command;
}

}  // namespace spry::cli
