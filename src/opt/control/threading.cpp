// Jump threading, in the one form that keeps the constructs nested: where an `if` is followed at
// once by another on the same condition, each arm of the first runs on into that of the second.
// `simplify` has already turned a flag that the arms set into their condition.
#include <utility>

#include "opt/control/branches.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

bool is_if(const Block* block) {
  const Inst* branch = block->terminator();
  return block->merge && !block->is_loop_header() && branch->op == Op::BranchConditional &&
         branch->arg(1) != branch->arg(2);
}

bool thread(Context& context, Block* first, Block* second) {
  const Inst* branch = second->terminator();
  if (!is_if(first) || first->terminator()->arg(0) != branch->arg(0) || !is_empty(second) ||
      first->merge->literal(0) != second->merge->literal(0) || second->preds.size() != 2)
    return false;
  const std::optional<size_t> if_true = true_edge(second);
  const auto ends_arm = [&](const Block* pred) {
    return pred == first || (is_top_level(pred, first) && pred->terminator()->op == Op::Branch);
  };
  const auto is_own_arm = [&](const Inst* label) {
    return label->block->preds.size() == 1 || label->block == second->merge_block();
  };
  if (!if_true || !all_of(second->preds, ends_arm) || !all_of(second->targets(), is_own_arm) ||
      !context.fuel.spend())
    return false;

  for (size_t i = 0; i < 2; ++i) {
    const Block* end = second->preds[i];
    Inst* target = branch->arg(i == if_true ? 1 : 2);
    for (Inst*& arg : end->terminator()->args()) {
      if (arg == second->label) arg = target;
    }
    for (const Inst* phi : target->block->phis()) {
      for (Inst*& arg : phi->args()) {
        if (arg == second->label) arg = end->label;
      }
    }
  }
  first->merge = std::exchange(second->merge, nullptr);
  first->function->invalidate_cfg();
  return true;
}

}  // namespace

bool thread_branches(Context& context, Function& function) {
  if (!function.structured) return false;
  bool changed = false;
  for (Block* block : function.blocks) {
    if (block->merge_of && block->reachable && is_if(block))
      changed |= thread(context, block->merge_of, block);
  }
  return changed;
}

}  // namespace spry::opt
