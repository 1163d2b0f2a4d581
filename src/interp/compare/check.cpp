// The second half of a comparison: AFTER, against what BEFORE did.
#include "interp/compare/outcomes.hpp"
#include "interp/verify.hpp"
#include "support/strings.hpp"

namespace spry::interp {

Report Verifier::check(std::span<const uint32_t> after) {
  Report report = baseline_;
  if (runs_.empty() && report.reason.empty()) report.reason = "there are no runs to compare";
  if (const Result<void> loaded = interpreter_.load(after); !loaded) {
    report.reason = "AFTER is malformed: " + loaded.error().to_string();
    return report;
  }
  Coverage coverage;
  const std::optional<std::string> in_interface = compare_interfaces(coverage);
  compare_runs(report, coverage);
  report.after = coverage.all;
  // A run's difference comes with inputs, which say more.
  if (in_interface && (report.verdict != Verdict::Different || report.licensed)) {
    report.verdict = Verdict::Different;
    report.reason = *in_interface;
    report.inputs.reset();
    report.licensed = false;
  }
  if (draws_inputs_ && report.reason.empty() && !report.values && !report.effects.blocks &&
      coverage.with_effects.covered < coverage.with_effects.blocks) {
    report.reason = "nothing was compared, and no run reached the side effects that AFTER has";
  }
  if (report.reason.empty()) report.verdict = Verdict::Same;
  return report;
}

std::optional<std::string> Verifier::compare_interfaces(Coverage& coverage) {
  for (const Entry& entry : entries_) {
    if (entry.interface && entry.inputs.entry_point && !interpreter_.has(*entry.inputs.entry_point))
      return concat("only BEFORE has the entry point \"", entry.inputs.entry_point->name, '"');
  }
  std::optional<std::string> difference;
  if (const Program* whole = interface_ ? interpreter_.decode(entries_[0].inputs, true) : nullptr) {
    difference = interface_->first_difference(
        Interface::of_module(*whole, entries_[0].inputs.specialization));
  }
  for (const auto& [inputs, interface] : entries_) {
    const Program* program = interface ? interpreter_.decode(inputs) : nullptr;
    if (!program) continue;
    coverage.add(*program, {});
    if (difference) continue;
    difference = interface->first_difference(Interface::of_entry_point(*program));
    if (difference && entries_.size() > 1)
      append(*difference, ", in the entry point \"", inputs.entry_point->name, '"');
  }
  return difference;
}

void Verifier::compare_runs(Report& report, Coverage& coverage) {
  for (const auto& [inputs, before, is_repeated] : runs_) {
    const Outcome outcome = interpreter_.run(inputs);
    if (outcome.status == Status::Unsupported ||
        (outcome.status == Status::StepLimit && !outcome.never_ends)) {
      const char* obstacle = outcome.status == Status::StepLimit ? "BEFORE finishes, but AFTER is "
                                                                 : "AFTER cannot be run: ";
      if (report.reason.empty()) report.reason = obstacle + interpreter_.explain(outcome);
      continue;
    }
    report.runs += !is_repeated;
    if (!outcome.blocks.empty()) coverage.add(interpreter_.program(), outcome.blocks);
    std::optional<Difference> difference =
        outcome.status == Status::Finished
            ? first_difference(before, outcome, {strict_float_, inputs.zero_unset})
            : Difference{"BEFORE finishes, but not AFTER: " + interpreter_.explain(outcome)};
    const bool is_race = !difference;
    if (is_race) difference = first_new_race(before, outcome);
    if (!difference) continue;
    if ((difference->flags | before.steered_by) & kFrozen) {
      if (report.reason.empty())
        report.reason = "it depends on the value that OpFreezeKHR chooses: " + difference->text;
      continue;
    }
    const bool licensed =
        !strict_float_ &&
        ((difference->flags | before.steered_by | outcome.steered_by) & kRewritable);
    // A later run may have a difference that no licence explains.
    if (licensed && report.verdict == Verdict::Different) continue;
    report.verdict = Verdict::Different;
    report.reason = difference->text;
    if (inputs.zero_unset) report.reason += ", when unset variables are zero";
    report.licensed = licensed;
    report.inputs = inputs;
    report.inputs->finds_races = is_race;
    merge(report.inputs->memory, outcome.generated);
    if (!licensed) break;
  }
}

Report verify(std::span<const uint32_t> before, std::span<const uint32_t> after,
              const VerifyOptions& options) {
  Verifier verifier;
  verifier.record(before, options);
  return verifier.check(after);
}

}  // namespace spry::interp
