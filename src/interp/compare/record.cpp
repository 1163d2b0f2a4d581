// The first half of a comparison: choosing inputs, and running BEFORE on them.
#include <algorithm>

#include "interp/compare/outcomes.hpp"
#include "interp/compare/steering.hpp"
#include "interp/decode/program.hpp"
#include "interp/generate.hpp"
#include "interp/verify.hpp"
#include "support/strings.hpp"

namespace spry::interp {
namespace {

// For each run that is asked for: how many may be drawn, and how many steered.
constexpr uint32_t kTriesPerRun = 4;
constexpr uint32_t kExploringTriesPerRun = 2;
constexpr uint32_t kSteersPerRun = 4;
/// AFTER is given up once it has used the step limit and this many times BEFORE's steps. A steered
/// run has this many times the steps of the run that it changes, and `kCheapSteps`.
constexpr uint64_t kSlowdownLimit = 16;
/// A run of at most this many steps may have any dispatch. Of the others, one has each dispatch of
/// two workgroups.
constexpr uint64_t kCheapSteps = 20'000;

struct Dispatch {
  std::array<uint32_t, 3> workgroups;
  bool reversed;
  uint32_t array_length;

  uint32_t count() const { return workgroups[0] * workgroups[1] * workgroups[2]; }
};

/// They take turns. Their number is prime, so that each meets every style.
constexpr std::array<Dispatch, 7> kDispatches = {{
    {{1, 1, 1}, false, 64},
    {{2, 1, 1}, false, 128},
    {{1, 1, 1}, true, 2},
    {{1, 2, 1}, false, 64},
    {{1, 1, 1}, false, 1},
    {{1, 1, 2}, true, 64},
    {{3, 2, 1}, true, 16},
}};
/// Stands for the last of them in every second round, so that each axis gets a third workgroup.
constexpr Dispatch kDeepDispatch = {{1, 3, 3}, true, 16};

/// Many a module works only with its defaults, but for a workgroup's width, where front ends put 1.
/// So that is always drawn, and at most half of the others are.
void draw_specialization(Inputs& inputs, std::span<const SpecConstant> constants, bool others) {
  for (const SpecConstant& constant : constants) {
    const uint64_t dice = mix(inputs.seed, constant.id);
    if (constant.is_workgroup_width) {
      inputs.specialization.try_emplace(constant.id, inputs.subgroup_size << dice % 3);
    } else if (others && dice % 2) {
      inputs.specialization.try_emplace(constant.id,
                                        generate(inputs, {}, constant.id, constant.format, {}));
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
  draws_inputs_ = true;
  if (!start(before, options.strict_float)) return;
  std::vector<EntryPoint> entry_points = interpreter_.entry_points();
  if (options.given.entry_point) entry_points = {*options.given.entry_point};
  if (entry_points.empty()) baseline_.reason = "BEFORE has no entry point";
  for (const EntryPoint& entry_point : entry_points) record_entry_point(entry_point, options);
  conclude(options.min_coverage);
}

void Verifier::record(std::span<const uint32_t> before, std::span<const Inputs> inputs,
                      bool strict_float) {
  draws_inputs_ = false;
  if (!start(before, strict_float) || inputs.empty()) return;
  start_entry_point(inputs[0]);
  for (const Inputs& one : inputs) record_run(one, Purpose::Compare);
  conclude_entry_point();
  conclude(0);
}

bool Verifier::start(std::span<const uint32_t> before, bool strict_float) {
  strict_float_ = strict_float;
  runs_.clear();
  entries_.clear();
  interface_.reset();
  coverage_ = {};
  baseline_ = {};
  const Result<void> loaded = interpreter_.load(before);
  if (!loaded) baseline_.reason = "BEFORE is malformed: " + loaded.error().to_string();
  return loaded.has_value();
}

/// Null if it cannot be decoded.
const Program* Verifier::start_entry_point(const Inputs& inputs) {
  if (entries_.empty()) {
    if (const Program* whole = interpreter_.decode(inputs, true))
      interface_ = Interface::of_module(*whole, inputs.specialization);
  }
  Entry& entry = entries_.emplace_back(Entry{inputs, std::nullopt});
  entry.inputs.memory.clear();
  const Program* program = interpreter_.decode(inputs);
  if (!program) return nullptr;
  entry.interface = Interface::of_entry_point(*program);
  coverage_.add(*program, {});
  return program;
}

void Verifier::record_entry_point(const EntryPoint& entry_point, const VerifyOptions& options) {
  Inputs given = options.given;
  given.entry_point = entry_point;
  given.extreme_floats = options.strict_float;
  given.finds_races = true;
  const Program* program = start_entry_point(given);
  const std::vector<SpecConstant> constants =
      program ? program->spec_constants : std::vector<SpecConstant>();
  const bool varies_workgroups = options.vary_workgroups && program && program->has_workgroups &&
                                 given.workgroups == kDispatches[0].workgroups;
  Steering steering(given, options.vary_specialization);
  // By style, and by whether constants were drawn. Trying such a pair again would cost too much.
  std::array<std::array<bool, 2>, kStyleCount> endless = {};
  std::array<bool, kDispatches.size()> compared = {};
  uint64_t most_steps = 0;  // of a workgroup
  for (uint64_t i = 0; i < uint64_t{options.runs} * kTriesPerRun; ++i) {
    const bool explores = telling_runs_ >= options.runs;
    if (explores &&
        (i >= uint64_t{options.runs} * kExploringTriesPerRun || steps_ >= given.step_limit ||
         !coverage_.unreached(interpreter_.program(), false)))
      break;
    Inputs inputs = given;
    inputs.seed = mix(given.seed, i) >> 32;
    inputs.style = static_cast<Style>(i % kStyleCount);
    if (options.vary_specialization && i % 2) draw_specialization(inputs, constants, i % 4 == 1);
    const bool is_drawn = inputs.specialization != given.specialization;
    bool& is_endless = endless[i % kStyleCount][is_drawn];
    if (is_endless) continue;

    const bool is_deep = (i + 1) % (2 * kDispatches.size()) == 0;
    const Dispatch& dispatch = is_deep ? kDeepDispatch : kDispatches[i % kDispatches.size()];
    bool& is_compared = compared[i % kDispatches.size()];
    const bool has_several = varies_workgroups && (most_steps * dispatch.count() <= kCheapSteps ||
                                                   (dispatch.count() == 2 && !is_compared));
    const uint32_t count = has_several ? dispatch.count() : 1;
    if (has_several) inputs.workgroups = dispatch.workgroups;
    inputs.step_limit = std::max(given.step_limit, given.step_limit * count);
    inputs.reversed |= dispatch.reversed;
    inputs.array_length = dispatch.array_length;
    // In every second round, the shortest arrays are empty.
    if (inputs.array_length == 1 && i / kDispatches.size() % 2) inputs.array_length = 0;

    const uint64_t steps = steps_;
    const Status status =
        record_run(std::move(inputs), explores ? Purpose::Explore : Purpose::Compare, &steering);
    is_endless = status == Status::StepLimit;
    is_compared |= status == Status::Finished;
    most_steps = std::max(most_steps, (steps_ - steps) / count);
  }
  steer(steering, options);
  conclude_entry_point();
}

void Verifier::steer(Steering& steering, const VerifyOptions& options) {
  const uint64_t start = steps_;
  for (uint64_t i = 0; i < uint64_t{options.runs} * kSteersPerRun; ++i) {
    const std::optional<Steer> next = steering.next();
    if (!next) return;
    // With all side effects reached, it is worth no more than the runs so far.
    const bool is_needed = coverage_.unreached(interpreter_.program(), true) != 0;
    const uint64_t budget = is_needed ? options.given.step_limit : std::max(start / 2, kCheapSteps);
    if (steps_ - start >= std::min(budget, options.given.step_limit)) return;
    const Run& base = runs_[next->run];
    Inputs inputs = base.inputs;
    next->apply(inputs);
    inputs.step_limit =
        std::min(inputs.step_limit, base.outcome.steps * kSlowdownLimit + kCheapSteps);
    const size_t kept = runs_.size();
    const uint64_t limit = base.inputs.step_limit;
    record_run(std::move(inputs), next->spec_id ? Purpose::Compare : Purpose::Explore, &steering);
    for (Run& run : std::span(runs_).subspan(kept))
      run.inputs.step_limit = std::max(run.inputs.step_limit, limit);
  }
}

Status Verifier::record_run(Inputs inputs, Purpose purpose, Steering* steering) {
  const size_t kept = runs_.size();
  Trace trace;
  Outcome outcome = interpreter_.run(inputs, steering ? &trace : nullptr);
  // Zero-filling alone would hide a lost initializer, so the first run is compared as well.
  if (!inputs.zero_unset && may_depend_on_unset(outcome)) {
    if (outcome.status == Status::Finished) keep(inputs, std::move(outcome), true);
    inputs.zero_unset = true;
    trace = {};
    outcome = interpreter_.run(inputs, steering ? &trace : nullptr);
  }
  const Status status = outcome.status;
  steps_ += outcome.steps;
  if (status != Status::Finished) {
    if (purpose == Purpose::Explore && status < Status::Unsupported) return status;
    const bool is_specialized = inputs.specialization != entries_.back().inputs.specialization;
    if (baseline_.skipped_runs++ == 0) baseline_.first_skip = interpreter_.explain(outcome);
    // A drawn specialization may be one that the module does not allow, such as an empty array.
    if (status >= Status::Unsupported && !is_specialized && baseline_.reason.empty())
      baseline_.reason = "BEFORE cannot be run: " + interpreter_.explain(outcome);
    if (!first_obstacle_) first_obstacle_ = Outcome{status, outcome.error};
    return status;
  }
  bool is_new = coverage_.add(interpreter_.program(), outcome.blocks);
  if (steering) is_new |= steering->note_results(trace);
  if (purpose == Purpose::Explore && !is_new) {
    runs_.resize(kept);
    return status;
  }
  if (steering) steering->add_run(runs_.size(), trace, interpreter_.program());
  const Evidence evidence = evidence_of(outcome);
  telling_runs_ += evidence.defined != 0;
  if (!evidence.defined && evidence.undefined && !first_obstacle_)
    first_obstacle_ = Outcome{status, {"all that it writes is undefined"}};
  baseline_.values += evidence.defined;
  baseline_.undefined_values += evidence.undefined;
  keep(std::move(inputs), std::move(outcome), false);
  return status;
}

void Verifier::keep(Inputs inputs, Outcome outcome, bool is_repeated) {
  merge(inputs.memory, outcome.generated);
  outcome.generated.clear();
  // AFTER may ask for a length where BEFORE does not, and must then find room for all that it used.
  for (const auto& [key, buffer] : outcome.memory) {
    if (key.space == Space::Binding && !buffer.size) inputs.memory[key].extend_as(buffer);
  }
  inputs.step_limit = std::max(inputs.step_limit, outcome.steps * kSlowdownLimit);
  inputs.proves_endless = true;
  runs_.push_back({std::move(inputs), std::move(outcome), is_repeated});
}

/// Runs that show nothing are a pass only if there is nothing to show.
void Verifier::conclude_entry_point() {
  if (!telling_runs_ && baseline_.reason.empty()) {
    if (first_obstacle_) {
      baseline_.reason = "no run of BEFORE gave a defined result; the first: " +
                         interpreter_.explain(*first_obstacle_);
    } else if (draws_inputs_ && coverage_.unreached(interpreter_.program(), true)) {
      baseline_.reason = "nothing was compared, since no run of BEFORE reached a side effect";
    }
  }
  steps_ = telling_runs_ = 0;
  first_obstacle_.reset();
}

void Verifier::conclude(uint32_t min_coverage) {
  const auto [covered, blocks] = baseline_.before = coverage_.all;
  baseline_.effects = coverage_.with_effects;
  if (baseline_.reason.empty() && uint64_t{covered} * 100 < uint64_t{blocks} * min_coverage) {
    baseline_.reason = concat("the runs cover ", covered, " of ", blocks,
                              " blocks of BEFORE, which is less than ", min_coverage, '%');
  }
}

}  // namespace spry::interp
