// The public functions that compare two modules, and the wording of their reports.
#include "interp/verify.hpp"

#include <algorithm>

#include "binary/parsed_module.hpp"
#include "interp/api/convert.hpp"
#include "options/values.hpp"
#include "spry/optimizer.hpp"

namespace spry {
namespace {

using binary::Words;

constexpr uint32_t kMaxRuns = 100'000;

std::string describe_agreement(const interp::Report& report, bool strict_float) {
  std::string text = "same: ";
  const auto [reached, with_effects] = report.effects;
  if (reached < with_effects) {
    append(text, with_effects - reached, " of ", with_effects,
           " blocks with side effects were never reached; ");
  }
  if (with_effects || report.values) {
    append(text, report.runs, " runs agree on ", report.values, " values and events");
  } else {
    append(text, "BEFORE has no side effects, and ", report.runs, " runs show none in AFTER");
  }
  append(text, ", and cover ", report.before.covered, " of ", report.before.blocks,
         " blocks of BEFORE and ", report.after.covered, " of ", report.after.blocks,
         " of AFTER\n");
  if (!strict_float) {
    const auto number = [](double value) {
      return RunValue{RunValue::Type::F64, std::bit_cast<uint64_t>(value)}.to_string();
    };
    append(text, "floats were compared within ", number(interp::kTolerance), " (",
           number(interp::kTolerance16),
           " at 16 bits), relative to them, or within the rounding of what went into them\n");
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

std::string describe(const interp::Report& report, bool strict_float) {
  if (report.verdict == Verdict::Same) return describe_agreement(report, strict_float);
  if (report.verdict == Verdict::Undecided) return concat("cannot decide: ", report.reason, '\n');
  return concat("different: ", report.reason, '\n',
                report.licensed
                    ? "this depends on float arithmetic, so a licensed rewrite could explain it "
                      "(--fast-math and a module's own fast-math modes license some); to be sure, "
                      "optimize and verify with --strict-float\n"
                    : "");
}

bool has_fast_math_modes(Words words) {
  binary::ParsedModule module;
  (void)module.parse(words);  // `verify` reports a failure
  const auto all = module.instructions();
  return std::any_of(all.begin(), all.end(), [](const binary::Instruction& inst) {
    return (inst.op == Op::Decorate && Decoration(inst.word(2)) == Decoration::FPFastMathMode) ||
           (inst.op == Op::ExecutionModeId &&
            ExecutionMode(inst.word(2)) == ExecutionMode::FPFastMathDefault);
  });
}

}  // namespace

Result<Verification> verify(Words before, Words after, const VerifyOptions& options) {
  if (options.runs == 0 || options.runs > kMaxRuns)
    return options::wrong("--runs must be from 1 to ", kMaxRuns);
  if (options.min_coverage > 100) return options::wrong("--min-coverage must be from 0 to 100");
  interp::Interpreter interpreter;
  if (const Result<void> loaded = interpreter.load(after); !loaded) return loaded.error();
  Result<interp::Inputs> given = load_with(interpreter, before, options.inputs);
  if (!given) return given.error();
  const interp::Report report =
      interp::verify(before, after,
                     {.strict_float = options.strict_float,
                      .runs = options.runs,
                      .vary_specialization = !options.default_specialization,
                      .given = std::move(*given),
                      .vary_workgroups = !options.inputs.workgroups,
                      .min_coverage = options.min_coverage});
  Verification result;
  result.verdict = report.verdict;
  result.reason = report.reason;
  result.report = describe(report, options.strict_float);
  if (report.inputs) result.inputs = to_options(*report.inputs, interpreter.spec_constants());
  result.licensed = report.licensed;
  result.runs = report.runs;
  result.values = report.values;
  result.before = report.before;
  result.after = report.after;
  result.side_effects = report.effects;
  return result;
}

Result<Verification> verify_optimization(Words before, Words after,
                                         const OptimizerOptions& options) {
  VerifyOptions checks;
  checks.inputs.entry_point = options.entry_point;
  checks.strict_float = options.strict_float || !(options.fast_math || has_fast_math_modes(before));
  checks.default_specialization =
      std::count(options.passes.begin(), options.passes.end(), Pass::FreezeSpecConstants) != 0;
  if (options.spec_defaults.empty()) return verify(before, after, checks);
  const Result<std::vector<uint32_t>> with_defaults =
      Optimizer({.passes = {},
                 .max_id_bound = options.max_id_bound,
                 .spec_defaults = options.spec_defaults})
          .run(before);
  if (!with_defaults) return with_defaults.error();
  return verify(*with_defaults, after, checks);
}

}  // namespace spry
