#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "inputs.hpp"

namespace spry::cli {
namespace {

struct RunArguments {
  std::string path;
  InputArguments inputs;
  bool json = false;
  bool count = false;
};

ExitStatus run(const RunArguments& arguments) {
  const auto words = load_runnable(arguments.path, arguments.inputs);
  if (!words) return fail(words.error().message);
  RunOptions inputs;
  if (const ExitStatus status = read_inputs(arguments.inputs, *words, inputs, flags_of(inputs)))
    return status;
  const Result<RunResult> result = run_module(*words, inputs);
  if (!result) return fail(located(arguments.path, result.error()));

  std::string text = arguments.json ? to_json(*result) : result->to_string();
  if (arguments.count && !arguments.json)
    text += std::to_string(result->instructions) + " instructions\n";
  if (const Result<void> written = write_file("-", text); !written) {
    return fail(written.error().message);
  }
  if (result->status == RunStatus::Finished) return kSuccess;
  return fail(located(arguments.path, {result->reason}));
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  Command command = {
      "run",
      "Interpret an entry point on the CPU and print what it writes",
      {"spry run shader.spv --seed 7",
       "spry run sum.spv --data binding.0.0=u32:1,2,3,4 --size binding.0.0=16 --count",
       "spry run shader.spv --input inputs.json --json"},
      {
          {"IN", "", "The module", &arguments->path, true},
          {"--count", "", "Also print how many instructions were executed", &arguments->count},
          {"--json", "", "Print the outcome as JSON", &arguments->json},
      },
      [arguments] { return run(*arguments); },
  };
  RunOptions defaults;
  add_input_options(command, flags_of(defaults), arguments->inputs);
  return command;
}

}  // namespace spry::cli
