#include "verify.hpp"

#include <algorithm>
#include <bit>
#include <memory>

#include "binary/words.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "inputs.hpp"
#include "interp/verify.hpp"
#include "support/strings.hpp"

namespace spry::cli {
namespace {

using Words = std::span<const uint32_t>;

struct VerifyArguments {
  std::string before;
  std::string after;
  std::string save_input;
  InputArguments inputs;
  uint64_t runs = interp::VerifyOptions().runs;
  bool strict_float = false;
  bool default_specialization = false;
};

std::string describe_agreement(const interp::Report& report, bool strict_float) {
  std::string text = concat("same: ", report.runs, " runs agree on ", report.values,
                            " values and events, and cover ", report.before.covered, " of ",
                            report.before.blocks, " blocks of BEFORE and ", report.after.covered,
                            " of ", report.after.blocks, " of AFTER\n");
  if (!strict_float) {
    const auto number = [](double value) {
      return interp::to_string(
          {interp::Format::F64, interp::known(std::bit_cast<uint64_t>(value))});
    };
    append(text, "floats were compared within ", number(interp::kTolerance), " (",
           number(interp::kTolerance16), " at 16 bits), relative above 1 and absolute below\n");
  }
  if (report.undefined_values) {
    append(text, "not compared: ", report.undefined_values,
           " values that BEFORE leaves undefined\n");
  }
  if (report.skipped_runs) {
    append(text, "not compared: ", report.skipped_runs,
           " runs that BEFORE did not finish; the first: ", report.first_skip, '\n');
  }
  return text;
}

/// The inputs of a difference go to `save_input`, or into the report if that is empty.
Verification conclude(Words before, Words after, const interp::VerifyOptions& options,
                      const std::string& save_input) {
  const interp::Report report = interp::verify(before, after, options);
  if (report.verdict == interp::Verdict::Same) {
    return {kSuccess, describe_agreement(report, options.strict_float)};
  }
  if (report.verdict == interp::Verdict::Undecided) {
    return {kUndecided, concat("cannot decide: ", report.reason, '\n')};
  }
  std::string text = concat("different: ", report.reason, '\n');
  if (report.licensed) {
    text +=
        "this depends on float arithmetic, so a licensed rewrite could explain it (--fast-math "
        "and a module's own fast-math modes license some); to be sure, optimize and verify with "
        "--strict-float\n";
  }
  interp::Interpreter interpreter;
  (void)interpreter.load(before);  // it has run
  const std::string json = to_json(report.inputs, interpreter.spec_constants());
  if (!save_input.empty()) {
    const Result<void> written = write_file(save_input, json);
    if (written) {
      return {kFailure,
              concat(text, "to reproduce it: spry run MODULE --input ", save_input, '\n')};
    }
    fail(written.error().message);
  }
  return {kFailure, concat(text, "to reproduce it, give this to spry run MODULE --input:\n", json)};
}

/// `words` are a module that the optimizer has read.
bool has_fast_math_modes(Words words) {
  std::vector<uint32_t> swapped;
  if (!binary::read_header(words, swapped)) return false;
  for (size_t at = binary::kHeaderWords; at < words.size(); at += binary::length_of(words[at])) {
    if (binary::length_of(words[at]) < 3) continue;
    const Op op = binary::opcode_of(words[at]);
    const uint32_t kind = words[at + 2];
    if ((op == Op::Decorate && Decoration(kind) == Decoration::FPFastMathMode) ||
        (op == Op::ExecutionModeId && ExecutionMode(kind) == ExecutionMode::FPFastMathDefault))
      return true;
  }
  return false;
}

ExitStatus run(const VerifyArguments& arguments) {
  constexpr uint64_t kMaxRuns = 100'000;
  if (arguments.runs == 0 || arguments.runs > kMaxRuns) {
    return fail(concat("--runs must be from 1 to ", kMaxRuns), kUsage);
  }
  interp::Interpreter of_before, of_after;
  const auto before = load_runnable(arguments.before, arguments.inputs, of_before);
  if (!before) return fail(before.error().message);
  const auto after = load_runnable(arguments.after, arguments.inputs, of_after);
  if (!after) return fail(after.error().message);
  const auto given = read_inputs(arguments.inputs, of_before);
  if (!given) return fail(given.error().message, given.error().status);

  const interp::VerifyOptions options = {arguments.strict_float,
                                         static_cast<uint32_t>(arguments.runs),
                                         !arguments.default_specialization, *given};
  const Verification verification = conclude(*before, *after, options, arguments.save_input);
  const Result<void> written = write_file("-", verification.report);
  return written ? verification.status : fail(written.error().message);
}

}  // namespace

Verification verify_modules(Words before, Words after, const OptimizerOptions& options) {
  const bool freezes = std::find(options.passes.begin(), options.passes.end(),
                                 Pass::FreezeSpecConstants) != options.passes.end();
  const bool is_exact = options.strict_float || !(options.fast_math || has_fast_math_modes(before));
  const interp::VerifyOptions checks = {.strict_float = is_exact, .vary_specialization = !freezes};
  if (options.spec_defaults.empty()) return conclude(before, after, checks, "");
  const Result<std::vector<uint32_t>> with_defaults =
      Optimizer({.passes = {},
                 .max_id_bound = options.max_id_bound,
                 .spec_defaults = options.spec_defaults})
          .run(before);
  if (!with_defaults) return {kUndecided, with_defaults.error().to_string()};
  return conclude(*with_defaults, after, checks, "");
}

Command verify_command() {
  const auto arguments = std::make_shared<VerifyArguments>();
  Command command = {
      "verify",
      "Run two modules on the same inputs and compare all that they do",
      {"spry verify shader.spv optimized.spv",
       "spry verify shader.spv optimized.spv --strict-float --save-input difference.json"},
      {
          {"BEFORE", "", "The original module", &arguments->before, true},
          {"AFTER", "", "What an optimizer made of it", &arguments->after, true},
          {"--strict-float", "", "Compare floats bit for bit, and try NaNs and infinities too",
           &arguments->strict_float},
          {"--runs", "N",
           concat("How many runs to compare for each entry point (default: ", arguments->runs, ')'),
           &arguments->runs},
          {"--default-specialization", "", "Do not vary the specialization constants",
           &arguments->default_specialization},
          {"--save-input", "FILE", "Write the inputs that show a difference here",
           &arguments->save_input},
      },
      [arguments] { return run(*arguments); },
  };
  add_input_options(command.options, arguments->inputs);
  return command;
}

}  // namespace spry::cli
