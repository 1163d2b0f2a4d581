#include <filesystem>
#include <memory>

#include "commands.hpp"
#include "folders.hpp"
#include "modules.hpp"
#include "spry/linker.hpp"

namespace spry::cli {
namespace {

struct LinkArguments {
  Arguments inputs;
  std::string output = "out.spv";
  LinkerOptions options;
};

/// A folder stands for its modules, apart from the output of an earlier run.
Result<Arguments> files_of(const LinkArguments& arguments) {
  Arguments files;
  for (const std::string& input : arguments.inputs) {
    const Result<Arguments> paths = paths_of(input);
    if (!paths) return paths.error();
    for (const std::string& path : *paths) {
      std::error_code ignored;
      if (path == input || !std::filesystem::equivalent(path, arguments.output, ignored))
        files.push_back(path);
    }
  }
  return files;
}

ExitStatus run(const LinkArguments& arguments) {
  const Result<Arguments> files = files_of(arguments);
  if (!files) return fail(files.error().message);
  std::vector<std::vector<uint32_t>> modules;
  std::vector<LinkInput> inputs;
  modules.reserve(files->size());
  for (const std::string& file : *files) {
    Result<std::vector<uint32_t>> words = load_module(file, arguments.options.environment);
    if (!words) return fail(words.error().message);
    inputs.push_back({modules.emplace_back(*std::move(words)), file});
  }
  const Result<std::vector<uint32_t>> linked = link(inputs, arguments.options);
  if (!linked) return fail(linked.error().to_string());
  const Result<void> saved = save_module(arguments.output, *linked);
  return saved ? kSuccess : fail(saved.error().message);
}

}  // namespace

Command link_command() {
  const auto arguments = std::make_shared<LinkArguments>();
  Command command = {
      "link",
      "Link modules into one, matching imports to exports",
      {"spry link main.spv noise.spv -o shader.spv",
       "spry link parts/ --create-library -o library.spv"},
      {
          {"IN", "", "The modules, or folders of them", &arguments->inputs, true},
          {"-o,--output", "OUT", "Where the result goes (default: out.spv)", &arguments->output},
      },
      [arguments] { return run(*arguments); },
  };
  command.add(flags_of(arguments->options));
  return command;
}

}  // namespace spry::cli
