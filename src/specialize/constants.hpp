// A module's specialization constants, and the checking of the values that a host gives for them.
#pragma once

#include <optional>

#include "ir/inst.hpp"
#include "spry/specializer.hpp"

namespace spry::specialize {

/// Nothing unless `type` is a bool, or a number of at most 64 bits in a known encoding.
std::optional<SpecKind> spec_kind(const ir::Inst* type);
/// Likewise, from a type's opcode and literals.
std::optional<SpecKind> spec_kind(Op op, ir::Literals literals);

/// The bits of an OpSpecConstant, OpSpecConstantTrue or OpSpecConstantFalse; not cut to its width.
inline uint64_t default_bits(const ir::Inst* inst) {
  return inst->op == Op::SpecConstantTrue ? 1 : inst->literal(0) | uint64_t{inst->literal(1)} << 32;
}

/// What a host sees of such an instruction. Nothing if it has no SpecId.
std::optional<SpecConstant> spec_constant_of(const ir::Inst* inst);

/// Sets the `values` that the host gives. They go by the rows of `constants`, which is sorted by
/// id.
Result<void> take_values(std::span<const SpecConstant> constants, const Specialization& given,
                         std::span<std::optional<uint64_t>> values);

}  // namespace spry::specialize
