// Floating point. An operation that IEEE 754 defines is computed in double precision and rounded to
// the result's. That equals computing in the narrower type, since a double has more than twice a
// float's digits. A function that is a formula rounds each of its steps. Devices differ in how they
// round those, so without a licence it is computed only if no step had to.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "fold/real.hpp"

namespace spry::ir {
namespace {

/// Stands for "do not fold": no NaN is ever folded, as hosts disagree on its bits.
constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

struct Numbers {
  double lanes[16] = {};
  unsigned count = 0;
  unsigned columns = 1;
  unsigned width = 64;

  Numbers() = default;
  explicit Numbers(const Constant& constant)
      : count(constant.lanes), columns(constant.columns), width(constant.type.width) {
    for (unsigned i = 0; i < count; ++i) {
      lanes[i] = constant.type.kind == ScalarType::Float
                     ? float_value(constant.bits[i], constant.type.width)
                     : double(sign_extend(constant.bits[i], constant.type.width));
    }
  }
  /// A scalar stands for each lane.
  double operator[](unsigned i) const { return lanes[count == 1 ? 0 : i & 15]; }
  Real real(unsigned i) const { return {(*this)[i], width}; }
  unsigned rows() const { return count / columns; }
};

/// Unlike std::nearbyint, this does not depend on the caller's rounding mode.
double round_even(double x) {
  const double rounded = std::round(x);
  return std::abs(rounded - x) == 0.5 ? 2 * std::round(x / 2) : rounded;
}

/// Which of two zeros a minimum gives is not specified, nor what it does with a NaN.
double minimum(double a, double b) {
  if (std::isnan(a) || std::isnan(b) || (a == b && std::signbit(a) != std::signbit(b)))
    return kNoValue;
  return std::min(a, b);
}
double maximum(double a, double b) { return -minimum(-a, -b); }

double quantize_to_half(double x) {
  const double half = float_value(float_bits(x, 16), 16);
  // The rounding direction is left open, and so is the sign of a flushed zero.
  return half == x && (x == 0 || std::abs(x) >= 0x1p-14) ? x : kNoValue;
}

double exact_lane(Op op, double a, double b, double c) {
  switch (op) {
    case Op::FNegate: return -a;
    case Op::FAdd: return a + b;
    case Op::FSub: return a - b;
    case Op::FMul:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesScalar: return a * b;
    case Op::FDiv: return b == 0 ? kNoValue : a / b;
    case Op::FConvert: return a;
    case Op::QuantizeToF16: return quantize_to_half(a);
    default: break;
  }
  switch (glsl_op(op)) {
    case GlslOp::Round: return std::abs(a - std::trunc(a)) == 0.5 ? kNoValue : std::round(a);
    case GlslOp::RoundEven: return round_even(a);
    case GlslOp::Trunc: return std::trunc(a);
    case GlslOp::Floor: return std::floor(a);
    case GlslOp::Ceil: return std::ceil(a);
    case GlslOp::Fract: return a - std::floor(a);
    case GlslOp::FAbs: return std::abs(a);
    case GlslOp::FSign: return a > 0 ? 1 : a < 0 ? -1 : a == 0 && !std::signbit(a) ? 0 : kNoValue;
    case GlslOp::Sqrt: return a < 0 ? kNoValue : std::sqrt(a);
    case GlslOp::FMin:
    case GlslOp::NMin: return minimum(a, b);
    case GlslOp::FMax:
    case GlslOp::NMax: return maximum(a, b);
    case GlslOp::FClamp:
    case GlslOp::NClamp: return b <= c ? minimum(maximum(a, b), c) : kNoValue;
    case GlslOp::Step: return b < a ? 0 : b >= a ? 1 : kNoValue;
    default: return kNoValue;
  }
}

/// The formula jumps where the quotient is whole, so it is left alone if rounding crossed that.
Real remainder(Op op, Real a, Real b) {
  const double quotient = (a / b).value;
  const Real result = a - b * a.with(op == Op::FMod ? std::floor(quotient) : std::trunc(quotient));
  double truth = std::fmod(a.value, b.value);
  if (op == Op::FMod && truth != 0 && (truth < 0) != (b.value < 0)) truth += b.value;
  if (!(std::abs(result.value - truth) < std::abs(b.value) / 2)) return a.with(kNoValue);
  // The sign of a zero is left open.
  const bool has_sign = truth != 0 || !(std::signbit(a.value) || std::signbit(b.value));
  return a.with(result.value, result.value == truth && has_sign);
}

/// Out of its domain a function gives a NaN or an infinity, and neither is folded.
Real formula_lane(Op op, Real a, Real b, Real c) {
  if (op == Op::FRem || op == Op::FMod) return remainder(op, a, b);
  const auto scaled = [&](double factor) {
    return a.with((a * a.with(factor)).value, a.value == 0);
  };
  switch (glsl_op(op)) {
    case GlslOp::Radians: return scaled(std::numbers::pi / 180);
    case GlslOp::Degrees: return scaled(180 / std::numbers::pi);
    case GlslOp::InverseSqrt: return a.with(1) / a.root();
    case GlslOp::FSign: return a.with(a.value == 0 ? 0 : kNoValue, false);
    case GlslOp::FMix: return a * (a.with(1) - c) + b * c;
    // Fused for the narrower types, whose products a double holds. MinGW's std::fma misrounds.
    case GlslOp::Fma: return a.with(a.value * b.value + c.value, (a * b + c).is_exact);
    case GlslOp::Ldexp: {
      const double limit = a.width == 16 ? 14 : 126;
      return a * a.with(std::abs(b.value) <= limit ? std::ldexp(1.0, int(b.value)) : kNoValue);
    }
    case GlslOp::SmoothStep: {
      if (!(a.value < b.value)) return a.with(kNoValue);
      Real t = (c - a) / (b - a);
      if (t.value < 0 || t.value > 1) t = a.with(t.value > 1);
      return t * t * (a.with(3) - a.with(2) * t);
    }
    default: return a.with(kNoValue);
  }
}

/// C libraries differ in a double's last digit, so these are folded for narrower types only.
double library_lane(Op op, double a, double b) {
  // Those that reduce an angle with the x87's short pi differ in every digit for a large one.
  const double angle = std::abs(a) <= 0x1p16 ? a : kNoValue;
  switch (glsl_op(op)) {
    case GlslOp::Sin: return std::sin(angle);
    case GlslOp::Cos: return std::cos(angle);
    case GlslOp::Tan: return std::tan(angle);
    case GlslOp::Asin: return std::asin(a);
    case GlslOp::Acos: return std::acos(a);
    case GlslOp::Atan: return std::atan(a);
    case GlslOp::Sinh: return std::sinh(a);
    case GlslOp::Cosh: return std::cosh(a);
    case GlslOp::Tanh: return std::tanh(a);
    case GlslOp::Asinh: return std::asinh(a);
    case GlslOp::Acosh: return std::acosh(a);
    case GlslOp::Atanh: return std::atanh(a);
    case GlslOp::Atan2: return a == 0 && b <= 0 ? kNoValue : std::atan2(a, b);
    case GlslOp::Pow: return !std::signbit(a) && (a > 0 || b > 0) ? std::pow(a, b) : kNoValue;
    case GlslOp::Exp: return std::exp(a);
    case GlslOp::Log: return std::log(a);
    case GlslOp::Exp2: return std::exp2(a);
    case GlslOp::Log2: return std::log2(a);
    default: return kNoValue;
  }
}

/// The sum of `count` products, stepping through each operand by its stride.
Real dot(const Numbers& a, unsigned a_at, unsigned a_stride, const Numbers& b, unsigned b_at,
         unsigned count) {
  Real sum = a.real(a_at) * b.real(b_at);
  for (unsigned i = 1; i < count; ++i) sum = sum + a.real(a_at + i * a_stride) * b.real(b_at + i);
  // A device may start the sum from a positive zero.
  return sum.with(sum.value, sum.is_exact && !(sum.value == 0 && std::signbit(sum.value)));
}
Real dot(const Numbers& a, const Numbers& b) { return dot(a, 0, 1, b, 0, a.count); }

Real distance(const Numbers& a, const Numbers& b) {
  Real sum = a.real(0).with(0);
  for (unsigned i = 0; i < a.count; ++i) {
    const Real gap = a.real(i) - b.real(i);
    sum = sum + gap * gap;
  }
  return sum.root();
}

/// Lane `i` of an operation that mixes lanes.
Real geometric_lane(Op op, const Numbers& a, const Numbers& b, const Numbers& c, unsigned i) {
  const Real own = a.real(i);
  switch (op) {
    case Op::Dot: return dot(a, b);
    case Op::VectorTimesMatrix: return dot(a, 0, 1, b, i * b.rows(), a.count);
    case Op::MatrixTimesVector:
    case Op::MatrixTimesMatrix:
      return dot(a, i % a.rows(), a.rows(), b, i / a.rows() * a.columns, a.columns);
    case Op::OuterProduct: return a.real(i % a.count) * b.real(i / a.count);
    default: break;
  }
  const unsigned j = (i + 1) % 3, k = (i + 2) % 3;
  switch (glsl_op(op)) {
    case GlslOp::Length: return dot(a, a).root();
    case GlslOp::Distance: return distance(a, b);
    case GlslOp::Normalize: return own / dot(a, a).root();
    case GlslOp::Cross: return a.real(j) * b.real(k) - b.real(j) * a.real(k);
    case GlslOp::Reflect: return own - own.with(2) * dot(b, a) * b.real(i);
    case GlslOp::FaceForward: {
      const Real facing = dot(c, b);
      return own.with(facing.value < 0 ? own.value : -own.value, facing.is_exact);
    }
    default: return own.with(kNoValue);
  }
}

/// 1 or 0; negative if `op` is no such test.
int test_lane(Op op, double a, double b) {
  const bool unordered = std::isnan(a) || std::isnan(b);
  switch (op) {
    case Op::IsNan: return std::isnan(a);
    case Op::IsInf: return std::isinf(a) != 0;
    case Op::FOrdEqual: return a == b;
    case Op::FUnordEqual: return unordered || a == b;
    case Op::FOrdNotEqual: return !unordered && a != b;
    case Op::FUnordNotEqual: return a != b;
    case Op::FOrdLessThan: return a < b;
    case Op::FUnordLessThan: return !(a >= b);
    case Op::FOrdGreaterThan: return a > b;
    case Op::FUnordGreaterThan: return !(a <= b);
    case Op::FOrdLessThanEqual: return a <= b;
    case Op::FUnordLessThanEqual: return !(a > b);
    case Op::FOrdGreaterThanEqual: return a >= b;
    case Op::FUnordGreaterThanEqual: return !(a < b);
    default: return -1;
  }
}

bool to_integer(Op op, double x, unsigned width, uint64_t& bits) {
  x = std::trunc(x);
  const double half_range = std::ldexp(1.0, int(width) - 1);
  if (op == Op::ConvertFToS && x >= -half_range && x < half_range) {
    bits = uint64_t(int64_t(x)) & all_ones(width);
    return true;
  }
  if (op != Op::ConvertFToU || !(x >= 0 && x < 2 * half_range)) return false;
  bits = uint64_t(x);
  return true;
}

bool transpose(const Constant& matrix, Constant& result) {
  const unsigned rows = matrix.lanes / matrix.columns;
  for (unsigned i = 0; i < matrix.lanes; ++i) {
    result.bits[i % rows * matrix.columns + i / rows] = matrix.bits[i];
  }
  return matrix.lanes == result.lanes;
}

/// The pack and unpack instructions, which hold `count` numbers in 32 bits.
struct Packing {
  GlslOp pack, unpack;
  unsigned count;
  double scale;  // zero for halves
  bool is_signed;
};
constexpr Packing kPackings[] = {
    {GlslOp::PackSnorm4x8, GlslOp::UnpackSnorm4x8, 4, 127, true},
    {GlslOp::PackUnorm4x8, GlslOp::UnpackUnorm4x8, 4, 255, false},
    {GlslOp::PackSnorm2x16, GlslOp::UnpackSnorm2x16, 2, 32767, true},
    {GlslOp::PackUnorm2x16, GlslOp::UnpackUnorm2x16, 2, 65535, false},
    {GlslOp::PackHalf2x16, GlslOp::UnpackHalf2x16, 2, 0, false},
};

const Packing* find_packing(Op op, GlslOp Packing::*direction) {
  for (const Packing& packing : kPackings) {
    if (op == glsl(packing.*direction)) return &packing;
  }
  return nullptr;
}

bool pack(const Packing& packing, const Numbers& a, bool approximate, uint64_t& bits) {
  const unsigned width = 32 / packing.count;
  bits = 0;
  for (unsigned i = 0; i < packing.count; ++i) {
    if (std::isnan(a[i])) return false;
    const Real x = a.real(i);
    const Real scaled =
        x.with(std::clamp(x.value, packing.is_signed ? -1.0 : 0.0, 1.0)) * x.with(packing.scale);
    const double whole = round_even(scaled.value);
    const bool is_half = packing.scale == 0;
    const bool is_exact =
        is_half ? quantize_to_half(x.value) == x.value : scaled.is_exact && whole == scaled.value;
    if (!is_exact && !approximate) return false;
    const uint64_t field = is_half ? float_bits(x.value, 16) : uint64_t(int64_t(whole));
    bits |= (field & all_ones(width)) << i * width;
  }
  return true;
}

double unpack_lane(const Packing& packing, uint64_t bits, unsigned i) {
  const unsigned width = 32 / packing.count;
  const uint64_t field = bits >> i % packing.count * width & all_ones(width);
  if (packing.scale == 0) return float_value(field, 16);
  return std::max(
      (packing.is_signed ? double(sign_extend(field, width)) : double(field)) / packing.scale,
      -1.0);
}

class FloatEvaluator {
 public:
  FloatEvaluator(Op op, std::span<const Constant> args, bool approximate)
      : op_(op), first_(args[0]), approximate_(approximate) {
    for (size_t i = 0; i < args.size() && i < 3; ++i) x_[i] = Numbers(args[i]);
  }

