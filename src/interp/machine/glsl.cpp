// GLSL.std.450. Functions that the specification gives as formulas follow them, rounding each
// operation. The others are computed in double precision and rounded once.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "interp/generate.hpp"
#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

using In = Components&;

GlslOp op_of(const Step& step) { return GlslOp(step.inst->word(4)); }

double least(double x, double y) { return y < x ? y : x; }
double greatest(double x, double y) { return x < y ? y : x; }
double least_number(double x, double y) { return std::isnan(x) ? y : least(x, y); }
double greatest_number(double x, double y) { return std::isnan(x) ? y : greatest(x, y); }
bool unordered(In x) { return std::isunordered(x.f(0), x.f(1)); }

double fused(In x) {
  if (x.real(0).mode.truncates) {
    if (x.result == Format::F64) return detail::truncated_fma(x.f(0), x.f(1), x.f(2));
    return detail::truncated_sum(x.f(0) * x.f(1), x.f(2));  // the product is exact
  }
  if (x.result != Format::F32) return std::fma(x.f(0), x.f(1), x.f(2));
  return std::fma(float(x.f(0)), float(x.f(1)), float(x.f(2)));
}

Cell fused_multiply_add(In x) {
  const Real apart = x.real(0) * x.real(1) + x.real(2);
  return apart.rounded(fused(x), 0, apart.slack).cell();
}

Cell smooth_step(In x) {
  Real t = (x.real(2) - x.real(0)) / (x.real(1) - x.real(0));
  t = t.with(least(greatest(t.value, 0), 1)).poison_if(!(x.f(0) < x.f(1)) || t.value != t.value);
  return (t * t * (t.with(3) - t.with(2) * t)).cell();
}

/// For the functions that need not respect DenormFlushToZero.
Real unflushed(Real x) {
  x.mode.flushes = false;
  return x;
}

Cell load_exponent(In x) {
  const FormatInfo& format = info(x.result);
  const int64_t limit = int64_t{1} << std::max(format.bits - format.fraction_bits - 2, 0);
  const auto exponent = static_cast<int>(std::clamp<int64_t>(x.s(1), -4096, 4096));
  const Real result = unflushed(x.real(0)).with(std::ldexp(x.f(0), exponent), x.flags);
  const bool overflows = std::isinf(result.value) && !std::isinf(x.f(0));
  return result.poison_if(overflows || exponent > limit).cell();
}

Cell highest_bit(In x, uint64_t bits) { return x.signed_integer(63 - std::countl_zero(bits)); }

