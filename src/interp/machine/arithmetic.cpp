// The core instructions that work component by component. Nothing here is shared with the
// optimizer's folder: a fault in common code would hide in both.
#include <algorithm>
#include <cmath>

#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

using In = Components&;

bool negative(In x, uint64_t bits) { return sign_extend(bits, x.width()) < 0; }

/// A result that NoSignedWrap or NoUnsignedWrap forbids is poison.
Cell wrapping(In x, uint64_t bits, bool wraps_signed, bool wraps_unsigned) {
  const Decorated& decorated = *x.execution.step.decorated;
  return x.integer(bits, (wraps_signed && decorated.has(Decoration::NoSignedWrap)) ||
                             (wraps_unsigned && decorated.has(Decoration::NoUnsignedWrap)));
}

Cell add(In x) {
  const uint64_t sum = (x.u(0) + x.u(1)) & mask_of(x.result);
  return wrapping(x, sum, negative(x, (sum ^ x.u(0)) & (sum ^ x.u(1))), sum < x.u(0));
}

Cell subtract(In x) {
  const uint64_t rest = x.u(0) - x.u(1);
  return wrapping(x, rest, negative(x, (x.u(0) ^ x.u(1)) & (rest ^ x.u(0))), x.u(0) < x.u(1));
}

Cell multiply(In x) {
  if (x.is(0, 0) || x.is(1, 0)) return {0, static_cast<uint8_t>(x.flags & ~kUndefined)};
  const uint64_t product = (x.u(0) * x.u(1)) & mask_of(x.result);
  const Decorated& decorated = *x.execution.step.decorated;
  if (!decorated.has(Decoration::NoSignedWrap) && !decorated.has(Decoration::NoUnsignedWrap)) {
    return x.integer(product);
  }
  if (x.u(0) == 0) return x.integer(0);
  const bool wraps_signed = x.s(0) == -1 ? negative(x, product & x.u(1))
                                         : sign_extend(product, x.width()) / x.s(0) != x.s(1);
  return wrapping(x, product, wraps_signed, product / x.u(0) != x.u(1));
}

Cell shift_left(In x) {
  if (x.u(1) >= x.width()) return x.poison();
  const uint64_t shifted = (x.u(0) << x.u(1)) & mask_of(x.result);
  return wrapping(x, shifted, sign_extend(shifted, x.width()) >> x.u(1) != x.s(0),
                  shifted >> x.u(1) != x.u(0));
}

bool can_divide(In x, bool is_signed) {
  const char* fault = nullptr;
  const bool may_be_least = !x.operands[0].cell.defined() || x.u(0) == 1ull << (x.width() - 1);
  if (!x.operands[1].cell.defined()) {
    fault = "the divisor is undefined";
  } else if (x.u(1) == 0) {
    fault = "division by zero";
  } else if (is_signed && x.s(1) == -1 && may_be_least) {
    fault = "the least integer is divided by -1";
  }
  if (fault && !x.execution.program.arithmetic_poison) {
    x.execution.undefined_behaviour(fault, x.integer(0));
  }
  return !fault;
}

Cell signed_modulo(In x) {
  if (!can_divide(x, true)) return x.poison();
  const int64_t rest = x.s(0) % x.s(1);
  return x.signed_integer(rest != 0 && (rest < 0) != (x.s(1) < 0) ? rest + x.s(1) : rest);
}

Cell float_modulo(In x) {
  const double rest = std::fmod(x.f(0), x.f(1));
  const bool crosses = rest != 0 && std::signbit(rest) != std::signbit(x.f(1));
  return x.number(crosses ? rest + x.f(1) : std::copysign(rest, x.f(1)), x.f(1) == 0);
}

/// An operand with these bits decides the result, even if the other one is undefined. Poison stays.
Cell absorbing(In x, uint64_t absorber, uint64_t bits) {
  Cell cell = x.integer(bits);
  if (x.is(0, absorber) || x.is(1, absorber)) cell.flags &= ~kUndefined;
  return cell;
}

/// Operands `at` and `at + 1` are the offset and the count.
bool field_fits(In x, size_t at) {
  return x.u(at) <= x.width() && x.u(at + 1) <= x.width() - x.u(at);
}

