// Rules for sums, products and quotients. Integers and floats share most of them: an integer rule
// always holds, and its floating-point twin needs a licence.
#include <cmath>

#include "fold/rules.hpp"

namespace spry::ir {
namespace {

struct Family {
  Op add, subtract, negate, multiply;
  bool is_float;
};
constexpr Family kIntegers = {Op::IAdd, Op::ISub, Op::SNegate, Op::IMul, false};
constexpr Family kFloats = {Op::FAdd, Op::FSub, Op::FNegate, Op::FMul, true};

/// x + offset, or offset - x. A null offset is zero.
struct Affine {
  Inst* x = nullptr;
  bool negated = false;
  Inst* offset = nullptr;
};

class Arithmetic {
 public:
  Arithmetic(Emitter& emitter, Inst* inst, const Family& family)
      : e(emitter), f(family), inst_(inst), type(inst->type), a(inst->arg(0)), b(inst->arg(1)) {}

  Inst* add() {
    if (is_neutral(b, -0.0)) return a;
    // x + -y = x - y
    if (e.is(b, f.negate)) return e.become(f.subtract, {a, b->arg(0)});
    if (e.is(a, f.negate)) return e.become(f.subtract, {b, a->arg(0)});
    // (x - y) + y = x
    if (e.is(a, f.subtract) && a->arg(1) == b && may_cancel()) return a->arg(0);
    if (e.is(b, f.subtract) && b->arg(1) == a && may_cancel()) return b->arg(0);
    return merge_offsets();
  }

  Inst* subtract() {
    if (is_neutral(b, 0.0)) return a;
    if (is_zero(a) && may(kNoSignedZeros)) return e.become(f.negate, {b});
    if (a == b && may(kFinite)) return e.splat(0);
    // x - -y = x + y
    if (e.is(b, f.negate)) return e.become(f.add, {a, b->arg(0)});
    // (x + y) - y = x
    if (e.is(a, f.add) && a->arg(1) == b && may_cancel()) return a->arg(0);
    if (e.is(a, f.add) && a->arg(0) == b && may_cancel()) return a->arg(1);
    // x - (x - y) = y
    if (e.is(b, f.subtract) && b->arg(0) == a && may_cancel()) return b->arg(1);
    return merge_offsets();
  }

  Inst* negate() {
    if (e.is(a, f.negate)) return a->arg(0);
    // -(x - y) = y - x
    if (e.is(a, f.subtract) && may(kNoSignedZeros))
      return e.become(f.subtract, {a->arg(1), a->arg(0)});
    // -(x * c) = x * -c
    if (e.is(a, f.multiply) && a->arg(1)->is(kConstant))
      return e.become(f.multiply, {a->arg(0), minus(a->arg(1))});
    return merge_offsets();
  }

  /// Also for a vector or a matrix times a scalar.
  Inst* multiply() {
    const Op op = inst_->op;
    if ((is_zero(b) || is_zero(a)) && may(kFinite | kNoSignedZeros)) return e.splat(0);
    if (is_number(b, 1) && may_skip()) return a;
    if (is_number(b, -1) && op != Op::MatrixTimesScalar && may_skip())
      return e.become(f.negate, {a});
    // -x * -y = x * y, and -x * c = x * -c
    if (e.is(a, f.negate) && e.is(b, f.negate)) return e.become(op, {a->arg(0), b->arg(0)});
    if (e.is(a, f.negate) && b->is(kConstant)) return e.become(op, {a->arg(0), minus(b)});
    // (x * c) * d = x * (c * d)
    if (e.is(a, op) && may(kReassociate)) {
      if (Inst* product = moderate(e.fold(f.multiply, b->type, {a->arg(1), b})))
        return e.become(op, {a->arg(0), product});
    }
    // (c / x) * d = (c * d) / x
    if (op == Op::FMul && e.is(a, Op::FDiv) && may(kReassociate)) {
      if (Inst* product = moderate(e.fold(Op::FMul, type, {a->arg(0), b})))
        return e.become(Op::FDiv, {product, a->arg(1)});
    }
    // (1, 1, 1) * s = (s, s, s)
    if (op == Op::VectorTimesScalar && is_number(a, 1) && may_skip() && is_vector(type)) {
      Inst* lanes[kMaxLanes];
      std::fill_n(lanes, lanes_of(type), b);
      return e.become(Op::CompositeConstruct, Insts(lanes, lanes_of(type)));
    }
    // v * (s, s, s) = v * s
    if (op == Op::FMul && is_vector(type)) {
      if (Inst* scalar = splatted_scalar(b)) return e.become(Op::VectorTimesScalar, {a, scalar});
      if (Inst* scalar = splatted_scalar(a)) return e.become(Op::VectorTimesScalar, {b, scalar});
    }
    return nullptr;
  }

