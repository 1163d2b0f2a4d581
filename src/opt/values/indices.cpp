// A constant index must not be negative, yet folding can reveal one in an access that is out of
// bounds or never runs. It is written as the same bits in an unsigned type, which is just as far
// out of bounds, and valid.
#include "opt/steps.hpp"

namespace spry::opt {

using namespace ir;

bool legalize_indices(Context& context, Function& function) {
  Module& module = context.module;
  if (!module.facts.negative_constants) return false;
  bool changed = false;
  for (const Inst* inst : function.insts()) {
    if (!inst->is(kDerives)) continue;
    // The element of a pointer chain may be negative.
    const bool has_element = !inst->is(kChain) && inst->op != Op::UntypedAccessChainKHR &&
                             inst->op != Op::UntypedInBoundsAccessChainKHR;
    for (size_t i = 1 + inst->is(kBaseSecond) + has_element; i < inst->arg_count; ++i) {
      const Inst* index = inst->arg(i);
      if (!is_negative(index)) continue;
      inst->set_arg(
          i,
          make_scalar(module, module.intern(Op::TypeInt, nullptr, {}, {width_of(index->type), 0}),
                      scalar_bits(index).value_or(0)));
      changed = true;
    }
  }
  return changed;
}

}  // namespace spry::opt
