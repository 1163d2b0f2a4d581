// Rules for booleans, comparisons and selects.
#include "fold/comparison.hpp"
#include "fold/rules.hpp"

namespace spry::ir {
namespace {

bool are_opposite(const Inst* a, const Inst* b) {
  return (a->op == Op::LogicalNot && a->arg(0) == b) || (b->op == Op::LogicalNot && b->arg(0) == a);
}

Inst* and_or(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  Inst* b = inst->arg(1);
  const uint64_t decisive = inst->op == Op::LogicalOr;
  if (a == b || splat_bits(b) == !decisive) return a;
  if (splat_bits(b) == decisive || are_opposite(a, b)) return e.splat(decisive);
  return nullptr;
}

Inst* logical_equality(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  Inst* b = inst->arg(1);
  const bool equal = inst->op == Op::LogicalEqual;
  if (a == b) return e.splat(equal);
  if (are_opposite(a, b)) return e.splat(!equal);
  if (const std::optional<uint64_t> bit = splat_bits(b))
    return *bit == equal ? a : e.become(Op::LogicalNot, {a});
  // !x == y is x != y
  const Op opposite = equal ? Op::LogicalNotEqual : Op::LogicalEqual;
  if (a->op == Op::LogicalNot) return e.become(opposite, {a->arg(0), b});
  return b->op == Op::LogicalNot ? e.become(opposite, {a, b->arg(0)}) : nullptr;
}

Inst* compare_integers(Emitter& e, Inst* inst) {
  const Comparison test = *Comparison::of(inst);
  std::optional<bool> holds;
  if (test.left == test.right) {
    holds = test.given(Comparison::kEqual);
  } else if (test.right->is(kConstant)) {
    // (x & 7) < 8
    const uint64_t largest = largest_value(test.left);
    if (!test.is_signed || largest < test.bias())
      holds = test.given(Range{test.bias(), largest ^ test.bias()});
  }
  return holds ? e.splat(*holds) : fold_choice(e, inst);
}

/// A select by a constant mask is a shuffle.
Inst* select_lanes(Emitter& e, Inst* inst) {
  Constant mask;
  if (!read_constant(inst->arg(0), mask) || !is_vector(inst->type)) return nullptr;
  uint32_t lanes[kMaxLanes];
  for (uint32_t i = 0; i < mask.lanes; ++i) lanes[i] = mask.bits[i] ? i : mask.lanes + i;
  return e.become(Op::VectorShuffle, {inst->arg(1), inst->arg(2)}, Literals(lanes, mask.lanes));
}

Inst* select(Emitter& e, Inst* inst) {
  Inst* c = inst->arg(0);
  Inst* x = inst->arg(1);
  Inst* y = inst->arg(2);
  if (const std::optional<uint64_t> bit = splat_bits(c)) return *bit ? x : y;
  if (x == y || y->has(kDontCare)) return x;
  if (x->has(kDontCare)) return y;
  if (c->op == Op::LogicalNot) return e.become(Op::Select, {c->arg(0), y, x});
  // c ? (c ? x : z) : y is c ? x : y
  if (e.is(x, Op::Select) && x->arg(0) == c) return e.become(Op::Select, {c, x->arg(1), y});
  if (e.is(y, Op::Select) && y->arg(0) == c) return e.become(Op::Select, {c, x, y->arg(2)});
  if (Inst* scalar = e.module.at_least(4) ? splatted_scalar(c) : nullptr)
    return e.become(Op::Select, {scalar, x, y});
  // c ? x : false is not c && x. The select stops a poison in x, such as a guarded shift gives.
  if (c->type == inst->type) {
    if (splat_bits(x) == 0 && splat_bits(y) == 1) return e.become(Op::LogicalNot, {c});
    if ((x == c || splat_bits(x) == 1) && (y == c || splat_bits(y) == 0)) return c;
  }
  return select_lanes(e, inst);
}

}  // namespace

/// (c ? 1 : 0) + 2 = c ? 3 : 2, and so (c ? 1 : 0) != 0 is c
Inst* fold_choice(Emitter& e, Inst* inst, size_t side) {
  Inst* choice = inst->arg(side);
  if (inst->arg_count > 2 || inst->has(kNoContraction)) return nullptr;
  Inst* condition = choice->arg(0);
  const bool can_select =
      is_vector(condition->type)
          ? inst->is(kLanewise) && lanes_of(condition->type) == lanes_of(inst->type)
          : is_scalar(inst->type) || (is_vector(inst->type) && e.module.at_least(4));
  if (!can_select || !choice->arg(1)->is(kConstant) || !choice->arg(2)->is(kConstant))
    return nullptr;
  const auto with = [&](Inst* chosen) {
    Inst* args[] = {inst->arg(0), inst->arg(1)};
    args[side] = chosen;
    return e.fold(inst->op, inst->type, Insts(args, inst->arg_count));
  };
  return e.become(Op::Select, {condition, with(choice->arg(1)), with(choice->arg(2))});
}

Inst* combine_logic(Emitter& e, Inst* inst) {
  switch (inst->op) {
    case Op::LogicalNot: return inst->arg(0)->op == Op::LogicalNot ? inst->arg(0)->arg(0) : nullptr;
    case Op::LogicalAnd:
    case Op::LogicalOr: return and_or(e, inst);
    case Op::LogicalEqual:
    case Op::LogicalNotEqual: return logical_equality(e, inst);
    case Op::Select: return select(e, inst);
    case Op::Any:
    case Op::All: return splatted_scalar(inst->arg(0));
    default:
      if (inst->op >= Op::FOrdEqual) return fold_choice(e, inst);
      return inst->op >= Op::IEqual ? compare_integers(e, inst) : nullptr;
  }
}

}  // namespace spry::ir