  bool lane(unsigned i, ScalarType type, uint64_t& bits) const {
    const double a = x_[0][i];
    if (type.kind == ScalarType::Bool) {
      const int truth = test_lane(op_, a, x_[1][i]);
      bits = truth > 0;
      return truth >= 0;
    }
    if (type.kind == ScalarType::Int) {
      const Packing* packing = find_packing(op_, &Packing::pack);
      return packing ? pack(*packing, x_[0], approximate_, bits)
                     : to_integer(op_, a, type.width, bits);
    }
    if (op_ == Op::ConvertUToF || op_ == Op::ConvertSToF) {
      if (i >= first_.lanes) return false;
      bits = op_ == Op::ConvertUToF
                 ? from_integer(first_.bits[i], type.width)
                 : from_integer(sign_extend(first_.bits[i], first_.type.width), type.width);
      return true;
    }
    if (const double value = exact_lane(op_, a, x_[1][i], x_[2][i]); !std::isnan(value))
      return bits = float_bits(value, type.width), true;
    const Real result = function_lane(i, type.width);
    bits = float_bits(result.value, type.width);
    return (result.is_exact || approximate_) && std::isfinite(float_value(bits, type.width));
  }

 private:
  Real function_lane(unsigned i, unsigned width) const {
    const Real like = {0, width};
    if (const Packing* packing = find_packing(op_, &Packing::unpack))
      return like.with(unpack_lane(*packing, first_.bits[0], i));
    if (first_.type.kind != ScalarType::Float || first_.type.width != width)
      return like.with(kNoValue);
    Real result = formula_lane(op_, x_[0].real(i), x_[1].real(i), x_[2].real(i));
    if (std::isnan(result.value)) result = geometric_lane(op_, x_[0], x_[1], x_[2], i);
    if (std::isnan(result.value) && width < 64)
      result = like.with(library_lane(op_, x_[0][i], x_[1][i]));
    return result;
  }