Rule exact_rule(GlslOp op) {
  switch (op) {
    case GlslOp::Round:  // the implementation chooses which way a half goes
      return [](In x) {
        return undefined_if(std::fabs(x.f(0) - std::trunc(x.f(0))) == 0.5,
                            x.number(std::round(x.f(0))));
      };
    case GlslOp::RoundEven: return [](In x) { return x.number(std::nearbyint(x.f(0))); };
    case GlslOp::Trunc: return [](In x) { return x.number(std::trunc(x.f(0))); };
    case GlslOp::Floor: return [](In x) { return x.number(std::floor(x.f(0))); };
    case GlslOp::Ceil: return [](In x) { return x.number(std::ceil(x.f(0))); };
    case GlslOp::Fract:
      return [](In x) { return (x.real(0) - x.real(0).with(std::floor(x.f(0)))).cell(); };
    case GlslOp::FAbs: return [](In x) { return x.number(std::fabs(x.f(0))); };
    case GlslOp::FSign:
      return [](In x) {
        return undefined_if(std::isnan(x.f(0)), x.number((x.f(0) > 0) - (x.f(0) < 0)));
      };
    case GlslOp::FMin:
      return [](In x) { return undefined_if(unordered(x), x.number(least(x.f(0), x.f(1)))); };
    case GlslOp::FMax:
      return [](In x) { return undefined_if(unordered(x), x.number(greatest(x.f(0), x.f(1)))); };
    case GlslOp::NMin: return [](In x) { return x.number(least_number(x.f(0), x.f(1))); };
    case GlslOp::NMax: return [](In x) { return x.number(greatest_number(x.f(0), x.f(1))); };
    case GlslOp::FClamp:
      return [](In x) {
        const Cell clamped = x.number(least(greatest(x.f(0), x.f(1)), x.f(2)), x.f(1) > x.f(2));
        return undefined_if(unordered(x) || std::isnan(x.f(2)), clamped);
      };
    case GlslOp::NClamp:
      return [](In x) {
        return x.number(least_number(greatest_number(x.f(0), x.f(1)), x.f(2)), x.f(1) > x.f(2));
      };
    case GlslOp::Step: return [](In x) { return x.number(x.f(1) < x.f(0) ? 0 : 1); };
    case GlslOp::Fma: return fused_multiply_add;
    case GlslOp::Ldexp: return load_exponent;
    case GlslOp::SAbs: return [](In x) { return x.integer(x.s(0) < 0 ? 0 - x.u(0) : x.u(0)); };
    case GlslOp::SSign: return [](In x) { return x.signed_integer((x.s(0) > 0) - (x.s(0) < 0)); };
    case GlslOp::UMin: return [](In x) { return x.integer(std::min(x.u(0), x.u(1))); };
    case GlslOp::UMax: return [](In x) { return x.integer(std::max(x.u(0), x.u(1))); };
    case GlslOp::SMin: return [](In x) { return x.signed_integer(std::min(x.s(0), x.s(1))); };
    case GlslOp::SMax: return [](In x) { return x.signed_integer(std::max(x.s(0), x.s(1))); };
    case GlslOp::UClamp:
      return [](In x) {
        return x.u(1) > x.u(2) ? x.poison() : x.integer(std::clamp(x.u(0), x.u(1), x.u(2)));
      };
    case GlslOp::SClamp:
      return [](In x) {
        return x.s(1) > x.s(2) ? x.poison() : x.signed_integer(std::clamp(x.s(0), x.s(1), x.s(2)));
      };
    case GlslOp::FindILsb:
      return [](In x) { return x.signed_integer(x.u(0) ? std::countr_zero(x.u(0)) : -1); };
    case GlslOp::FindUMsb: return [](In x) { return highest_bit(x, x.u(0)); };
    case GlslOp::FindSMsb:
      return [](In x) { return highest_bit(x, uint64_t(x.s(0) < 0 ? ~x.s(0) : x.s(0))); };
    default: return nullptr;
  }
}