Cell insert_field(In x) {
  if (!field_fits(x, 2)) return x.poison();
  if (x.u(3) == 0) return x.integer(x.u(0));
  const uint64_t field = low_bits(x.u(3)) << x.u(2);
  return x.integer((x.u(0) & ~field) | (x.u(1) << x.u(2) & field));
}

Cell extract_field(In x) {
  if (!field_fits(x, 1)) return x.poison();
  if (x.u(2) == 0) return x.integer(0);
  const uint64_t field = x.u(0) >> x.u(1) & low_bits(x.u(2));
  const bool extends = x.execution.step.op == Op::BitFieldSExtract;
  return extends ? x.signed_integer(sign_extend(field, x.u(2))) : x.integer(field);
}

Cell reverse_bits(In x) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < x.width(); ++i) reversed = reversed << 1 | (x.u(0) >> i & 1);
  return x.integer(reversed);
}

FPRoundingMode rounding(In x) {
  const bool truncates = x.execution.program.float_mode(x.result).truncates;
  const auto otherwise = uint32_t(truncates ? FPRoundingMode::RTZ : FPRoundingMode::RTE);
  return FPRoundingMode(x.execution.step.decorated->get(Decoration::FPRoundingMode, otherwise));
}

Cell convert_float(In x, double value) {
  return x.number(decode_float(x.result, encode_float(x.result, value, rounding(x))));
}

Cell integer_to_float(In x, uint64_t magnitude, bool is_negative) {
  // Bits that a double would round away are kept as one sticky bit, so that only the last
  // conversion rounds.
  if (x.result != Format::F64 && magnitude >> 53) {
    magnitude = (magnitude & ~low_bits(11)) | uint64_t{(magnitude & low_bits(11)) != 0} << 11;
  } else if (magnitude >> 53 && rounding(x) == FPRoundingMode::RTZ) {
    magnitude &= ~low_bits(uint64_t(11 - std::countl_zero(magnitude)));
  }
  const auto value = static_cast<double>(magnitude);
  return convert_float(x, is_negative ? -value : value);
}

Cell float_to_integer(In x) {
  if (x.execution.step.decorated->has(Decoration::FPRoundingMode)) {
    x.execution.unsupported("rounding modes for conversions to integers");
  }
  const bool to_signed = x.execution.step.op == Op::ConvertFToS;
  const double whole = std::trunc(x.f(0));
  const double limit = std::ldexp(1, info(x.result).bits - to_signed);
  if (!(whole < limit && whole >= (to_signed ? -limit : 0))) return x.integer(0, true);
  return to_signed ? x.signed_integer(static_cast<int64_t>(whole))
                   : x.integer(static_cast<uint64_t>(whole));
}

Cell quantize(In x) {
  const double half = decode_float(Format::F16, encode_float(Format::F16, x.f(0)));
  return x.number(std::fabs(half) < 0x1p-14 ? std::copysign(0, half) : half);
}

/// A logical pointer's bits are the interpreter's own, and differ between modules.
Cell convert_address(In x) {
  if (x.result == Format::Pointer || x.operands[0].format == Format::Pointer) {
    x.execution.unsupported("addresses outside PhysicalStorageBuffer");
  }
  return x.integer(x.u(0));
}

Cell is_normal(In x) {
  const FormatInfo& format = info(x.operands[0].format);
  const uint64_t exponent = (x.u(0) & low_bits(format.bits - 1u)) >> format.fraction_bits;
  return x.integer(std::isfinite(x.f(0)) && exponent != 0);
}

