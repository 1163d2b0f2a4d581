// Finds the loops that stand between an operand and the constant that it must be. An operand that
// also depends on something else would gain nothing from unrolling, so its loops stay.
#include <utility>

#include "analysis/pointers.hpp"
#include "opt/legalize/resources.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Of the instructions that one operand is computed from.
constexpr size_t kMaxSlice = 256;
/// Of the branches that it depends on.
constexpr size_t kMaxConditions = 16;

/// A table that is indexed by a counter becomes constants too.
bool may_fold(const Inst* value) {
  if (!value->block) return value->is(kConstant) || value->op == Op::Undef;
  if (value->op == Op::Variable) return value->arg_count > 0;
  return value->op == Op::Phi || value->op == Op::Label || value->op == Op::Load ||
         value->is(kPure);
}

/// The operand and what it is computed from; empty if some of that can never be a constant.
std::vector<Inst*> slice_of(Module& module, Inst* operand) {
  const uint32_t seen = module.new_mark();
  std::vector<Inst*> slice = {operand};
  for (size_t i = 0; i < slice.size(); ++i) {
    if (i == kMaxSlice || !may_fold(slice[i])) return {};
    for (Inst* arg : slice[i]->block ? Insts(slice[i]->args()) : Insts()) {
      if (std::exchange(arg->mark, seen) != seen) slice.push_back(arg);
    }
  }
  return slice;
}

/// A phi depends on the branch that chooses its edge too. A marked loop that is still there may be
/// waiting for its exits to be decided.
void add_counters(Context& context, Inst* operand, Vec<Inst*>& counters) {
  std::vector<Inst*> needed = {operand};
  const auto need_condition = [&](const Block* block) {
    const Inst* branch = block->terminator();
    if ((branch->op == Op::BranchConditional || branch->op == Op::Switch) &&
        needed.size() < kMaxConditions && !contains(needed, branch->arg(0)))
      needed.push_back(branch->arg(0));
  };
  for (size_t i = 0; i < needed.size(); ++i) {
    for (Inst* value : slice_of(context.module, needed[i])) {
      if (value->op != Op::Phi) continue;
      const Block* block = value->block;
      if (!block->is_loop_header()) {
        if (block->idom) need_condition(block->idom);
      } else if (!has_loop_hint(block)) {
        counters.push_back(value);
      } else if (block->merge->literal(0) & uint32_t(LoopControl::Unroll)) {
        for (const Block* exit : block->merge_block()->preds) need_condition(exit);
      }
    }
  }
}

/// Whether each element of such an array of descriptors is to become a variable.
bool will_be_split(const Context& context, const Inst* array) {
  const Inst* element = without_arrays(array);
  // Vulkan has no struct of descriptors.
  if (element->op == Op::TypeStruct && is_opaque(element) && !element->has(kBlock | kBufferBlock))
    return true;
  return (!is_plain_data(element) || element->has(kBlock | kBufferBlock)) &&
         context.later.has_any({Pass::SplitDescriptors, Pass::SplitDescriptorArrays});
}

}  // namespace

Vec<Inst*> find_counters(Context& context) {
  Vec<Inst*> counters(context.scratch);
  for_each_in_blocks(context.module, [&](Inst* inst) {
    if (Inst* offset = offset_to_fold(inst)) add_counters(context, offset, counters);
    if (!inst->is(kChain) || !is_bound(analysis::root_of(inst))) return;
    const Inst* type = pointee_of(inst->arg(0));
    for (Inst* index : inst->args().subspan(1)) {
      if (type->has(kBlock | kBufferBlock)) return;
      if (type->op == Op::TypeArray && will_be_split(context, type))
        add_counters(context, index, counters);
      type = member_type(type, uint32_t(scalar_bits(index).value_or(0)));
    }
  });
  return counters;
}

}  // namespace spry::opt
