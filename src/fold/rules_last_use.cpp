// Rules that pay only if they leave an operand unused. They run when use counts are known.
#include "fold/rules.hpp"

namespace spry::ir {
namespace {

constexpr std::pair<Op, Op> kOpposites[] = {
    {Op::IEqual, Op::INotEqual},
    {Op::LogicalEqual, Op::LogicalNotEqual},
    {Op::ULessThan, Op::UGreaterThanEqual},
    {Op::UGreaterThan, Op::ULessThanEqual},
    {Op::SLessThan, Op::SGreaterThanEqual},
    {Op::SGreaterThan, Op::SLessThanEqual},
    {Op::FOrdEqual, Op::FUnordNotEqual},
    {Op::FOrdNotEqual, Op::FUnordEqual},
    {Op::FOrdLessThan, Op::FUnordGreaterThanEqual},
    {Op::FOrdGreaterThan, Op::FUnordLessThanEqual},
    {Op::FOrdLessThanEqual, Op::FUnordGreaterThan},
    {Op::FOrdGreaterThanEqual, Op::FUnordLessThan},
};

bool frees(const Emitter& e, const Inst* inner, Op op) {
  return e.is(inner, op) && e.is_last_use(inner);
}

/// De Morgan: !x && !y = !(x || y)
Inst* de_morgan(Emitter& e, Inst* inst, Op negation, Op dual) {
  Inst* a = inst->arg(0);
  Inst* b = inst->arg(1);
  if (!frees(e, a, negation) || !frees(e, b, negation)) return nullptr;
  return e.become(negation, {e.emit(dual, inst->type, {a->arg(0), b->arg(0)})});
}

/// !(x < y) = x >= y. Beside x < y, a second comparison costs a GPU more than a negation does.
Inst* opposite_comparison(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  for (const auto& [one, other] : kOpposites) {
    if (frees(e, a, one)) return e.become(other, Insts(a->args()));
    if (frees(e, a, other)) return e.become(one, Insts(a->args()));
  }
  return nullptr;
}

/// De Morgan: !(!x && y) = x || !y
Inst* negated_junction(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  if (!frees(e, a, Op::LogicalAnd) && !frees(e, a, Op::LogicalOr)) return nullptr;
  for (size_t i = 0; i < 2; ++i) {
    if (!frees(e, a->arg(i), Op::LogicalNot)) continue;
    return e.become(a->op == Op::LogicalAnd ? Op::LogicalOr : Op::LogicalAnd,
                    {a->arg(i)->arg(0), e.emit(Op::LogicalNot, inst->type, {a->arg(1 - i)})});
  }
  return nullptr;
}

/// x * y + x * z = x * (y + z)
Inst* factor(Emitter& e, Inst* inst, Op multiply) {
  Inst* a = inst->arg(0);
  Inst* b = inst->arg(1);
  if (!frees(e, a, multiply) || !frees(e, b, multiply)) return nullptr;
  // With few bits the sum may overflow where the products do not, as in an average.
  const bool is_narrow = width_of(inst->type) < 32 || inst->has(kRelaxedPrecision);
  if (multiply != Op::IMul && (is_narrow || !e.may(kReassociate | kFinite | kNoSignedZeros)))
    return nullptr;
  for (size_t i = 0; i < 2; ++i) {
    for (size_t j = 0; j < 2; ++j) {
      if (a->arg(i) != b->arg(j)) continue;
      Inst* operands[2];
      operands[i] = a->arg(i);
      operands[1 - i] = e.emit(inst->op, a->arg(1 - i)->type, {a->arg(1 - i), b->arg(1 - j)});
      return e.become(multiply, Insts(operands));
    }
  }
  return nullptr;
}

/// (m * n) * v = m * (n * v), and v * (m * n) = (v * m) * n, with a fraction of the products
Inst* apply_in_turn(Emitter& e, Inst* inst) {
  const bool from_right = inst->op == Op::MatrixTimesVector;
  const Inst* product = inst->arg(!from_right);
  Inst* vector = inst->arg(from_right);
  // The middle vector may overflow where the product does not.
  const bool is_narrow = width_of(inst->type) < 32 || inst->has(kRelaxedPrecision);
  if (!frees(e, product, Op::MatrixTimesMatrix) || is_narrow ||
      !e.may(kReassociate | kFinite | kNoSignedZeros))
    return nullptr;
  Inst* m = product->arg(0);
  Inst* n = product->arg(1);
  Inst* middle = n->type->arg(0);
  return from_right ? e.become(inst->op, {m, e.emit(inst->op, middle, {n, vector})})
                    : e.become(inst->op, {e.emit(inst->op, middle, {vector, m}), n});
}

/// bitcast(x + y) = x + y, with the cast's signedness
Inst* retype(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  if (!ignores_signedness(a->op) || !frees(e, a, a->op) || !same_integer_shape(a->type, inst->type))
    return nullptr;
  return e.become(a->op, Insts(a->args()));
}

/// (v.x, v.y, s) = (v.xy, s)
Inst* shuffle_runs(Emitter& e, Inst* inst) {
  if (!is_vector(inst->type) || inst->arg_count > 4) return nullptr;
  const auto source = [&](size_t i) {
    const Inst* arg = inst->arg(i);
    return arg->op == Op::CompositeExtract && e.is_last_use(arg) && is_vector(arg->arg(0)->type)
               ? arg->arg(0)
               : nullptr;
  };
  Inst* parts[4];
  size_t count = 0;
  for (size_t i = 0; i < inst->arg_count; ++count) {
    Inst* vector = source(i);
    uint32_t lanes[4];
    uint32_t run = 0;
    for (; vector && source(i + run) == vector; ++run) lanes[run] = inst->arg(i + run)->literal(0);
    if (run == inst->arg_count) return nullptr;
    parts[count] = run < 2
                       ? inst->arg(i)
                       : e.emit(Op::VectorShuffle, e.module.vector_type(inst->type->arg(0), run),
                                {vector, vector}, Literals(lanes, run));
    i += std::max(run, 1u);
  }
  return e.become(Op::CompositeConstruct, Insts(parts, count));
}

/// (x, x, x) + (1, 1, 1) = (x + 1, x + 1, x + 1)
Inst* splat_afterwards(Emitter& e, Inst* inst) {
  Inst* scalars[3];
  if (!is_vector(inst->type) || inst->type->has(kStorageOnly) ||
      inst->arg_count > std::size(scalars) || inst->has(kDecorated))
    return nullptr;
  for (size_t i = 0; i < inst->arg_count; ++i) {
    Inst* arg = inst->arg(i);
    if (!is_vector(arg->type)) return nullptr;
    scalars[i] = splat_bits(arg)      ? constant_member(e.module, arg, 0)
                 : e.is_last_use(arg) ? splatted_scalar(arg)
                                      : nullptr;
    if (!scalars[i]) return nullptr;
  }
  Inst* lanes[kMaxLanes];
  std::fill_n(lanes, lanes_of(inst->type),
              e.emit(inst->op, inst->type->arg(0), Insts(scalars, inst->arg_count)));
  inst->clear(kNoContraction);
  return e.become(Op::CompositeConstruct, Insts(lanes, lanes_of(inst->type)));
}

}  // namespace

Inst* combine_last_uses(Emitter& e, Inst* inst) {
  if (inst->is(kLanewise) && inst->arg(0)->op == Op::CompositeConstruct) {
    if (Inst* splat = splat_afterwards(e, inst)) return splat;
  }
  switch (inst->op) {
    case Op::LogicalAnd: return de_morgan(e, inst, Op::LogicalNot, Op::LogicalOr);
    case Op::LogicalOr: return de_morgan(e, inst, Op::LogicalNot, Op::LogicalAnd);
    case Op::BitwiseAnd: return de_morgan(e, inst, Op::Not, Op::BitwiseOr);
    case Op::BitwiseOr: return de_morgan(e, inst, Op::Not, Op::BitwiseAnd);
    case Op::LogicalNot:
      if (Inst* opposite = opposite_comparison(e, inst)) return opposite;
      return negated_junction(e, inst);
    case Op::IAdd:
    case Op::ISub: return factor(e, inst, Op::IMul);
    case Op::FAdd:
    case Op::FSub:
      return factor(e, inst,
                    inst->arg(0)->op == Op::VectorTimesScalar ? Op::VectorTimesScalar : Op::FMul);
    case Op::MatrixTimesVector:
    case Op::VectorTimesMatrix: return apply_in_turn(e, inst);
    case Op::Bitcast: return retype(e, inst);
    case Op::CompositeConstruct: return shuffle_runs(e, inst);
    default: return nullptr;
  }
}

}  // namespace spry::ir
