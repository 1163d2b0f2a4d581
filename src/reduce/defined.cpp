#include "reduce/defined.hpp"

#include "interp/compare/outcomes.hpp"
#include "support/ranges.hpp"
#include "support/strings.hpp"

namespace spry::reduce {
namespace {

using interp::Outcome;
using interp::Status;

/// A candidate is taken not to end after this many steps, and this many for each of the original's.
constexpr uint64_t kSpareSteps = 100'000;
constexpr uint64_t kSlowdown = 4;

bool writes_undefined(const Outcome& outcome) { return interp::evidence_of(outcome).undefined > 0; }

}  // namespace

Result<void> DefinedCheck::record(std::span<const uint32_t> original) {
  if (Result<void> loaded = interpreter_.load(original); !loaded) return loaded;
  std::string obstacle = "it has no entry point";
  for (const interp::EntryPoint& entry_point : interpreter_.entry_points()) {
    for (uint32_t style = 0; style < interp::kStyleCount; ++style) {
      interp::Inputs inputs = {.entry_point = entry_point, .seed = style};
      inputs.style = interp::Style(style);
      const Outcome outcome = interpreter_.run(inputs);
      if (outcome.status != Status::Finished) {
        obstacle = interpreter_.explain(outcome);
        continue;
      }
      inputs.step_limit = kSpareSteps + kSlowdown * outcome.steps;
      runs_.push_back({std::move(inputs), writes_undefined(outcome)});
    }
  }
  if (runs_.empty())
    return make_error(ErrorCode::Unsupported,
                      "no run of it in the interpreter is defined: " + obstacle);
  return {};
}

bool DefinedCheck::accepts(std::span<const uint32_t> candidate) {
  if (!interpreter_.load(candidate)) return false;
  const std::vector<interp::EntryPoint> left = interpreter_.entry_points();
  bool has_run = false;
  for (const Run& run : runs_) {
    if (!contains(left, *run.inputs.entry_point)) continue;
    const Outcome outcome = interpreter_.run(run.inputs);
    if (outcome.status != Status::Finished) return false;
    if (!run.writes_undefined && writes_undefined(outcome)) return false;
    has_run = true;
  }
  return has_run;
}

}  // namespace spry::reduce
