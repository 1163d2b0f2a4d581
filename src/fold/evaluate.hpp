// Arithmetic on constants. It knows nothing of modules, so the optimizer and the specializer share
// it. It never performs what C++ leaves undefined, and gives the same result on every host.
#pragma once

#include <cstdint>
#include <span>

#include "ir/traits.hpp"
#include "support/ranges.hpp"

namespace spry::ir {

struct ScalarType {
  enum Kind : uint8_t {
    Bool,
    Int,
    Float,  // IEEE 754 binary16, binary32 or binary64
    Other,  // such as bfloat16: its bits can be moved, and no more
  };
  Kind kind = Other;
  uint8_t width = 0;  // 1 for a bool, and at most 64

  /// That of an OpTypeBool, an OpTypeInt or an OpTypeFloat.
  static constexpr ScalarType of(Op op, uint32_t width, bool has_encoding) {
    if (op != Op::TypeFloat) return {op == Op::TypeBool ? Bool : Int, uint8_t(width)};
    const bool ieee = !has_encoding && (width == 16 || width == 32 || width == 64);
    return {ieee ? Float : Other, uint8_t(width)};
  }
};

/// A scalar, a vector, or a matrix by columns. Each lane's bits are zero-extended.
struct Constant {
  ScalarType type;
  uint8_t lanes = 0;
  uint8_t columns = 1;
  uint64_t bits[16];

  bool is_splat_of(uint64_t value) const {
    return all_of(std::span(bits, lanes), [&](uint64_t lane) { return lane == value; });
  }
};

/// Which floating-point results may be computed ahead of time.
enum class FloatFolding : uint8_t {
  None,         // the module asks for rounding that the host lacks
  Exact,        // those that IEEE 754 defines to the bit, and functions that need no rounding
  Approximate,  // also any dot product, sine and the like
};

/// Computes `op`, a core opcode or `glsl(...)`, on `args`. The caller sets the result's type, lanes
/// and columns. False if `op` is not arithmetic, the operands do not fit it, or the result is
/// undefined, a NaN or not licensed.
bool evaluate(Op op, std::span<const Constant> args, FloatFolding floats, Constant& result);

constexpr uint64_t all_ones(unsigned width) {
  return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1;
}
constexpr uint64_t sign_bit(unsigned width) { return uint64_t{1} << ((width - 1) & 63); }
constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return int64_t((bits ^ sign_bit(width)) - sign_bit(width));
}

double float_value(uint64_t bits, unsigned width);
/// Rounds to nearest, ties to even.
uint64_t float_bits(double value, unsigned width);

/// A 64-bit integer must not be rounded twice on its way to a float.
uint64_t from_integer(auto x, unsigned width) {
  return float_bits(width == 32 ? double(float(x)) : double(x), width);
}

/// The floating-point half of `evaluate`.
bool evaluate_float(Op op, std::span<const Constant> args, FloatFolding floats, Constant& result);

}  // namespace spry::ir
