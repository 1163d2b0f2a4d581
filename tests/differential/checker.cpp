#include "differential/checker.hpp"

#include <algorithm>

#include "differential/inputs.hpp"
#include "differential/listing.hpp"
#include "interp/compare/outcomes.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"
#include "support/strings.hpp"

namespace spry::differential {
namespace {

constexpr std::string_view kEnvironment = "vulkan1.3";

Result<void> compare_contents(const generator::Inputs& inputs,
                              const test::lavapipe::Contents& expected,
                              const test::lavapipe::Contents& actual) {
  for (size_t index = 0; index < expected.size(); ++index) {
    const generator::Resource& resource = inputs.resources[index];
    // Only these hold floats, and a driver need not keep the sign of a zero.
    const bool has_floats = resource.kind == generator::Resource::Kind::Physical;
    for (size_t word = 0; word < expected[index].size(); ++word) {
      const uint32_t wanted = expected[index][word], got = actual[index][word];
      if (wanted == got || (has_floats && (wanted | got) == 0x80000000)) continue;
      return Error{concat("lavapipe differs: resource ", index, " at binding ", resource.binding,
                          ", word ", word, " is ", hex(got), ", not ", hex(wanted))};
    }
  }
  return {};
}

}  // namespace

Checker::Checker(const std::vector<Pass>& passes, bool fast_math)
    : lone_passes_(passes.size()),
      fast_math_(fast_math),
      validator_({.environment = Environment(kEnvironment)}) {
  for (const Pass pass : passes) add_configuration({pass});
}

void Checker::set_sequence(const std::vector<Pass>& passes) {
  if (optimizers_.size() > lone_passes_) optimizers_.pop_back();
  add_configuration(passes);
}

void Checker::add_configuration(const std::vector<Pass>& passes) {
  std::string flags;
  for (const Pass pass : passes) {
    append(flags, flags.empty() ? "" : " ", all_passes()[static_cast<size_t>(pass)].flag);
  }
  OptimizerOptions options;
  options.passes = passes;
  options.fast_math = fast_math_;
  optimizers_.emplace_back(flags, std::move(options));
}

std::vector<Failure> Checker::check(const generator::Program& program, Oracles oracles) {
  on_start("input");
  recipes_.clear();
  if (const Result<void> sound = record(program, oracles); !sound)
    return {{"input", sound.error().to_string()}};

  const Module bare = without_debug(program.words);
  std::vector<Failure> failures;
  std::vector<Module> seen;
  for (auto& [flag, optimizer] : optimizers_) {
    on_start(flag);
    Result<Module> output = optimizer.run(program.words);
    if (!output) {
      // Physical pointers have no bounds, and old versions no Vulkan memory model.
      const std::string& why = output.error().message;
      if (!why.starts_with("cannot clamp the indices") && !why.starts_with("cannot upgrade the"))
        failures.push_back({flag, "refused: " + output.error().to_string()});
      continue;
    }
    if (std::count(seen.begin(), seen.end(), *output)) continue;
    seen.push_back(*output);
    ++outputs;
    if (const Result<void> verdict = judge(*output); !verdict) {
      failures.push_back({flag, verdict.error().message, *output});
      continue;
    }
    if (flag.starts_with("-O")) recipes_.emplace_back(flag, *output);
    if (bare == program.words) continue;
    const Result<Module> other = optimizer.run(bare);
    if (const Result<void> same = other ? same_code(*output, *other) : other.error(); !same) {
      failures.push_back(
          {flag, "debug information changes the code: " + same.error().message, *output});
    }
  }
  return failures;
}

std::vector<Failure> Checker::check_on_lavapipe() {
  if (recipes_.empty()) return {};
  on_start(kInputOnDriver);
  if (const Result<void> sound = run_input_on_lavapipe(); !sound) {
    return {{"input", sound.error().message}};
  }
  std::vector<Failure> failures;
  for (const auto& [flag, output] : recipes_) {
    on_start(flag + " on the driver");
    if (const Result<void> verdict = compare_on_lavapipe(output); !verdict) {
      failures.push_back({flag, verdict.error().message, output});
    }
  }
  return failures;
}

Result<void> Checker::validate(const Module& module) {
  if (const Validation valid = validator_.run(module); !valid) {
    return Error{"invalid: " + valid.error().to_string()};
  }
  if (!oracles_.spirv_val) return {};
  if (const Result<void> valid = test::peer::validate(module, kEnvironment); !valid) {
    return Error{"invalid for spirv-val only: " + valid.error().to_string()};
  }
  return {};
}

Result<void> Checker::record(const generator::Program& program, Oracles oracles) {
  program_ = &program;
  oracles_ = oracles;
  if (Result<void> valid = validate(program.words); !valid) return valid;
  std::vector<interp::Inputs> runs;
  for (const generator::Inputs& inputs : program.inputs) {
    runs.push_back(for_interpreter(inputs, program.step_limit));
  }
  verifier_.record(program.words, runs, !fast_math_);
  if (!program.defines_all_results) return {};

  // The verifier passes over what is undefined, which here would be a fault of the generator's.
  if (Result<void> loaded = interpreter_.load(program.words); !loaded) return loaded;
  for (interp::Inputs& run : runs) {
    run.zero_unset = program.reads_unset;
    const interp::Outcome outcome = interpreter_.run(run);
    if (outcome.status != interp::Status::Finished) return Error{interpreter_.explain(outcome)};
    if (interp::evidence_of(outcome).undefined) return Error{"an undefined value reaches a result"};
    if (&run == &runs.back()) expected_ = contents_after(program.inputs.back(), outcome.memory);
  }
  return oracles_.lavapipe ? run_input_on_lavapipe() : Result<void>();
}

Result<void> Checker::judge(const Module& output) {
  if (Result<void> valid = validate(output); !valid) return valid;
  const interp::Report report = verifier_.check(output);
  if (report.verdict == interp::Verdict::Different) return Error{"differs: " + report.reason};
  if (report.verdict == interp::Verdict::Undecided) return Error{"undecided: " + report.reason};
  if (report.skipped_runs) return Error{"undecided: a run of the input does not finish"};
  if (const Result<void> kept = test::check_rules(program_->words, output); !kept) {
    return Error{"breaks a rule: " + kept.error().to_string()};
  }
  return {};
}

/// The interpreter's textures are an arbitrary function, so with those the driver has the last
/// word.
Result<void> Checker::run_input_on_lavapipe() {
  if (!program_->samples_textures) return compare_on_lavapipe(program_->words);
  if (test::lavapipe::missing_capability(program_->words)) return {};
  const auto contents = test::lavapipe::run(program_->words, for_driver(program_->inputs.back()));
  if (!contents) return contents.error();
  expected_ = *contents;
  return {};
}

/// On the last set of inputs only, since the driver compiles the module anew for each.
Result<void> Checker::compare_on_lavapipe(const Module& module) {
  if (test::lavapipe::missing_capability(program_->words)) return {};
  const generator::Inputs& inputs = program_->inputs.back();
  const auto contents = test::lavapipe::run(module, for_driver(inputs));
  return contents ? compare_contents(inputs, expected_, *contents) : contents.error();
}

}  // namespace spry::differential
