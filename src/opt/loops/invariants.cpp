// Loop-invariant code motion (LICM): a computation whose operands all come from outside its loop
// moves to the loop's preheader, and from there out of the loops around that. Blocks are visited in
// order, so operands move first.
//
// Only what runs on every trip moves. A loop may still end before its first trip does, so what
// could have undefined behaviour moves only if it is sure to run.
#include "analysis/loop_values.hpp"
#include "analysis/pointers.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr int kMaxAscent = 8;  // loops that one instruction leaves

/// The one block from which the loop is entered, if it leads nowhere else; or null.
Block* preheader_of(const Block* header) {
  Block* block = header->preds.size() == 2 ? header->preds[0] : nullptr;
  return block && block->reachable && block->terminator()->op == Op::Branch &&
                 block->own_loop() == header->loop
             ? block
             : nullptr;
}

bool can_move(const Module& module, const Inst* inst) {
  // An image stays in its users' block, and they with it.
  if (inst->has(kDecorated) || is_opaque(inst->type) ||
      any_of(inst->each_arg(), [](const Inst* arg) { return is_image(arg->type); }))
    return false;
  return analysis::is_movable(module, inst);
}

class Hoister {
 public:
  Hoister(Context& context, Function& function)
      : context_(context),
        function_(function),
        first_trip_(context.module, context.scratch, context.floats),
        sure_until_(context.scratch.array<const Inst*>(function.blocks.size())) {}

  bool run() {
    for (Block* block : function_.blocks) {
      if (block->is_loop_header()) follow_first_trip(block);
    }
    for (Block* block : function_.blocks) {
      if (!block->own_loop() || !block->reachable) continue;
      const Inst* until = sure_until_[block->index];
      for (Inst* inst : block->insts) {
        if (inst == until) until = nullptr;
        if (can_move(context_.module, inst)) hoist(inst, until != nullptr);
      }
    }
    return changed_;
  }

 private:
  /// Finds the code that runs whenever the loop is entered, before anything can end the invocation.
  void follow_first_trip(Block* header) {
    first_trip_.enter(header);
    for (Block* block = header; block && block->own_loop() == header;) {
      const Inst* inst = block->insts.first;
      while (inst->is(kRemovable) || inst->is(kDebug) || inst->op == Op::Store) inst = inst->next;
      sure_until_[block->index] = inst;
      Block* next = inst->op == Op::Branch ? inst->arg(0)->block : nullptr;
      if (inst->op == Op::BranchConditional) {
        if (const Constant* taken = first_trip_.value_of(inst->arg(0)))
          next = inst->arg(taken->bits[0] ? 1 : 2)->block;
      }
      block = next && !analysis::is_back_edge(block, next) ? next : nullptr;
    }
  }

  void hoist(Inst* inst, bool is_sure) {
    for (int step = 0; step < kMaxAscent && (is_sure || analysis::is_harmless(inst)); ++step) {
      const Block* header = inst->block->own_loop();
      Block* preheader = header ? preheader_of(header) : nullptr;
      if (!preheader || !inst->block->dominates(header->preds.back())) return;
      const auto varies = [&](const Inst* arg) {
        return arg->block && arg->op != Op::FunctionParameter &&
               analysis::loop_contains(header, arg->block);
      };
      if (any_of(inst->each_arg(), varies) || !context_.fuel.spend()) return;
      move_before(preheader->terminator(), inst);
      is_sure &= sure_until_[preheader->index] == preheader->terminator();
      changed_ = true;
    }
  }

  Context& context_;
  Function& function_;
  analysis::LoopValues first_trip_;
  /// By block: what precedes this instruction is sure to run on its loop's first trip.
  std::span<const Inst*> sure_until_;
  bool changed_ = false;
};

}  // namespace

bool hoist_invariants(Context& context, Function& function) {
  return function.structured && function.has_loops && Hoister(context, function).run();
}

}  // namespace spry::opt