Rule approximate_rule(GlslOp op) {
  constexpr double kDegree = std::numbers::pi / 180;
  switch (op) {
    case GlslOp::Radians: return [](In x) { return x.number(x.f(0) * kDegree); };
    case GlslOp::Degrees: return [](In x) { return x.number(x.f(0) / kDegree); };
    case GlslOp::Sin: return [](In x) { return x.number(std::sin(x.f(0))); };
    case GlslOp::Cos: return [](In x) { return x.number(std::cos(x.f(0))); };
    case GlslOp::Tan: return [](In x) { return x.number(std::tan(x.f(0))); };
    case GlslOp::Asin: return [](In x) { return x.number(std::asin(x.f(0)), fabs(x.f(0)) > 1); };
    case GlslOp::Acos: return [](In x) { return x.number(std::acos(x.f(0)), fabs(x.f(0)) > 1); };
    case GlslOp::Atan: return [](In x) { return x.number(std::atan(x.f(0))); };
    case GlslOp::Sinh: return [](In x) { return x.number(std::sinh(x.f(0))); };
    case GlslOp::Cosh: return [](In x) { return x.number(std::cosh(x.f(0))); };
    case GlslOp::Tanh: return [](In x) { return x.number(std::tanh(x.f(0))); };
    case GlslOp::Asinh: return [](In x) { return x.number(std::asinh(x.f(0))); };
    case GlslOp::Acosh: return [](In x) { return x.number(std::acosh(x.f(0)), x.f(0) < 1); };
    case GlslOp::Atanh: return [](In x) { return x.number(std::atanh(x.f(0)), fabs(x.f(0)) >= 1); };
    case GlslOp::Atan2:
      return [](In x) { return x.number(std::atan2(x.f(0), x.f(1)), x.f(0) == 0 && x.f(1) == 0); };
    case GlslOp::Pow:
      return [](In x) {
        return x.power(std::pow(x.f(0), x.f(1)), x.f(0) < 0 || (x.f(0) == 0 && x.f(1) <= 0));
      };
    case GlslOp::Exp: return [](In x) { return x.number(std::exp(x.f(0))); };
    case GlslOp::Exp2: return [](In x) { return x.number(std::exp2(x.f(0))); };
    case GlslOp::Log: return [](In x) { return x.number(std::log(x.f(0)), x.f(0) <= 0); };
    case GlslOp::Log2: return [](In x) { return x.number(std::log2(x.f(0)), x.f(0) <= 0); };
    case GlslOp::Sqrt: return [](In x) { return x.power(std::sqrt(x.f(0)), x.f(0) < 0); };
    case GlslOp::InverseSqrt:
      return [](In x) { return x.power(1 / std::sqrt(x.f(0)), x.f(0) <= 0); };
    case GlslOp::FMix:
      return [](In x) {
        const Real a = x.real(2);
        return (x.real(0) * (a.with(1) - a) + x.real(1) * a).cell();
      };
    case GlslOp::SmoothStep: return smooth_step;
    default: return nullptr;
  }
}

// Geometry.

Real root(Real x) { return x.raised(std::sqrt(x.value)); }
Real dot_of(Execution& e, size_t a, size_t b) { return dot(e, e.arg(a), e.arg(b), e.arg(a).size); }

template <class Component>
void set_each(Execution& e, Component component) {
  for (uint32_t i = 0; i < e.size(); ++i) e.set(i, component(i).cell());
}

void length(Execution& e) { e.set(0, root(dot_of(e, 0, 0)).cell()); }

void distance(Execution& e) {
  Real sum = e.real(e.format(), known(0));
  for (uint32_t i = 0; i < e.arg(0).size; ++i) {
    const Real gap = e.real(e.arg(0), i) - e.real(e.arg(1), i);
    sum = sum + gap * gap;
  }
  e.set(0, root(sum).cell());
}

void normalize(Execution& e) {
  const Real norm = root(dot_of(e, 0, 0));
  set_each(e, [&](uint32_t i) { return e.real(e.arg(0), i) / norm; });
}

void cross(Execution& e) {
  const View a = e.arg(0), b = e.arg(1);
  set_each(e, [&](uint32_t i) {
    const uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
    return e.real(a, j) * e.real(b, k) - e.real(b, j) * e.real(a, k);
  });
}

void face_forward(Execution& e) {
  const Real facing = dot_of(e, 2, 1);
  set_each(
      e, [&](uint32_t i) { return e.real(e.arg(0), i) * facing.with(facing.value < 0 ? 1 : -1); });
}

void reflect(Execution& e) {
  const Real cosine = dot_of(e, 1, 0);
  set_each(e, [&](uint32_t i) {
    return e.real(e.arg(0), i) - cosine.with(2) * cosine * e.real(e.arg(1), i);
  });
}

void refract(Execution& e) {
  const Real cosine = dot_of(e, 1, 0), one = cosine.with(1);
  const Real eta = one * e.real(e.arg(2), 0);
  const Real k = one - eta * eta * (one - cosine * cosine);
  set_each(e, [&](uint32_t i) {
    if (k.value < 0) return k.with(0);
    return eta * e.real(e.arg(0), i) - (eta * cosine + root(k)) * e.real(e.arg(1), i);
  });
}

// Matrices.

