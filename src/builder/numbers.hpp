// From a C++ number to the words of a constant. The builder and the editable IR share this.
#pragma once

#include "fold/evaluate.hpp"
#include "spry/operands.hpp"

namespace spry::builder {

/// What the encoding of a number needs to know about its type, which may be any instruction.
struct NumberType {
  Op op;
  uint32_t width;
  /// The operand after the width: an integer's signedness, or whether a float has an encoding.
  bool variant;
};

/// A constant's or a case's value.
struct Literal {
  Op op = Op::Nop;  // of the constant; OpNop if the number does not fit the type
  uint32_t size = 0;
  uint32_t words[2] = {};

  Operands operands() const { return {words, size}; }
};

inline constexpr std::string_view kDoesNotFit =
    "the value does not fit the type, which must be a boolean, an integer or an IEEE 754 float";

/// As in C, a number may be of either signedness.
inline bool fits(Number number, uint32_t width) {
  const bool negative = number.kind == Number::Kind::Signed && int64_t(number.bits) < 0;
  return negative ? ~number.bits < ir::sign_bit(width) : number.bits <= ir::all_ones(width);
}

inline uint64_t float_bits_of(Number number, uint32_t width) {
  if (number.kind == Number::Kind::Float)
    return ir::float_bits(std::bit_cast<double>(number.bits), width);
  return number.kind == Number::Kind::Signed ? ir::from_integer(int64_t(number.bits), width)
                                             : ir::from_integer(number.bits, width);
}

inline Literal encode(Number number, NumberType type) {
  const bool is_integer = number.kind != Number::Kind::Float;
  uint64_t bits = number.bits;
  if (type.op == Op::TypeBool && is_integer && bits <= 1) {
    return {bits ? Op::ConstantTrue : Op::ConstantFalse};
  }
  if (type.op == Op::TypeInt && is_integer && type.width - 1 < 64 && fits(number, type.width)) {
    bits &= ir::all_ones(type.width);
    // A narrow signed constant is sign-extended in its word.
    if (type.variant) bits = uint64_t(ir::sign_extend(bits, type.width));
  } else if (type.op == Op::TypeFloat && !type.variant &&
             (type.width == 32 || type.width == 64 || type.width == 16)) {
    bits = float_bits_of(number, type.width);
  } else {
    return {};
  }
  return {Op::Constant, type.width > 32 ? 2u : 1u, {uint32_t(bits), uint32_t(bits >> 32)}};
}

}  // namespace spry::builder