  Inst* divide_floats() {
    if (is_number(b, 1) && may_skip()) return a;
    if (is_zero(a) && may(kFinite | kNoSignedZeros)) return e.splat(0);
    if (e.is(a, Op::FNegate) && e.is(b, Op::FNegate))
      return e.become(Op::FDiv, {a->arg(0), b->arg(0)});
    // -x / c = x / -c, and c / -x = -c / x
    if (e.is(a, Op::FNegate) && b->is(kConstant)) return e.become(Op::FDiv, {a->arg(0), minus(b)});
    if (e.is(b, Op::FNegate) && a->is(kConstant)) return e.become(Op::FDiv, {minus(a), b->arg(0)});
    // (x * c) / d = x * (c / d), and (x / c) / d = x / (c * d)
    if (!b->is(kConstant) || !may(kReassociate | kReciprocal)) return nullptr;
    if (e.is(a, Op::FMul))
      return e.become(Op::FMul, {a->arg(0), moderate(e.fold(Op::FDiv, type, {a->arg(1), b}))});
    if (e.is(a, Op::FDiv))
      return e.become(Op::FDiv, {a->arg(0), moderate(e.fold(Op::FMul, type, {a->arg(1), b}))});
    return nullptr;
  }

 private:
  bool may(unsigned licences) const { return !f.is_float || e.may(licences); }
  bool may_cancel() const { return may(kReassociate | kFinite | kNoSignedZeros); }
  /// An operation that changes no number is exact. A precise one is there to flush a denormal.
  bool may_skip() const { return !f.is_float || !inst_->has(kNoContraction); }
  /// Whether `value` is a zero that leaves a sum as it is. Of floats, only `zero` does for sure.
  bool is_neutral(const Inst* value, double zero) const {
    return is_zero(value) && (may(kNoSignedZeros) || (may_skip() && is_float(value, zero)));
  }

  bool is_number(const Inst* value, int number) const {
    if (!value->is(kConstant)) return false;
    if (f.is_float) return is_float(value, number);
    return splat_bits(value) == (uint64_t(int64_t{number}) & all_ones(width_of(value->type)));
  }
  bool is_zero(const Inst* value) const {
    return is_number(value, 0) || (f.is_float && is_float(value, -0.0));
  }
  Inst* minus(Inst* constant) { return e.fold(f.negate, constant->type, {constant}); }

  /// A merged float constant is of no use if it overflowed or lost its digits. A zero has lost
  /// them, unless it is a sum.
  Inst* moderate(Inst* constant, bool is_sum = false) const {
    Constant c;
    if (!constant || !f.is_float || !read_constant(constant, c)) return constant;
    const double least = c.type.width == 16 || inst_->has(kRelaxedPrecision) ? 0x1p-14 : 0x1p-126;
    for (unsigned i = 0; i < c.lanes; ++i) {
      const double magnitude = std::abs(float_value(c.bits[i], c.type.width));
      if (is_sum && magnitude == 0) continue;
      if (magnitude < least || magnitude > 1 / least) return nullptr;
    }
    return constant;
  }