Rule integer_rule(Op op) {
  switch (op) {
    case Op::IAdd: return add;
    case Op::ISub: return subtract;
    case Op::IMul: return multiply;
    case Op::SNegate:
      return [](In x) { return wrapping(x, 0 - x.u(0), negative(x, x.u(0) & -x.u(0)), false); };
    case Op::UDiv:
      return [](In x) { return can_divide(x, false) ? x.integer(x.u(0) / x.u(1)) : x.poison(); };
    case Op::UMod:
      return [](In x) { return can_divide(x, false) ? x.integer(x.u(0) % x.u(1)) : x.poison(); };
    case Op::SDiv:
      return
          [](In x) { return can_divide(x, true) ? x.signed_integer(x.s(0) / x.s(1)) : x.poison(); };
    case Op::SRem:
      return
          [](In x) { return can_divide(x, true) ? x.signed_integer(x.s(0) % x.s(1)) : x.poison(); };
    case Op::SMod: return signed_modulo;
    case Op::ShiftLeftLogical: return shift_left;
    case Op::ShiftRightLogical:
      return [](In x) { return x.u(1) < x.width() ? x.integer(x.u(0) >> x.u(1)) : x.poison(); };
    case Op::ShiftRightArithmetic:
      return
          [](In x) { return x.u(1) < x.width() ? x.signed_integer(x.s(0) >> x.u(1)) : x.poison(); };
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return [](In x) { return absorbing(x, 0, x.u(0) & x.u(1)); };
    case Op::BitwiseOr:
    case Op::LogicalOr:
      return [](In x) { return absorbing(x, mask_of(x.result), x.u(0) | x.u(1)); };
    case Op::BitwiseXor:
    case Op::LogicalNotEqual: return [](In x) { return x.integer(x.u(0) ^ x.u(1)); };
    case Op::Not:
    case Op::LogicalNot: return [](In x) { return x.integer(~x.u(0)); };
    case Op::BitFieldInsert: return insert_field;
    case Op::BitFieldSExtract:
    case Op::BitFieldUExtract: return extract_field;
    case Op::BitReverse: return reverse_bits;
    case Op::BitCount: return [](In x) { return x.signed_integer(std::popcount(x.u(0))); };
    case Op::IEqual:
    case Op::PtrEqual:
    case Op::LogicalEqual: return [](In x) { return x.integer(x.u(0) == x.u(1)); };
    case Op::INotEqual:
    case Op::PtrNotEqual: return [](In x) { return x.integer(x.u(0) != x.u(1)); };
    case Op::ULessThan: return [](In x) { return x.integer(x.u(0) < x.u(1)); };
    case Op::ULessThanEqual: return [](In x) { return x.integer(x.u(0) <= x.u(1)); };
    case Op::UGreaterThan: return [](In x) { return x.integer(x.u(0) > x.u(1)); };
    case Op::UGreaterThanEqual: return [](In x) { return x.integer(x.u(0) >= x.u(1)); };
    case Op::SLessThan: return [](In x) { return x.integer(x.s(0) < x.s(1)); };
    case Op::SLessThanEqual: return [](In x) { return x.integer(x.s(0) <= x.s(1)); };
    case Op::SGreaterThan: return [](In x) { return x.integer(x.s(0) > x.s(1)); };
    case Op::SGreaterThanEqual: return [](In x) { return x.integer(x.s(0) >= x.s(1)); };
    default: return nullptr;
  }
}

