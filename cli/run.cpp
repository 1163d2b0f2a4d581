#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "grammar/grammar.hpp"
#include "inputs.hpp"
#include "support/strings.hpp"

namespace spry::cli {
namespace {

struct RunArguments {
  std::string path;
  InputArguments inputs;
  bool json = false;
  bool count = false;
};

/// What the shader wrote, in the form that --data takes, and then its events.
std::string to_text(const interp::Outcome& outcome) {
  std::string text;
  for (const auto& [place, format, cells] : stretches(outcome.memory, interp::kWritten)) {
    append(text, place, '=', info(format).name, ':');
    for (const interp::Cell cell : cells) append(text, interp::to_string({format, cell}), ',');
    text.back() = '\n';
  }
  for (const interp::Event& event : outcome.events) {
    append(text, "invocation ", event.invocation, ": ", grammar::name(event.op));
    for (const interp::Scalar operand : event.operands) append(text, ' ', to_string(operand));
    text += '\n';
  }
  return text;
}

ExitStatus run(const RunArguments& arguments) {
  interp::Interpreter interpreter;
  const auto words = load_runnable(arguments.path, arguments.inputs, interpreter);
  if (!words) return fail(words.error().message);
  const auto inputs = read_inputs(arguments.inputs, interpreter);
  if (!inputs) return fail(inputs.error().message, inputs.error().status);

  const interp::Outcome outcome = interpreter.run(*inputs);
  const std::string explanation = interpreter.explain(outcome);
  std::string text = arguments.json ? to_json(outcome, explanation) : to_text(outcome);
  if (arguments.count && !arguments.json) append(text, outcome.instructions, " instructions\n");
  if (const Result<void> written = write_file("-", text); !written) {
    return fail(written.error().message);
  }
  if (outcome.status == interp::Status::Finished) return kSuccess;
  return fail(located(arguments.path, {explanation}));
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
  add_input_options(command.options, arguments->inputs);
  return command;
}

}  // namespace spry::cli