  Affine as_affine(Inst* value) {
    Inst* x = value->arg(0);
    Inst* y = value->arg(1);
    if (value->op == f.negate) return {x, true, nullptr};
    if (value->op == f.add && y->is(kConstant)) return {x, false, y};
    if (value->op == f.subtract && x->is(kConstant)) return {y, true, x};
    Inst* offset = value->op == f.subtract && y->is(kConstant) ? minus(y) : nullptr;
    return offset ? Affine{x, false, offset} : Affine{};
  }

  /// ±(±x + c) + d = ±x + e
  Inst* merge_offsets() {
    Inst* operand = a->is(kConstant) ? b : a;
    if (!e.is(operand, f.add) && !e.is(operand, f.subtract) && !e.is(operand, f.negate))
      return nullptr;
    if (!may(kReassociate | kNoSignedZeros)) return nullptr;
    const Affine inner = as_affine(operand);
    const Affine outer = inner.x ? as_affine(inst_) : Affine{};
    if (outer.x != operand) return nullptr;
    Inst* zero = e.splat(0);
    Inst* offset = e.fold(outer.negated ? f.subtract : f.add, type,
                          {outer.offset ? outer.offset : zero, inner.offset ? inner.offset : zero});
    if (!moderate(offset, true)) return nullptr;
    return outer.negated == inner.negated ? e.become(f.add, {inner.x, offset})
                                          : e.become(f.subtract, {offset, inner.x});
  }

