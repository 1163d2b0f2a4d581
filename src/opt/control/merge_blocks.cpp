// Joins a block to its only predecessor, and takes empty blocks and needless merges out of
// conditional branches.
#include "opt/control/branches.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

bool can_join(const Block* first, const Block* second) {
  if (first == second || !first->reachable || first->terminator()->op != Op::Branch ||
      second->merge_of)
    return false;
  if (first->merge) {
    // A loop's merge instruction can go before nothing but a plain branch.
    const Op op = second->terminator()->op;
    if (!first->is_loop_header() || second->merge ||
        (op != Op::Branch && op != Op::BranchConditional))
      return false;
  }
  const Block* loop = second->continue_of;
  if (!loop) return true;
  if (!loop->function->structured) return false;
  // `first` becomes the continue target.
  if (first == loop) return current(loop->preds.back()) == second;
  return first->construct == loop && !first->merge && !first->merge_of && !first->continue_of;
}

bool is_exit(const Block* block) {
  return block->merge_of || (block->continue_of && block->continue_of != block);
}

/// Branches past an arm that does nothing but leave.
bool skip_empty_arm(Context& context, Block* block, size_t arm) {
  Inst* branch = block->terminator();
  Block* empty = branch->arg(arm)->block;
  if (empty->preds.size() != 1 || empty->merge || empty->merge_of || empty->continue_of ||
      !is_empty(empty) || empty->terminator()->op != Op::Branch) {
    return false;
  }
  Block* target = empty->terminator()->arg(0)->block;
  if (!is_exit(target) || analysis::is_back_edge(empty, target)) return false;
  const Inst* other = branch->arg(3 - arm);
  if (other == target->label || other == empty->label || !context.fuel.spend()) return false;
  branch->set_arg(arm, target->label);
  empty->label->replacement = block->label;
  block->function->invalidate_cfg();
  return true;
}

/// A conditional break or continue needs no merge instruction.
bool drop_merge(Context& context, Block* header) {
  if (!header->merge || header->is_loop_header()) return false;
  for (size_t arm = 1; arm <= 2; ++arm) {
    const Block* target = header->terminator()->arg(arm)->block;
    if (!is_exit(target) || target == header->merge_block()) continue;
    if (!context.fuel.spend()) return false;
    release_merge(context.module, header, header->terminator()->arg(3 - arm)->block);
    return true;
  }
  return false;
}

}  // namespace

bool merge_blocks(Context& context, Function& function) {
  bool changed = false;
  for (Block* block : function.blocks) {
    if (block->preds.size() != 1 || !block->reachable) continue;
    Block* pred = current(block->preds[0]);
    if (!can_join(pred, block) || !context.fuel.spend()) continue;
    for (Inst* phi : block->phis()) substitute(context.module, phi, phi->arg(0));
    if (block->continue_of) pred->continue_of = block->continue_of;
    absorb(pred, block);
    changed = true;
  }
  return changed;
}

bool shorten_branches(Context& context, Function& function) {
  if (!function.structured) return false;
  bool changed = false;
  for (Block* block : function.blocks) {
    if (block->terminator()->op != Op::BranchConditional) continue;
    changed |= skip_empty_arm(context, block, 2);
    changed |= skip_empty_arm(context, block, 1);
  }
  context.normalize_cfg(function);
  for (Block* block : function.blocks) {
    if (block->terminator()->op == Op::BranchConditional) changed |= drop_merge(context, block);
  }
  return changed;
}

}  // namespace spry::opt
