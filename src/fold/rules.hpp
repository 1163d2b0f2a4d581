// The rule book. A rule gives null if it does not apply, the instruction itself if it rewrote it in
// place, or another value that stands for it. Rules never rely on operands being well typed.
#pragma once

#include "fold/emitter.hpp"

namespace spry::ir {

/// Composite operations on constants.
Inst* fold_composite(Emitter& e, Inst* inst);

Inst* combine_arithmetic(Emitter& e, Inst* inst);
Inst* combine_bits(Emitter& e, Inst* inst);
Inst* combine_logic(Emitter& e, Inst* inst);
Inst* combine_glsl(Emitter& e, Inst* inst);
Inst* combine_composite(Emitter& e, Inst* inst);
Inst* combine_matrix_product(Emitter& e, Inst* inst);
/// For a shuffle, or a construct or insert that makes a vector.
Inst* combine_lanes(Emitter& e, Inst* inst);

/// For an operation whose operand `side` is a select.
Inst* fold_choice(Emitter& e, Inst* inst, size_t side);
/// For any operation. Few have such an operand, so this part is inline.
inline Inst* fold_choice(Emitter& e, Inst* inst) {
  if (inst->arg(0)->op == Op::Select) return fold_choice(e, inst, 0);
  return inst->arg(1)->op == Op::Select ? fold_choice(e, inst, 1) : nullptr;
}

/// Rules that would add an instruction if an operand had another use.
Inst* combine_last_uses(Emitter& e, Inst* inst);

/// Whether `value` is a float constant with `number` in every lane; a zero's sign counts.
bool is_float(const Inst* value, double number);
/// The scalar in every lane of `value`, if it is built as such; else null.
Inst* splatted_scalar(const Inst* value);
/// An upper bound on each lane of an integer value, taken as unsigned.
uint64_t largest_value(const Inst* value, int depth = 3);
/// Whether the types are integers, or vectors of them, that differ at most in signedness.
bool same_integer_shape(Inst* a, Inst* b);
/// Whether `op` takes integer operands, and gives an integer result, of either signedness.
bool ignores_signedness(Op op);

}  // namespace spry::ir