/// The determinant of the columns and rows in two masks. Recursion ends after four columns.
Real minor_of(Execution& e, unsigned columns, unsigned rows) {
  const View matrix = e.arg(0);
  if (!columns) return e.real(matrix.format, known(0)).with(1);
  const uint64_t first = uint64_t(std::countr_zero(columns)) * matrix.type->length;
  Real sum = -e.real(matrix.format, known(0));
  bool subtracts = false;
  for (unsigned row = 0; rows >> row; ++row) {
    if (!(rows >> row & 1)) continue;
    const Real term =
        e.real(matrix, first + row) * minor_of(e, columns & (columns - 1), rows ^ 1u << row);
    sum = subtracts ? sum - term : sum + term;
    subtracts = !subtracts;
  }
  return sum;
}

void determinant_or_inverse(Execution& e) {
  const uint32_t order = std::clamp(e.arg(0).type->length, 1u, 4u);
  const unsigned all = (1u << order) - 1;
  const Real determinant = minor_of(e, all, all);
  e.charge(uint64_t{order} * e.size());
  if (op_of(e.step) == GlslOp::Determinant) return e.set(0, determinant.cell());
  set_each(e, [&](uint32_t i) {
    const uint32_t column = i / order % order, row = i % order;
    const Real cofactor = minor_of(e, all ^ 1u << row, all ^ 1u << column);
    return (((column + row) % 2 ? -cofactor : cofactor) / determinant)
        .poison_if(determinant.value == 0);
  });
}

// Two results: the second goes in a struct, or through a pointer.

void split(Execution& e) {
  const GlslOp op = op_of(e.step);
  const bool is_modf = op == GlslOp::Modf || op == GlslOp::ModfStruct;
  const View x = e.arg(0), pointer = e.arg(1);
  const bool in_struct = e.type().kind == Type::Kind::Struct && e.type().length == 2;
  const Type& second_type =
      e.program.types[in_struct ? e.program.member(e.type(), 1).type : pointer.type->element];
  std::vector<Cell> second(x.size);
  for (uint32_t i = 0; i < x.size; ++i) {
    Real value = e.real(x, i);
    if (is_modf) {
      double whole = 0;
      e.set(i, value.with(std::modf(value.value, &whole)).cell());
      second[i] = value.with(whole).cell();
    } else {
      int exponent = 0;
      value = value.poison_if(!std::isfinite(value.value));
      e.set(i, value.with(std::frexp(value.value, &exponent)).cell());
      second[i] = {static_cast<uint64_t>(exponent) & mask_of(second_type.format), value.flags};
    }
    if (in_struct) e.set(x.size + i, second[i]);
  }
  if (!in_struct) e.machine().store(e, pointer, second_type, {second.data(), x.size});
}

// Packing.

struct Packing {
  GlslOp pack, unpack;
  enum { Snorm, Unorm, Half, Raw } kind;
  uint32_t count, bits;

  double scale() const { return static_cast<double>(low_bits(bits - (kind == Snorm))); }
  double lowest() const { return kind == Snorm ? -1 : 0; }
};

constexpr std::array<Packing, 6> kPackings = {{
    {GlslOp::PackSnorm4x8, GlslOp::UnpackSnorm4x8, Packing::Snorm, 4, 8},
    {GlslOp::PackUnorm4x8, GlslOp::UnpackUnorm4x8, Packing::Unorm, 4, 8},
    {GlslOp::PackSnorm2x16, GlslOp::UnpackSnorm2x16, Packing::Snorm, 2, 16},
    {GlslOp::PackUnorm2x16, GlslOp::UnpackUnorm2x16, Packing::Unorm, 2, 16},
    {GlslOp::PackHalf2x16, GlslOp::UnpackHalf2x16, Packing::Half, 2, 16},
    {GlslOp::PackDouble2x32, GlslOp::UnpackDouble2x32, Packing::Raw, 2, 32},
}};

