#include "differential/checker.hpp"

#include <algorithm>

#include "support/lavapipe.hpp"
#include "support/peer.hpp"
#include "support/strings.hpp"

namespace spry::differential {
namespace {

constexpr std::string_view kEnvironment = "vulkan1.3";

interp::Inputs for_interpreter(const generator::Inputs& given, uint64_t step_limit) {
  interp::Inputs inputs;
  inputs.step_limit = step_limit;
  for (const generator::Buffer& buffer : given.buffers) {
    inputs.memory[interp::binding(0, buffer.binding)] = interp::Buffer(buffer.words);
  }
  inputs.specialization = given.specialization;
  return inputs;
}

test::lavapipe::Dispatch for_lavapipe(const generator::Inputs& given) {
  using Kind = test::lavapipe::Buffer::Kind;
  test::lavapipe::Dispatch dispatch;
  for (const generator::Buffer& buffer : given.buffers) {
    dispatch.buffers.push_back(
        {buffer.binding, buffer.words, 0, buffer.uniform ? Kind::Uniform : Kind::Storage});
  }
  dispatch.specialization = given.specialization;
  return dispatch;
}

}  // namespace

Checker::Checker(const std::vector<Pass>& passes, bool strict_float)
    : lone_passes_(passes.size()),
      strict_float_(strict_float),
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
  options.strict_float = strict_float_;
  optimizers_.emplace_back(flags, std::move(options));
}

std::vector<Failure> Checker::check(const generator::Program& program, Oracles oracles) {
  on_start("input");
  if (const Result<void> sound = record(program, oracles); !sound)
    return {{"input", sound.error().to_string()}};

  std::vector<Failure> failures;
  std::vector<Module> seen;
  for (auto& [flag, optimizer] : optimizers_) {
    on_start(flag);
    Result<Module> output = optimizer.run(program.words);
    if (!output) {
      failures.push_back({flag, "refused: " + output.error().to_string()});
      continue;
    }
    if (std::count(seen.begin(), seen.end(), *output)) continue;
    seen.push_back(*output);
    ++outputs;
    Result<void> verdict = judge(*output);
    // The driver takes far longer than all the rest, so it sees only the whole pipelines.
    if (verdict && oracles.lavapipe && flag.starts_with("-O"))
      verdict = compare_on_lavapipe(*output);
    if (!verdict) failures.push_back({flag, verdict.error().message, *output});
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
  verifier_.record(program.words, runs, strict_float_);
  if (!program.defines_all_results) return {};

  // The verifier passes over what is undefined, which here would be a fault of the generator's.
  if (Result<void> loaded = interpreter_.load(program.words); !loaded) return loaded;
  for (size_t run = 0; run < runs.size(); ++run) {
    interp::Outcome outcome = interpreter_.run(runs[run]);
    if (outcome.status != interp::Status::Finished) return Error{interpreter_.explain(outcome)};
    expected_.clear();
    for (const generator::Buffer& buffer : program.inputs[run].buffers) {
      const auto words = outcome.memory[interp::binding(0, buffer.binding)].words();
      if (!words) return Error{concat("an undefined value reaches binding ", buffer.binding)};
      expected_.push_back(*words);
    }
  }
  return oracles_.lavapipe ? compare_on_lavapipe(program.words) : Result<void>();
}

Result<void> Checker::judge(const Module& output) {
  if (Result<void> valid = validate(output); !valid) return valid;
  const interp::Report report = verifier_.check(output);
  if (report.verdict == interp::Verdict::Different) return Error{"differs: " + report.reason};
  if (report.verdict == interp::Verdict::Undecided) return Error{"undecided: " + report.reason};
  if (report.skipped_runs) return Error{"undecided: a run of the input does not finish"};
  return {};
}

/// On the last set of inputs only, since the driver compiles the module anew for each.
Result<void> Checker::compare_on_lavapipe(const Module& module) {
  const generator::Inputs& inputs = program_->inputs.back();
  const auto contents = test::lavapipe::run(module, for_lavapipe(inputs));
  if (!contents) return Error{"lavapipe: " + contents.error().message};
  for (size_t buffer = 0; buffer < contents->size(); ++buffer) {
    const std::vector<uint32_t>& expected = expected_[buffer];
    const auto [wanted, got] =
        std::mismatch(expected.begin(), expected.end(), (*contents)[buffer].begin());
    if (wanted == expected.end()) continue;
    return Error{concat("lavapipe differs: binding ", inputs.buffers[buffer].binding, ", word ",
                        wanted - expected.begin(), " is ", hex(*got), ", not ", hex(*wanted))};
  }
  return {};
}

}  // namespace spry::differential
