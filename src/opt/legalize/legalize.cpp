// HLSL legalization. The usual passes run, with their limits lifted, until nothing changes. While
// something illegal is left, stronger means are tried in turn: a larger budget for growth, statics
// for each entry point, inlining what is marked DontInline, then unrolling loops that are not
// marked. Last, loops are unrolled whose counters give an operand that must be a constant.
//
// A front end may lie about a pointer's storage class, so the passes that reason about memory stay
// off here. They run afterwards, as in -O.
#include <utility>

#include "opt/legalize/resources.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;
using enum Pass;

constexpr PassSet kLegalizing = {
    LegalizeHlsl,    Inline,        PrivateToLocal,     SplitAggregates, PromoteVariables,
    PropagateCopies, FoldConstants, PropagateConstants, NumberValues,    Combine,
    PruneBranches,   MergeBlocks,   ShortenBranches,    RemoveDeadCode,  Unroll};

/// Only two rules that undo each other could reach this.
constexpr int kMaxRounds = 256;
/// To remove something illegal, code may grow by this many times the usual budget besides.
constexpr uint64_t kReserveBudgets = 4;

constexpr bool (*kRepairs[])(Context&) = {fix_storage_classes, narrow_descriptor_loads,
                                          resolve_resource_choices, fix_interpolants,
                                          fix_texel_pointers};

void settle(Context& context) {
  const auto run = [&](const auto& step) {
    const Arena::Scope scope(context.scratch);
    return step(context);
  };
  run(inline_calls);
  run(remove_dead_functions);
  bool changed = true;
  for (int round = 0; changed && round < kMaxRounds; ++round) {
    changed = false;
    for (const auto repair : kRepairs) changed |= run(repair);
    changed |= run(remove_dead_functions);
    changed |= run(localize_globals);
    for (Function* function : context.module.functions) {
      const Arena::Scope scope(context.scratch);
      changed |= optimize_function(context, *function);
    }
  }
}

/// Marks the innermost unmarked loop around each instruction.
bool ask_for_unrolling(Insts insts) {
  std::vector<const Block*> loops;
  for (const Inst* inst : insts) {
    const Block* loop = inst->block->own_loop();
    while (loop && has_loop_hint(loop)) loop = loop->loop;
    if (loop) loops.push_back(loop);
  }
  for (const Block* loop : loops) loop->merge->literals()[0] |= uint32_t(LoopControl::Unroll);
  return !loops.empty();
}

}  // namespace

bool legalize_hlsl(Context& context) {
  if (!context.is_fully_known("legalize")) return false;
  const PassSet afterwards = std::exchange(context.enabled, kLegalizing);
  const uint64_t budget = context.growth_left;
  uint64_t reserve = kReserveBudgets * budget;
  wrap_kills(context);
  while (!context.failure) {
    settle(context);
    const Arena::Scope scope(context.scratch);
    const Vec<Inst*> illegal = find_illegal(context);
    if (illegal.empty() && !ask_for_unrolling(Insts(find_counters(context)))) break;
    if (illegal.empty()) continue;
    context.growth_left += reserve;
    if (!std::exchange(reserve, 0) && !separate_statics(context) && !allow_inlining(context) &&
        !ask_for_unrolling(Insts(illegal)))
      context.refuse("cannot legalize: ", explain_illegal(context, illegal[0]));
  }
  context.growth_left = budget;
  context.enabled = afterwards;
  context.enabled.remove(LegalizeHlsl);
  return true;
}

}  // namespace spry::opt