  Op op_;
  const Constant& first_;
  bool approximate_;
  Numbers x_[3];
};

}  // namespace

double float_value(uint64_t bits, unsigned width) {
  if (width == 64) return std::bit_cast<double>(bits);
  if (width == 32) return std::bit_cast<float>(uint32_t(bits));
  const int exponent = int(bits >> 10 & 31);
  const double fraction = double(bits & 0x3ff);
  const double magnitude = exponent == 0   ? fraction * 0x1p-24
                           : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                           : fraction == 0 ? std::numeric_limits<double>::infinity()
                                           : kNoValue;
  return bits & 0x8000 ? -magnitude : magnitude;
}

uint64_t float_bits(double value, unsigned width) {
  if (width == 64) return std::bit_cast<uint64_t>(value);
  const double magnitude = std::abs(value);
  if (width == 32) {
    // Converting what is out of range is undefined in C++.
    if (magnitude >= 0x1.ffffffp127) return std::signbit(value) ? 0xff800000 : 0x7f800000;
    return std::bit_cast<uint32_t>(float(value));
  }
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return 0x7e00;
  if (magnitude >= 65520) return sign | 0x7c00;
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  // A carry out of the fraction lands in the exponent, where it belongs.
  const auto digits = uint64_t(round_even(std::ldexp(magnitude, 10 - exponent)));
  return sign | ((uint64_t(exponent + 14) << 10) + digits);
}

bool evaluate_float(Op op, std::span<const Constant> args, FloatFolding floats, Constant& result) {
  if (op == Op::Transpose) return transpose(args[0], result);
  if (floats == FloatFolding::None) return false;
  const FloatEvaluator evaluator(op, args, floats == FloatFolding::Approximate);
  for (unsigned i = 0; i < result.lanes; ++i) {
    if (!evaluator.lane(i, result.type, result.bits[i])) return false;
  }
  return true;
}

}  // namespace spry::ir
