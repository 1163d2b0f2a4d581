// The public functions that run one module.
#include "interp/api/convert.hpp"
#include "support/strings.hpp"

namespace spry {

std::string_view RunValue::type_name() const { return info(interp::format_of(type)).name; }

std::string RunValue::to_string() const {
  const interp::Cell cell = {bits, state == State::AnyNan ? interp::kAnyNan : uint8_t{0}};
  return interp::to_string(
      {interp::format_of(type), undefined_if(state == State::Undefined, cell)});
}

std::string RunResult::to_string() const {
  std::string text;
  for (const RunData& data : written) {
    if (!data.values.empty()) append(text, interp::to_string(data), '\n');
  }
  for (const RunEvent& event : events) {
    append(text, "invocation ", event.invocation, ": ", event.opcode);
    for (const RunValue& operand : event.operands) append(text, ' ', operand.to_string());
    text += '\n';
  }
  for (const std::string& race : races) append(text, race, '\n');
  return text;
}

Result<void> check_run_options(std::span<const uint32_t> words, const RunOptions& options) {
  interp::Interpreter interpreter;
  const Result<interp::Inputs> inputs = load_with(interpreter, words, options);
  return inputs ? Result<void>() : inputs.error();
}

Result<RunResult> run_module(std::span<const uint32_t> words, const RunOptions& options) {
  interp::Interpreter interpreter;
  const Result<interp::Inputs> inputs = load_with(interpreter, words, options);
  if (!inputs) return inputs.error();
  return to_result(interpreter.run(*inputs), interpreter);
}

}  // namespace spry
