// Strength reduction: x * 2^k = x << k.
#include <bit>

#include "opt/steps.hpp"

namespace spry::opt {

using namespace ir;

bool multiply_by_shifting(Context& context, Function& function) {
  Module& module = context.module;
  bool changed = false;
  for (Inst* inst : function.insts()) {
    for (size_t side = 0; side < 2 && inst->op == Op::IMul; ++side) {
      const uint64_t factor = splat_bits(inst->arg(1 - side)).value_or(0);
      if (!std::has_single_bit(factor)) continue;
      const auto distance = uint32_t(std::countr_zero(factor));
      // 1 * INT_MIN does not wrap, but the shift that gives it does.
      if (distance + 1 == width_of(inst->type) && find_decoration(inst, Decoration::NoSignedWrap))
        continue;
      Inst* amount = make_splat(module, inst->type, distance);
      if (!amount || !context.fuel.spend()) continue;
      module.rewrite(inst, Op::ShiftLeftLogical, {inst->arg(side), amount});
      changed = true;
    }
  }
  return changed;
}

}  // namespace spry::opt
