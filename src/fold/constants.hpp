// Between constant instructions and the numbers that they hold.
#pragma once

#include "fold/evaluate.hpp"
#include "ir/module.hpp"
#include "ir/types.hpp"

namespace spry::ir {

/// Sets the type, lanes and columns; false unless `type` is a scalar, a vector or a matrix.
bool set_shape(Constant& constant, const Inst* type);

/// False unless `value` is a constant of such a type, with no undefined part.
bool read_constant(const Inst* value, Constant& constant);

Inst* make_scalar(Module& module, Inst* type, uint64_t bits);
Inst* make_constant(Module& module, Inst* type, const Constant& constant);
/// A scalar, or a vector with `bits` in each lane; null for any other type.
Inst* make_splat(Module& module, Inst* type, uint64_t bits);

/// What a variable holds before it is set. Shipped shaders read that and count on zero.
Inst* unset_value(Module& module, Inst* type);
/// What a variable holds after `value` is stored in it. An undef unsets it.
Inst* held_value(Module& module, Inst* value);

/// The bits in every lane, if `value` is a constant scalar or a vector of equal constants.
std::optional<uint64_t> splat_bits(const Inst* value);

/// Member `index` of a constant composite or an undef; null for anything else.
Inst* constant_member(Module& module, Inst* composite, uint32_t index);

}  // namespace spry::ir
