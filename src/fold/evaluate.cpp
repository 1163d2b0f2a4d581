// Integers, booleans, and operations that only move bits.
#include "fold/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace spry::ir {
namespace {

using Lane = std::optional<uint64_t>;

/// One lane of an operand, read both ways: the opcode gives the signedness, not the type.
struct Int {
  uint64_t u = 0;
  int64_t s = 0;
};

Lane divide(Op op, Int a, Int b, unsigned width) {
  if (b.u == 0) return std::nullopt;
  if (op == Op::UDiv) return a.u / b.u;
  if (op == Op::UMod) return a.u % b.u;
  if (b.s == -1 && a.u == sign_bit(width)) return std::nullopt;
  if (op == Op::SDiv) return a.s / b.s;
  const int64_t remainder = a.s % b.s;
  const bool takes_divisors_sign = op == Op::SMod && remainder != 0 && (remainder < 0) != (b.s < 0);
  return takes_divisors_sign ? remainder + b.s : remainder;
}

bool is_field(Int offset, Int count, unsigned width) {
  return offset.u <= width && count.u <= width - offset.u;
}

Lane extract_field(bool is_signed, Int base, Int offset, Int count, unsigned width) {
  if (!is_field(offset, count, width)) return std::nullopt;
  if (count.u == 0) return 0;
  const uint64_t field = base.u >> offset.u & all_ones(unsigned(count.u));
  return is_signed ? sign_extend(field, unsigned(count.u)) : field;
}

Lane insert_field(Int base, Int insert, Int offset, Int count, unsigned width) {
  if (!is_field(offset, count, width)) return std::nullopt;
  if (count.u == 0) return base.u;
  const uint64_t mask = all_ones(unsigned(count.u)) << offset.u;
  return (base.u & ~mask) | (insert.u << offset.u & mask);
}

uint64_t reverse_bits(uint64_t bits, unsigned width) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < width; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

uint64_t highest_bit(uint64_t bits) { return uint64_t(63 - std::countl_zero(bits)); }

Lane glsl_lane(GlslOp op, Int a, Int b, Int c) {
  switch (op) {
    case GlslOp::SAbs: return a.s < 0 ? 0 - a.u : a.u;
    case GlslOp::SSign: return (a.s > 0) - (a.s < 0);
    case GlslOp::UMin: return std::min(a.u, b.u);
    case GlslOp::SMin: return std::min(a.s, b.s);
    case GlslOp::UMax: return std::max(a.u, b.u);
    case GlslOp::SMax: return std::max(a.s, b.s);
    case GlslOp::UClamp: return b.u <= c.u ? Lane(std::clamp(a.u, b.u, c.u)) : std::nullopt;
    case GlslOp::SClamp: return b.s <= c.s ? Lane(std::clamp(a.s, b.s, c.s)) : std::nullopt;
    case GlslOp::FindILsb: return highest_bit(a.u & (0 - a.u));
    case GlslOp::FindUMsb: return highest_bit(a.u);
    case GlslOp::FindSMsb: return highest_bit(uint64_t(a.s < 0 ? ~a.s : a.s));
    default: return std::nullopt;
  }
}

/// The caller cuts the result to its width.
Lane integer_lane(Op op, const Int (&x)[4], unsigned width) {
  const auto [a, b, c, d] = x;
  switch (op) {
    case Op::SNegate: return 0 - a.u;
    case Op::IAdd: return a.u + b.u;
    case Op::ISub: return a.u - b.u;
    case Op::IMul: return a.u * b.u;
    case Op::UDiv:
    case Op::SDiv:
    case Op::UMod:
    case Op::SRem:
    case Op::SMod: return divide(op, a, b, width);
    case Op::ShiftLeftLogical: return b.u < width ? Lane(a.u << b.u) : std::nullopt;
    case Op::ShiftRightLogical: return b.u < width ? Lane(a.u >> b.u) : std::nullopt;
    case Op::ShiftRightArithmetic: return b.u < width ? Lane(a.s >> b.u) : std::nullopt;
    case Op::BitwiseOr:
    case Op::LogicalOr: return a.u | b.u;
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return a.u & b.u;
    case Op::BitwiseXor: return a.u ^ b.u;
    case Op::Not:
    case Op::LogicalNot: return ~a.u;
    case Op::BitFieldInsert: return insert_field(a, b, c, d, width);
    case Op::BitFieldSExtract: return extract_field(true, a, b, c, width);
    case Op::BitFieldUExtract: return extract_field(false, a, b, c, width);
    case Op::BitReverse: return reverse_bits(a.u, width);
    case Op::BitCount: return std::popcount(a.u);
    case Op::UConvert: return a.u;
    case Op::SConvert: return a.s;
    case Op::IEqual:
    case Op::LogicalEqual: return a.u == b.u;
    case Op::INotEqual:
    case Op::LogicalNotEqual: return a.u != b.u;
    case Op::UGreaterThan: return a.u > b.u;
    case Op::SGreaterThan: return a.s > b.s;
    case Op::UGreaterThanEqual: return a.u >= b.u;
    case Op::SGreaterThanEqual: return a.s >= b.s;
    case Op::ULessThan: return a.u < b.u;
    case Op::SLessThan: return a.s < b.s;
    case Op::ULessThanEqual: return a.u <= b.u;
    case Op::SLessThanEqual: return a.s <= b.s;
    case Op::Select: return a.u ? b.u : c.u;
    default: return glsl_lane(glsl_op(op), a, b, c);
  }
}

bool evaluate_lanes(Op op, std::span<const Constant> args, Constant& result) {
  for (const Constant& arg : args) {
    if (arg.lanes != 1 && arg.lanes != result.lanes) return false;
  }
  for (unsigned lane = 0; lane < result.lanes; ++lane) {
    Int operands[4];
    for (size_t i = 0; i < args.size(); ++i) {
      const uint64_t bits = args[i].bits[args[i].lanes == 1 ? 0 : lane];
      operands[i] = {bits, sign_extend(bits, args[i].type.width)};
    }
    const Lane bits = integer_lane(op, operands, args[0].type.width);
    if (!bits) return false;
    result.bits[lane] = *bits & all_ones(result.type.width);
  }
  return true;
}

/// Lower lanes hold the lower bits.
bool bitcast(const Constant& from, Constant& to) {
  const unsigned from_width = from.type.width;
  const unsigned to_width = to.type.width;
  if (from_width * from.lanes != to_width * to.lanes || (from_width | to_width) % 8 != 0)
    return false;
  std::fill_n(to.bits, to.lanes, 0);
  for (unsigned bit = 0; bit < to_width * to.lanes; bit += 8) {
    const uint64_t byte = from.bits[bit / from_width] >> bit % from_width & 0xff;
    to.bits[bit / to_width] |= byte << bit % to_width;
  }
  return true;
}

}  // namespace

bool evaluate(Op op, std::span<const Constant> args, FloatFolding floats, Constant& result) {
  if (args.empty() || args.size() > 4) return false;
  if (op == Op::Bitcast || op == glsl(GlslOp::PackDouble2x32) ||
      op == glsl(GlslOp::UnpackDouble2x32)) {
    return bitcast(args[0], result);
  }
  if (op == Op::Select) return evaluate_lanes(op, args, result);
  if (op == Op::Any || op == Op::All) {
    result.bits[0] = op == Op::Any ? !args[0].is_splat_of(0) : args[0].is_splat_of(1);
    return result.lanes == 1;
  }
  bool has_floats = result.type.kind == ScalarType::Float;
  for (const Constant& arg : args) {
    if (arg.type.kind == ScalarType::Other) return false;
    has_floats |= arg.type.kind == ScalarType::Float;
  }
  if (result.type.kind == ScalarType::Other) return false;
  return has_floats ? evaluate_float(op, args, floats, result) : evaluate_lanes(op, args, result);
}

}  // namespace spry::ir
