// Optimistic constant propagation around loops, as in SCCP. Each header phi that enters with a
// constant is assumed to keep it. Those whose back edge disagrees are dropped, and the rest are
// checked again.
#include "analysis/loop_values.hpp"
#include "opt/steps.hpp"

namespace spry::opt {

using namespace ir;

bool propagate_loop_constants(Context& context, Function& function) {
  constexpr int kMaxRounds = 8;
  if (!function.has_loops) return false;
  bool changed = false;
  for (Block* header : function.blocks) {
    if (header->preds.empty() || !analysis::is_back_edge(header->preds.back(), header)) continue;
    const Arena::Scope scope(context.scratch);
    analysis::LoopValues values(context.module, context.scratch, context.floats);
    if (!header->dominates(header->preds.back()) || !values.enter(header)) continue;
    int rounds = 0;
    while (rounds < kMaxRounds && values.drop_changing_phis()) ++rounds;
    if (rounds == kMaxRounds || values.phis().empty() || !context.fuel.spend()) continue;
    for (const analysis::LoopValues::Phi& phi : values.phis()) replace(phi.inst, phi.entry_value);
    changed = true;
  }
  return changed;
}

}  // namespace spry::opt
