// Which loops are unrolled, and how often.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

struct LoopPlan {
  ir::Block* test;  // whose branch ends the loop; null if all its exits are nested
  bool exits_if;    // the condition on which it does
  uint32_t copies;  // the last goes only as far as the test
  /// Whether the loop has another exit, or its test must stay as a branch.
  bool has_breaks;
  bool has_continues;
  bool continues_from_switch;
};

/// By the header's index; null for a loop that stays. Empty if all do.
using LoopPlans = std::span<const LoopPlan* const>;

/// So many loops around one another are unrolled in one go.
inline constexpr uint32_t kMaxUnrolledNest = 16;

/// Takes the copies from the context's budget.
LoopPlans plan_unrolling(Context& context, const ir::Function& function);

/// Whether a conditional branch may become unconditional and lose its selection, with no change to
/// another block.
bool folds_alone(const ir::Block* block);

}  // namespace spry::opt