Rule float_rule(Op op) {
  switch (op) {
    case Op::FNegate: return [](In x) { return x.number(-x.f(0)); };
    case Op::FAdd: return [](In x) { return (x.real(0) + x.real(1)).cell(); };
    case Op::FSub: return [](In x) { return (x.real(0) - x.real(1)).cell(); };
    case Op::FMul:
    case Op::VectorTimesScalar: return [](In x) { return (x.real(0) * x.real(1)).cell(); };
    case Op::MatrixTimesScalar:  // a cooperative matrix may hold integers
      return [](In x) { return is_float(x.result) ? (x.real(0) * x.real(1)).cell() : multiply(x); };
    case Op::FDiv: return [](In x) { return (x.real(0) / x.real(1)).cell(); };
    case Op::FRem: return [](In x) { return x.number(std::fmod(x.f(0), x.f(1)), x.f(1) == 0); };
    case Op::FMod: return float_modulo;
    case Op::FmaKHR: return rule_of(GlslOp::Fma);
    case Op::IsNan: return [](In x) { return x.integer(std::isnan(x.f(0))); };
    case Op::IsInf: return [](In x) { return x.integer(std::isinf(x.f(0))); };
    case Op::IsFinite: return [](In x) { return x.integer(std::isfinite(x.f(0))); };
    case Op::IsNormal: return is_normal;
    case Op::SignBitSet:
      return [](In x) {
        return undefined_if(x.operands[0].cell.flags & kAnyNan, x.integer(x.s(0) < 0));
      };
    case Op::Ordered: return [](In x) { return x.integer(!std::isunordered(x.f(0), x.f(1))); };
    case Op::Unordered: return [](In x) { return x.integer(std::isunordered(x.f(0), x.f(1))); };
    case Op::FOrdEqual: return [](In x) { return x.integer(x.f(0) == x.f(1)); };
    case Op::FUnordNotEqual: return [](In x) { return x.integer(x.f(0) != x.f(1)); };
    case Op::LessOrGreater:
    case Op::FOrdNotEqual:
      return [](In x) { return x.integer(std::islessgreater(x.f(0), x.f(1))); };
    case Op::FUnordEqual:
      return [](In x) { return x.integer(!std::islessgreater(x.f(0), x.f(1))); };
    case Op::FOrdLessThan: return [](In x) { return x.integer(x.f(0) < x.f(1)); };
    case Op::FOrdLessThanEqual: return [](In x) { return x.integer(x.f(0) <= x.f(1)); };
    case Op::FOrdGreaterThan: return [](In x) { return x.integer(x.f(0) > x.f(1)); };
    case Op::FOrdGreaterThanEqual: return [](In x) { return x.integer(x.f(0) >= x.f(1)); };
    case Op::FUnordLessThan: return [](In x) { return x.integer(!(x.f(0) >= x.f(1))); };
    case Op::FUnordLessThanEqual: return [](In x) { return x.integer(!(x.f(0) > x.f(1))); };
    case Op::FUnordGreaterThan: return [](In x) { return x.integer(!(x.f(0) <= x.f(1))); };
    case Op::FUnordGreaterThanEqual: return [](In x) { return x.integer(!(x.f(0) < x.f(1))); };
    default: return nullptr;
  }
}

Rule conversion_rule(Op op) {
  switch (op) {
    case Op::UConvert: return [](In x) { return x.integer(x.u(0)); };
    case Op::SConvert: return [](In x) { return x.signed_integer(x.s(0)); };
    case Op::FConvert: return [](In x) { return convert_float(x, x.f(0)); };
    case Op::ConvertUToF: return [](In x) { return integer_to_float(x, x.u(0), false); };
    case Op::ConvertSToF:
      return [](In x) {
        const auto bits = static_cast<uint64_t>(x.s(0));
        return integer_to_float(x, x.s(0) < 0 ? 0 - bits : bits, x.s(0) < 0);
      };
    case Op::ConvertFToU:
    case Op::ConvertFToS: return float_to_integer;
    case Op::QuantizeToF16: return quantize;
    case Op::ConvertPtrToU:
    case Op::ConvertUToPtr: return convert_address;
    default: return nullptr;
  }
}

}  // namespace

Rule rule_of(Op op) {
  if (const Rule rule = integer_rule(op)) return rule;
  if (const Rule rule = float_rule(op)) return rule;
  return conversion_rule(op);
}

void componentwise(Execution& e) {
  if (e.step.decorated->has(Decoration::SaturatedConversion)) {
    return e.unsupported("saturated conversions");
  }
  const size_t count = std::min<size_t>(e.step.arg_count, Components::kMaxOperands);
  Components x(e, e.format());
  for (uint32_t i = 0; i < e.size(); ++i) {
    x.flags = 0;
    for (size_t k = 0; k < count; ++k) {
      const View operand = e.arg(k);
      x.operands[k] = {operand.format, operand.spread(i)};
      x.flags |= x.operands[k].cell.flags & kInherited;
    }
    const Cell result = e.step.rule(x);
    e.set(i, result);
    const bool compares =
        e.format() == Format::Bool && count == 2 && x.operands[0].format != Format::Bool;
    if (compares && result.defined() && e.has_machine())
      e.machine().trace_comparison(e, i, {x.u(0), x.u(1)}, result.bits);
  }
}

Cell combine(const Execution& e, Rule rule, Format format, Cell a, Cell b) {
  Components x(e, format);
  x.operands = {{{format, a}, {format, b}}};
  x.flags = (a.flags | b.flags) & kInherited;
  return rule(x);
}

}  // namespace spry::interp
