// Code sinking: moves a computation into the one arm of a branch that uses it. Going backwards,
// each value gathers the range of its uses in the dominator tree's preorder; an arm dominates all
// of them if its own range covers that. Nothing moves into or out of a loop. Nothing convergent
// moves, nor what feeds it: a derivative reads its operand in the neighbours that did not take the
// arm.
#include <utility>

#include "analysis/pointers.hpp"
#include "ir/debug.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr int kMaxDescent = 8;
constexpr size_t kMaxArms = 16;

struct Uses {
  uint32_t first;
  uint32_t last;
};

bool can_move(const Context& context, const Inst* inst) {
  // Early loads share one wait, so the recipes leave them for the driver to place.
  if (inst->op == Op::Load && context.weighs_gain()) return false;
  // An image stays with the OpSampledImage that it needs.
  if (any_of(inst->each_arg(), [](Inst* arg) { return arg->op == Op::SampledImage; })) return false;
  return analysis::is_movable(context.module, inst);
}

/// Whether it is convergent, or may pass its operands on to a derivative by a way not followed.
bool may_feed_convergent(const Module& module, const Inst* inst) {
  if (inst->is(kConvergent) || !module.facts.derivatives) return inst->is(kConvergent);
  if (inst->op == Op::Store) return analysis::region_of(inst->arg(0)) <= analysis::Region::Private;
  return inst->op == Op::FunctionCall || inst->op == Op::ReturnValue;
}

/// Gives the mark of all that such operands are computed from.
uint32_t mark_feeders(Context& context, const Function& function) {
  const uint32_t feeds = context.module.new_mark();
  Vec<const Inst*> work(context.scratch);
  for (const Inst* inst : function.insts()) {
    if (may_feed_convergent(context.module, inst)) work.push_back(inst);
  }
  while (!work.empty()) {
    for (Inst* arg : work.pop_back()->each_arg()) {
      if (arg->block && std::exchange(arg->mark, feeds) != feeds) work.push_back(arg);
    }
  }
  return feeds;
}

/// Values move only out of such a block.
bool chooses(const Block* block) { return block->merge && !block->is_loop_header(); }

/// The arm of the block's selection that holds all the uses, or null.
Block* arm_with(const Block* block, Uses uses) {
  // Listing a switch's targets takes time for each, so they are counted by its arguments.
  const size_t args = block->terminator()->arg_count;
  if (!chooses(block) || args < 3 || args > kMaxArms + 1) return nullptr;
  for (const Inst* label : block->targets()) {
    Block* arm = label->block;
    if (arm->dom_begin <= uses.first && uses.last < arm->dom_end && arm->preds.size() == 1 &&
        !arm->merge_of && !arm->continue_of)
      return arm;
  }
  return nullptr;
}

}  // namespace

bool sink(Context& context, Function& function) {
  if (!function.structured || function.blocks.size() < 3) return false;
  if (none_of(function.blocks, chooses)) return false;
  InstMap<Uses> uses(context.module, context.scratch);
  const auto note_use = [&](Inst* value, const Block* where) {
    if (!value->is(kRemovable) || !value->block || !chooses(value->block)) return;
    Uses* known = uses.find(value);
    if (!known) known = &uses.set(value, {where->dom_begin, where->dom_begin});
    *known = {std::min(known->first, where->dom_begin), std::max(known->last, where->dom_begin)};
  };
  for (const Block* block : function.blocks) {
    for (const Inst* phi : block->phis()) {
      for (size_t i = 0; i < block->preds.size(); ++i) note_use(phi->arg(2 * i), block->preds[i]);
    }
  }

  bool changed = false;
  uint32_t feeds = 0;  // most functions have nothing to move, and never ask
  Vec<Inst*> notes(context.scratch);
  for (const Block* block : reversed(function.blocks)) {
    prefetch_before(block);
    for (Inst *inst = block->terminator(), *before; inst && inst->op != Op::Phi; inst = before) {
      before = inst->prev;
      prefetch_before(inst);
      if (inst->is(kDebug)) {
        notes.push_back(inst);
        continue;
      }
      const Uses* own = chooses(block) ? uses.find(inst) : nullptr;
      for (int step = 0; own && step < kMaxDescent; ++step) {
        Block* arm = arm_with(inst->block, *own);
        if (!arm || !can_move(context, inst)) break;
        if (!feeds) feeds = mark_feeders(context, function);
        if (inst->mark == feeds || !context.fuel.spend()) break;
        move_before(arm->first_non_phi(), inst);
        changed = true;
      }
      for (Inst* arg : inst->each_arg()) note_use(arg, inst->block);
    }
  }
  // Where a value is no longer computed, a debugger cannot be told it.
  for (Inst* note : notes) {
    lose_operands(context.module, note, [&](const Inst* value) {
      return value->block && value->is(kRemovable) && !value->block->dominates(note->block);
    });
  }
  return changed;
}

}  // namespace spry::opt
