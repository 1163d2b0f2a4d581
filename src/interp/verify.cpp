#include "interp/verify.hpp"

#include <algorithm>

#include "interp/compare.hpp"
#include "interp/generate.hpp"
#include "support/strings.hpp"

namespace spry::interp {
namespace {

constexpr uint32_t kTriesPerRun = 4;
/// AFTER is given up once it has used the step limit and this many times BEFORE's steps.
constexpr uint64_t kSlowdownLimit = 16;

void add_coverage(std::vector<bool>& covered, const Outcome& outcome, BlockCoverage& coverage) {
  covered.resize(std::max(covered.size(), outcome.blocks.size()));
  coverage.blocks = static_cast<uint32_t>(covered.size());
  for (size_t i = 0; i < outcome.blocks.size(); ++i) {
    if (!outcome.blocks[i] || covered[i]) continue;
    covered[i] = true;
    ++coverage.covered;
  }
}

/// Many a module works only with its defaults, but for a workgroup's width, where front ends put 1.
/// So that is always drawn, and at most half of the others are.
void draw_specialization(Inputs& inputs, std::span<const SpecConstant> constants, bool others) {
  for (const auto& [id, format, is_workgroup_width] : constants) {
    const uint64_t dice = mix(inputs.seed, id);
    if (is_workgroup_width) {
      inputs.specialization.try_emplace(id, inputs.subgroup_size << dice % 3);
    } else if (others && dice % 2) {
      inputs.specialization.try_emplace(id, generate(inputs, {}, id, format, {}));
    }
  }
}

bool may_depend_on_unset(const Outcome& outcome) {
  if (outcome.status != Status::Finished) return outcome.ended_on_undefined;
  const Evidence evidence = evidence_of(outcome);
  return evidence.undefined || evidence.has_undefined_operand;
}

}  // namespace

void Verifier::record(std::span<const uint32_t> before, const VerifyOptions& options) {
  if (!start(before, options.strict_float)) return;
  if (options.given.entry_point) return record_entry_point(*options.given.entry_point, options);
  const std::vector<EntryPoint> entry_points = interpreter_.entry_points();
  if (entry_points.empty()) baseline_.reason = "BEFORE has no entry point";
  for (const EntryPoint& entry_point : entry_points) record_entry_point(entry_point, options);
}

void Verifier::record(std::span<const uint32_t> before, std::span<const Inputs> inputs,
                      bool strict_float) {
  if (!start(before, strict_float)) return;
  for (const Inputs& one : inputs) record_run(one);
  conclude_entry_point();
}

bool Verifier::start(std::span<const uint32_t> before, bool strict_float) {
  strict_float_ = strict_float;
  runs_.clear();
  covered_.clear();
  baseline_ = {};
  const Result<void> loaded = interpreter_.load(before);
  if (!loaded) baseline_.reason = "BEFORE is malformed: " + loaded.error().to_string();
  return loaded.has_value();
}

void Verifier::record_entry_point(const EntryPoint& entry_point, const VerifyOptions& options) {
  // By style, and by whether constants were drawn. Trying such a pair again would cost too much.
  std::array<std::array<bool, 2>, kStyleCount> endless = {};
  const uint64_t tries = uint64_t{options.runs} * kTriesPerRun;
  for (uint64_t i = 0; i < tries; ++i) {
    const bool may_cover_more =
        baseline_.before.covered < baseline_.before.blocks && steps_ < options.given.step_limit;
    if (telling_runs_ >= options.runs && !may_cover_more) break;
    Inputs inputs = options.given;
    inputs.entry_point = entry_point;
    inputs.seed = mix(options.given.seed, i) >> 32;
    inputs.style = static_cast<Style>(i % kStyleCount);
    inputs.extreme_floats = options.strict_float;
    if (options.vary_specialization && i % 2) {
      draw_specialization(inputs, interpreter_.spec_constants(), i % 4 == 1);
    }
    const bool is_drawn = inputs.specialization != options.given.specialization;
    bool& is_endless = endless[i % kStyleCount][is_drawn];
    if (!is_endless) is_endless = record_run(std::move(inputs), is_drawn) == Status::StepLimit;
  }
  conclude_entry_point();
}

Status Verifier::record_run(Inputs inputs, bool is_drawn) {
  Outcome outcome = interpreter_.run(inputs);
  // Zero-filling alone would hide a lost initializer, so the first run is compared as well.
  if (!inputs.zero_unset && may_depend_on_unset(outcome)) {
    if (outcome.status == Status::Finished) keep(inputs, std::move(outcome), true);
    inputs.zero_unset = true;
    outcome = interpreter_.run(inputs);
  }
  const Status status = outcome.status;
  steps_ += outcome.steps;
  if (status != Status::Finished) {
    if (baseline_.skipped_runs++ == 0) baseline_.first_skip = interpreter_.explain(outcome);
    // A drawn specialization may be one that the module does not allow, such as an empty array.
    const bool blocks_verdict = status >= Status::Unsupported && !is_drawn;
    if (blocks_verdict && baseline_.reason.empty()) {
      baseline_.reason = "BEFORE cannot be run: " + interpreter_.explain(outcome);
    }
    if (first_obstacle_.empty()) first_obstacle_ = interpreter_.explain(outcome);
    return status;
  }
  const Evidence evidence = evidence_of(outcome);
  telling_runs_ += evidence.defined != 0;
  if (!evidence.defined && evidence.undefined && first_obstacle_.empty()) {
    first_obstacle_ = "all that it writes is undefined";
  }
  baseline_.values += evidence.defined;
  baseline_.undefined_values += evidence.undefined;
  add_coverage(covered_, outcome, baseline_.before);
  keep(std::move(inputs), std::move(outcome), false);
  return status;
}

void Verifier::keep(Inputs inputs, Outcome outcome, bool is_repeated) {
  merge(inputs.memory, outcome.generated);
  inputs.step_limit = std::max(inputs.step_limit, outcome.steps * kSlowdownLimit);
  runs_.push_back({std::move(inputs), std::move(outcome), is_repeated});
}

/// Runs that show nothing are a pass only if there were no others.
void Verifier::conclude_entry_point() {
  if (!telling_runs_ && !first_obstacle_.empty() && baseline_.reason.empty()) {
    baseline_.reason = "no run of BEFORE gave a defined result; the first: " + first_obstacle_;
  }
  steps_ = telling_runs_ = 0;
  first_obstacle_.clear();
}

Report Verifier::check(std::span<const uint32_t> after) {
  Report report = baseline_;
  if (runs_.empty() && report.reason.empty()) report.reason = "there are no runs to compare";
  if (const Result<void> loaded = interpreter_.load(after); !loaded) {
    report.reason = "AFTER is malformed: " + loaded.error().to_string();
    return report;
  }
  std::vector<bool> covered;
  for (const auto& [inputs, before, is_repeated] : runs_) {
    const Outcome outcome = interpreter_.run(inputs);
    if (outcome.status == Status::Unsupported || outcome.status == Status::StepLimit) {
      const char* obstacle = outcome.status == Status::StepLimit ? "BEFORE finishes, but AFTER is "
                                                                 : "AFTER cannot be run: ";
      if (report.reason.empty()) report.reason = obstacle + interpreter_.explain(outcome);
      continue;
    }
    report.runs += !is_repeated;
    add_coverage(covered, outcome, report.after);
    const std::optional<Difference> difference =
        outcome.status == Status::Finished
            ? first_difference(before, outcome, {strict_float_, inputs.zero_unset})
            : Difference{"BEFORE finishes, but not AFTER: " + interpreter_.explain(outcome)};
    if (!difference) continue;
    const bool licensed = !strict_float_ && (difference->rewritable || before.steered_by_floats ||
                                             outcome.steered_by_floats);
    // A later run may have a difference that no licence explains.
    if (licensed && report.verdict == Verdict::Different) continue;
    report.verdict = Verdict::Different;
    report.reason = difference->text;
    if (inputs.zero_unset) report.reason += ", when unset variables are zero";
    report.licensed = licensed;
    report.inputs = inputs;
    merge(report.inputs.memory, outcome.generated);
    if (!licensed) break;
  }
  if (report.reason.empty()) report.verdict = Verdict::Same;
  return report;
}

Report verify(std::span<const uint32_t> before, std::span<const uint32_t> after,
              const VerifyOptions& options) {
  Verifier verifier;
  verifier.record(before, options);
  return verifier.check(after);
}

}  // namespace spry::interp