  Emitter& e;
  const Family& f;
  Inst* inst_;
  Inst* type;
  Inst* a;
  Inst* b;
};

Inst* divide_integers(Emitter& e, Inst* inst) {
  const bool is_quotient = inst->op == Op::UDiv || inst->op == Op::SDiv;
  const std::optional<uint64_t> divisor = splat_bits(inst->arg(1));
  if (divisor == 1) return is_quotient ? inst->arg(0) : e.splat(0);
  if (inst->arg(0) == inst->arg(1) && !inst->arg(0)->is(kConstant)) return e.splat(is_quotient);
  // (x & 7) % 8 = x & 7
  if (divisor && (inst->op == Op::UDiv || inst->op == Op::UMod) &&
      largest_value(inst->arg(0)) < *divisor)
    return is_quotient ? e.splat(0) : inst->arg(0);
  return splat_bits(inst->arg(0)) == 0 ? e.splat(0) : nullptr;
}

/// v . (0, 1, 0) = v.y
Inst* dot(Emitter& e, Inst* inst) {
  Constant weights;
  if (!read_constant(inst->arg(1), weights) || weights.type.kind != ScalarType::Float)
    return nullptr;
  if (!e.may(kFinite | kNoSignedZeros) || scalar_of(inst->arg(0)->type) != inst->type)
    return nullptr;
  std::optional<uint32_t> chosen;
  for (uint32_t i = 0; i < weights.lanes; ++i) {
    const double weight = float_value(weights.bits[i], weights.type.width);
    if (weight == 0) continue;
    if (weight != 1 || chosen) return nullptr;
    chosen = i;
  }
  return chosen ? e.become(Op::CompositeExtract, {inst->arg(0)}, {*chosen}) : e.splat(0);
}

bool is_ordered(const Inst* low, const Inst* high, Op compare) {
  Constant bounds[2];
  Constant holds;
  if (!read_constant(low, bounds[0]) || !read_constant(high, bounds[1])) return false;
  holds.type = {ScalarType::Bool, 1};
  holds.lanes = bounds[0].lanes;
  return evaluate(compare, bounds, FloatFolding::Exact, holds) && holds.is_splat_of(1);
}

struct Extremes {
  GlslOp min, max, clamp;
  Op at_most;
  unsigned licences;  // with NaNs or zeros of both signs, the order of operands matters
};
constexpr Extremes kExtremes[] = {
    {GlslOp::UMin, GlslOp::UMax, GlslOp::UClamp, Op::ULessThanEqual, 0},
    {GlslOp::SMin, GlslOp::SMax, GlslOp::SClamp, Op::SLessThanEqual, 0},
    {GlslOp::FMin, GlslOp::FMax, GlslOp::FClamp, Op::FOrdLessThanEqual, kFinite | kNoSignedZeros},
    {GlslOp::NMin, GlslOp::NMax, GlslOp::NClamp, Op::FOrdLessThanEqual, kNoSignedZeros},
};

Inst* min_or_max(Emitter& e, Inst* inst, const Extremes& family) {
  Inst* a = inst->arg(0);
  Inst* b = inst->arg(1);
  if (a == b) return a;
  if (!e.may(family.licences)) return nullptr;
  if (a->is(kConstant) && !b->is(kConstant)) return e.become(inst->op, {b, a});
  // min(min(x, c), d) = min(x, min(c, d))
  if (e.is(a, inst->op))
    return e.become(inst->op, {a->arg(0), e.fold(inst->op, inst->type, {a->arg(1), b})});
  // min(max(x, c), d) = clamp(x, c, d), if c <= d
  const bool same_types =
      a->arg(0)->type == inst->type && a->arg(1)->type == inst->type && b->type == inst->type;
  if (inst->op == glsl(family.min) && e.is(a, glsl(family.max)) && same_types &&
      is_ordered(a->arg(1), b, family.at_most)) {
    return e.become(glsl(family.clamp), {a->arg(0), a->arg(1), b});
  }
  return nullptr;
}

bool is_rounding(Op op) {
  return op >= glsl(GlslOp::Round) && op <= glsl(GlslOp::Ceil) &&
         (op <= glsl(GlslOp::Trunc) || op >= glsl(GlslOp::Floor));
}

}  // namespace

bool is_float(const Inst* value, double number) {
  Constant constant;
  return read_constant(value, constant) && constant.type.kind == ScalarType::Float &&
         constant.is_splat_of(float_bits(number, constant.type.width));
}

Inst* combine_arithmetic(Emitter& e, Inst* inst) {
  if (Inst* choice = fold_choice(e, inst)) return choice;
  Arithmetic integers(e, inst, kIntegers);
  Arithmetic floats(e, inst, kFloats);
  switch (inst->op) {
    case Op::IAdd: return integers.add();
    case Op::FAdd: return floats.add();
    case Op::ISub: return integers.subtract();
    case Op::FSub: return floats.subtract();
    case Op::SNegate: return integers.negate();
    case Op::FNegate: return floats.negate();
    case Op::IMul: return integers.multiply();
    case Op::FMul:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesScalar: return floats.multiply();
    case Op::FDiv: return floats.divide_floats();
    case Op::UDiv:
    case Op::SDiv:
    case Op::UMod:
    case Op::SRem:
    case Op::SMod: return divide_integers(e, inst);
    case Op::VectorTimesMatrix:
    case Op::MatrixTimesVector:
    case Op::MatrixTimesMatrix: return combine_matrix_product(e, inst);
    case Op::Dot: return dot(e, inst);
    default: return nullptr;
  }
}

Inst* combine_glsl(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  Inst* b = inst->arg(1);
  for (const Extremes& family : kExtremes) {
    if (inst->op == glsl(family.min) || inst->op == glsl(family.max))
      return min_or_max(e, inst, family);
  }
  // floor(ceil(x)) = ceil(x)
  if (is_rounding(inst->op)) return is_rounding(a->op) ? a : nullptr;
  switch (glsl_op(inst->op)) {
    case GlslOp::FAbs:
      if (e.is(a, Op::FNegate)) return e.become(inst->op, {a->arg(0)});
      [[fallthrough]];
    case GlslOp::SAbs: return e.is(a, inst->op) ? a : nullptr;
    case GlslOp::Normalize: return e.is(a, inst->op) && e.may(kApproximate | kFinite) ? a : nullptr;
    case GlslOp::FMix:
      if (!e.may(kApproximate | kFinite | kNoSignedZeros)) return nullptr;
      return a == b || is_float(inst->arg(2), 0) ? a : is_float(inst->arg(2), 1) ? b : nullptr;
    case GlslOp::Pow:
      if (!e.may(kApproximate)) return nullptr;
      return is_float(b, 1) ? a : is_float(b, 2) ? e.become(Op::FMul, {a, a}) : nullptr;
    default: return nullptr;
  }
}

}  // namespace spry::ir
