// What the grammar does not say about an opcode: its effects and its algebra.
#pragma once

#include <array>
#include <cstdint>

#include "grammar/kinds.generated.hpp"
#include "spry/enums.generated.hpp"

namespace spry::ir {

// The IR has a few opcodes of its own, above the grammar's.

/// An instruction that the grammar lacks, or an id that only such an instruction can define.
inline constexpr Op kUnknownOp = Op(grammar::kOpcodeBound);
inline constexpr uint32_t kGlslOpCount = 96;

/// GLSL.std.450 instructions are opcodes whose arguments are just their operands, so that tables
/// and rules treat them like core instructions.
constexpr Op glsl(GlslOp op) { return Op(uint32_t(kUnknownOp) + uint32_t(op)); }
constexpr bool is_glsl(Op op) { return op > kUnknownOp; }
/// Meaningful only if `is_glsl(op)`; otherwise it matches no enumerant.
constexpr GlslOp glsl_op(Op op) { return GlslOp(uint32_t(op) - uint32_t(kUnknownOp)); }

/// With no trait an instruction may do anything: it stays where it is and keeps its operands alive.
enum Trait : uint16_t {
  kRemovable = 1 << 0,    // has no effect besides its result
  kRepeatable = 1 << 1,   // equal operands give an equal result
  kCheap = 1 << 2,        // may be speculated: it is quick, and harmless on any operands
  kConvergent = 1 << 3,   // depends on which invocations arrive together
  kCommutative = 1 << 4,  // its first two operands may be swapped, exactly
  kLanewise = 1 << 5,     // a result component needs only that component of each vector operand
  kDerives = 1 << 6,      // gives a pointer into what its base points to
  kBaseSecond = 1 << 7,   // that base is its second operand
  kChain = 1 << 8,        // a plain typed access chain: a base, then indices
  kConstant = 1 << 9,     // a constant that cannot be specialized
  kTerminator = 1 << 10,
  kAnnotation = 1 << 11,  // a name or a decoration, whose first operand is its target
  kAdjoins = 1 << 12,     // extends or annotates its neighbour, which passes would part it from
  // These two depend on more than the opcode.
  kDebug = 1 << 13,  // from a debug information set: never keeps code alive or changes it
  kType = 1 << 14,

  kPure = kRemovable | kRepeatable,
};

namespace detail {
extern const std::array<uint16_t, uint32_t(kUnknownOp) + kGlslOpCount> trait_table;
}

inline uint16_t traits_of(Op op) { return detail::trait_table[uint32_t(op)]; }

}  // namespace spry::ir
