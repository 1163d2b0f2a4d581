// Jump threading, in the one form that keeps the constructs nested: where an `if` is followed at
// once by another on the same condition, each arm of the first runs on into that of the second.
// `simplify` has already turned a flag that the arms set into their condition.
#include <utility>

#include "analysis/pointers.hpp"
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

/// Whether other invocations may wait for it, or it for them.
bool may_synchronize(const Module& module, const Inst* inst) {
  if (inst->op == Op::Load || inst->op == Op::Store)
    return !analysis::is_plain_access(module, inst);
  return !(inst->traits & (kRemovable | kTerminator | kDebug));
}

bool may_leave_loop(const Block* block) {
  const auto ends_loop = [](const Inst* label) {
    return label->block->merge_of && label->block->merge_of->is_loop_header();
  };
  return block->reachable && (block->targets().empty() || any_of(block->targets(), ends_loop));
}

/// Tells where a shader may count on its invocations meeting between two ifs.
class Meetings {
 public:
  Meetings(Context& context, const Function& function) : context_(context), function_(function) {}

  bool matters(const Block* first, const Block* second) {
    if (before_.empty()) count();
    // One arm of the second may wait for what the other arm of the first does.
    if (has(&Counts::synchronizing, first->index + 1, second)) return true;
    // A driver may put off a path that ends in a break until all have left the loop. So a lock's
    // release, or the work for one value of a subgroup's index, must not come to lie on one.
    const Block* loop = first->loop;
    return loop && has(&Counts::exits, second->index, second->merge_block()) &&
           (has(&Counts::synchronizing, loop->index, loop->merge_block()) ||
            has(&Counts::convergent, loop->index, loop->merge_block()));
  }

 private:
  struct Counts {
    uint32_t synchronizing = 0;
    uint32_t convergent = 0;
    uint32_t exits = 0;
  };

  void count() {
    before_ = context_.scratch.array<Counts>(function_.blocks.size());
    Counts sum;
    for (const Block* block : function_.blocks) {
      before_[block->index] = sum;
      sum.exits += may_leave_loop(block);
      for (const Inst* inst : block->insts) {
        sum.synchronizing += may_synchronize(context_.module, inst);
        sum.convergent += inst->is(kConvergent);
      }
    }
  }

  /// The blocks of a construct lie in one run, which ends at its merge block.
  bool has(uint32_t Counts::*kind, uint32_t begin, const Block* end) const {
    return before_[end->index].*kind != before_[begin].*kind;
  }

  Context& context_;
  const Function& function_;
  std::span<Counts> before_;  // by block; most functions never ask
};

/// Copies the debug notes of `second` to where the path from `end` to `target` passes.
void copy_notes(Module& module, const Block* second, const Block* end, const Block* target) {
  const bool is_arm_empty = end == second->merge_of && target != second->merge_block();
  Inst* position = is_arm_empty ? target->first_non_phi() : end->terminator();
  for (const Inst* note : second->insts) {
    if (note->is(kDebug)) position->block->insert(position, module.clone(note));
  }
}

bool thread(Context& context, Meetings& meetings, Block* first, Block* second) {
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
      meetings.matters(first, second) || !context.fuel.spend())
    return false;

  for (size_t i = 0; i < 2; ++i) {
    const Block* end = second->preds[i];
    Inst* target = branch->arg(i == if_true ? 1 : 2);
    copy_notes(context.module, second, end, target->block);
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
  Meetings meetings(context, function);
  for (Block* block : function.blocks) {
    if (block->merge_of && block->reachable && is_if(block))
      changed |= thread(context, meetings, block->merge_of, block);
  }
  return changed;
}

}  // namespace spry::opt
