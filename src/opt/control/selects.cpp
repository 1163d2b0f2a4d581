// If-conversion: turns an `if` whose arms are short and harmless into selects. Merge blocks are
// visited in order, so inner selections collapse first.
#include "opt/control/branches.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Of the instructions in both arms and the phis, unless the selection is marked Flatten.
constexpr uint32_t kMaxCost = 12;

bool can_select(const Context& context, const Inst* type) {
  if (type->has(kStorageOnly)) return false;
  if (is_scalar(type) || is_vector(type)) return true;
  return context.module.at_least(4) && !context.on(Pass::ConvertIfs) &&
         (type->op == Op::TypeMatrix || is_aggregate(type)) && member_count(type) - 1 < 4 &&
         is_plain_data(type);
}

/// Whether `arm` goes straight to `merge` and may run unasked. Adds up its cost.
bool can_speculate(const Block* arm, const Block* merge, bool flatten, uint32_t& cost) {
  if (arm == merge) return true;
  if (arm->preds.size() != 1 || arm->merge || arm->merge_of || arm->continue_of) return false;
  if (arm->terminator()->op != Op::Branch || arm->terminator()->arg(0) != merge->label)
    return false;
  for (const Inst* inst : arm->insts) {
    if (inst->is(kDebug) || inst->is(kTerminator)) continue;
    if (inst->has(kDecorated) || !(inst->is(kCheap) || (flatten && inst->is(kPure | kLanewise))))
      return false;
    if (++cost > kMaxCost && !flatten) return false;
  }
  return true;
}

/// Before SPIR-V 1.4 a select between vectors needs a condition for each lane.
Inst* condition_for(Module& module, Inst* branch, const Inst* type, Inst** by_lanes) {
  if (!is_vector(type) || module.at_least(4)) return branch->arg(0);
  Inst*& splat = by_lanes[lanes_of(type)];
  if (!splat) {
    Inst* lanes[kMaxLanes];
    std::fill_n(lanes, lanes_of(type), branch->arg(0));
    splat = module.insert(branch, Op::CompositeConstruct,
                          module.vector_type(branch->arg(0)->type, lanes_of(type)),
                          Insts(lanes, lanes_of(type)));
  }
  return splat;
}

bool form_select(Context& context, Block* header, Block* merge) {
  Module& module = context.module;
  Inst* branch = header->terminator();
  if (branch->op != Op::BranchConditional || branch->arg(1) == branch->arg(2)) return false;
  if (!header->merge && header->function->structured) return false;
  const uint32_t control = header->merge ? header->merge->literal(0) : 0;
  if (header->is_loop_header() || (control & uint32_t(SelectionControl::DontFlatten))) return false;
  if (header->merge ? header->merge_block() != merge : merge->merge_of != nullptr) return false;

  const bool flatten = control & uint32_t(SelectionControl::Flatten);
  Block* arms[] = {branch->arg(1)->block, branch->arg(2)->block};
  uint32_t cost = 0;
  if (!can_speculate(arms[0], merge, flatten, cost) ||
      !can_speculate(arms[1], merge, flatten, cost))
    return false;
  for (const Inst* phi : merge->phis()) {
    if (!can_select(context, phi->type) || (++cost > kMaxCost && !flatten)) return false;
  }
  if (!context.fuel.spend()) return false;

  for (Block* arm : arms) {
    if (arm == merge) continue;
    for (Inst* inst : arm->insts) {
      // What an arm told the debugger would now be said on both paths.
      if (!inst->is(kTerminator) && !inst->is(kDebug)) move_before(branch, inst);
    }
  }
  const Inst* true_label = (arms[0] == merge ? header : arms[0])->label;
  Inst* splats[kMaxLanes + 1] = {};
  for (Inst* phi : merge->phis()) {
    const size_t if_true = phi->arg(1) == true_label ? 0 : 2;
    module.rewrite(phi, Op::Select,
                   {condition_for(module, branch, phi->type, splats), phi->arg(if_true),
                    phi->arg(2 - if_true)});
    if (!phi->location) phi->location = branch->location;
  }
  header->merge = nullptr;
  absorb(header, merge);
  return true;
}

}  // namespace

bool form_selects(Context& context, Function& function) {
  bool changed = false;
  for (Block* merge : function.blocks) {
    if (merge->preds.size() != 2 || !merge->reachable || merge->continue_of ||
        analysis::is_back_edge(merge->preds[1], merge))
      continue;
    changed |= form_select(context, current(merge->idom), merge);
  }
  return changed;
}

}  // namespace spry::opt