Cell pack_field(Execution& e, const Packing& packing, uint32_t i) {
  if (packing.kind == Packing::Raw) return e.arg(0)[i];
  const Real x = e.real(e.arg(0), i);
  if (std::isnan(x.value)) return undefined_if(true, {0, x.flags});
  if (packing.kind == Packing::Half) return {encode_float(Format::F16, x.value), x.flags};
  const Real scaled = x.with(std::clamp(x.value, packing.lowest(), 1.0) * packing.scale());
  return {static_cast<uint64_t>(std::llrint(scaled.value)), x.flags};
}

Cell unpack_field(Execution& e, const Packing& packing, uint32_t i) {
  const Cell whole = reinterpreted(Format::U64, e.arg(0)[0].bits, e.arg(0)[0].flags);
  const uint64_t field = whole.bits >> i * packing.bits & low_bits(packing.bits);
  if (packing.kind == Packing::Raw) return {field, whole.flags};
  const Real result = e.real(e.format(), whole);
  if (packing.kind == Packing::Half) {
    Real half = e.real(Format::F16, known(field));
    half.mode.flushes |= result.mode.flushes;
    return result.with(half.with(half.value).value).cell();
  }
  const double number =
      packing.kind == Packing::Snorm ? double(sign_extend(field, packing.bits)) : double(field);
  return result.with(std::max(number / packing.scale(), packing.lowest())).cell();
}

void pack_or_unpack(Execution& e) {
  for (const Packing& packing : kPackings) {
    Cell packed = known(0);
    for (uint32_t i = 0; i < packing.count; ++i) {
      if (op_of(e.step) == packing.unpack) e.set(i, unpack_field(e, packing, i));
      if (op_of(e.step) != packing.pack) continue;
      const Cell field = pack_field(e, packing, i);
      packed.bits |= (field.bits & low_bits(packing.bits)) << i * packing.bits;
      packed.flags |= field.flags;
      e.set(0, reinterpreted(e.format(), packed.bits, packed.flags));
    }
  }
}

/// The input's value, moved a little by a function of where it is taken.
void interpolate(Execution& e) {
  Signature where(uint64_t(op_of(e.step)));
  for (uint32_t i = 0; i < e.arg(1).size; ++i) where.add({e.arg(1).format, e.arg(1)[i]});
  const Real shift = e.real(e.format(), where.value(e.format(), 0));
  e.machine().load(e, e.arg(0), e.type(), [&](uint32_t i, Cell cell) {
    e.set(i, (e.real(e.format(), cell) + shift / shift.with(16)).cell());
  });
}

}  // namespace

Rule rule_of(GlslOp op) {
  const Rule rule = exact_rule(op);
  return rule ? rule : approximate_rule(op);
}

bool bind_glsl(Step& step) {
  if (step.op != Op::ExtInst || step.inst->ext_set != grammar::ExtSet::Glsl) return false;
  const GlslOp op = op_of(step);
  if (op >= GlslOp::PackSnorm4x8 && op <= GlslOp::UnpackDouble2x32) {
    return bind(step, pack_or_unpack);
  }
  switch (op) {
    case GlslOp::Length: return bind(step, length);
    case GlslOp::Distance: return bind(step, distance);
    case GlslOp::Normalize: return bind(step, normalize);
    case GlslOp::Cross: return bind(step, cross);
    case GlslOp::FaceForward: return bind(step, face_forward);
    case GlslOp::Reflect: return bind(step, reflect);
    case GlslOp::Refract: return bind(step, refract);
    case GlslOp::Determinant:
    case GlslOp::MatrixInverse: return bind(step, determinant_or_inverse);
    case GlslOp::Modf:
    case GlslOp::ModfStruct:
    case GlslOp::Frexp:
    case GlslOp::FrexpStruct: return bind(step, split);
    case GlslOp::InterpolateAtCentroid:
    case GlslOp::InterpolateAtSample:
    case GlslOp::InterpolateAtOffset: return bind(step, interpolate);
    default: return bind(step, rule_of(op));
  }
}

}  // namespace spry::interp
