// Rules for bitwise operations, shifts, casts and conversions.
#include "fold/rules.hpp"

namespace spry::ir {
namespace {

/// The bits that may be set in any lane of an integer value.
uint64_t possible_bits(const Inst* value, int depth = 3) {
  const uint32_t width = width_of(value->type);
  const uint64_t all = all_ones(width);
  if (value->is(kConstant)) return splat_bits(value).value_or(all);
  // The high bits of a relaxed result are not exact.
  if (depth == 0 || value->has(kRelaxedPrecision | kDecorated)) return all;
  const auto of = [&](size_t i) { return possible_bits(value->arg(i), depth - 1); };
  const auto amount = [&] { return splat_bits(value->arg(1)).value_or(width); };
  switch (value->op) {
    case Op::BitwiseAnd: return of(0) & of(1);
    case Op::BitwiseOr:
    case Op::BitwiseXor: return of(0) | of(1);
    case Op::UConvert: return of(0) & all;
    case Op::ShiftRightLogical: return amount() < std::min(width, 64u) ? of(0) >> amount() : all;
    case Op::ShiftLeftLogical:
      return amount() < std::min(width, 64u) ? of(0) << amount() & all : all;
    default: return all;
  }
}

Inst* bitwise(Emitter& e, Inst* inst) {
  const Op op = inst->op;
  Inst* a = inst->arg(0);
  Inst* b = inst->arg(1);
  const uint64_t all = all_ones(width_of(inst->type));
  if (a == b) return op == Op::BitwiseXor ? e.splat(0) : a;
  // (x ^ y) ^ y = x, and (x & y) & y = x & y
  for (const auto& [inner, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (!e.is(inner, op) || (inner->arg(0) != other && inner->arg(1) != other)) continue;
    return op != Op::BitwiseXor ? inner : inner->arg(inner->arg(0) == other);
  }
  if (!b->is(kConstant)) return nullptr;
  // (x & c) & d = x & (c & d)
  if (e.is(a, op) && a->arg(1)->is(kConstant))
    return e.become(op, {a->arg(0), e.fold(op, inst->type, {a->arg(1), b})});

  const std::optional<uint64_t> mask = splat_bits(b);
  if (!mask) return nullptr;
  if (op == Op::BitwiseAnd) {
    const uint64_t possible = possible_bits(a);
    return (possible & *mask) == 0 ? e.splat(0) : (possible & ~*mask) == 0 ? a : nullptr;
  }
  if (*mask == 0) return a;
  if (*mask != all) return nullptr;
  return op == Op::BitwiseOr ? b : e.become(Op::Not, {a});
}

Inst* shift(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  const uint32_t width = std::min(width_of(inst->type), 64u);
  if (splat_bits(a) == 0) return a;
  const uint64_t amount = splat_bits(inst->arg(1)).value_or(width);
  if (amount >= width) return nullptr;
  if (amount == 0) return a;
  if (inst->op == Op::ShiftRightLogical && possible_bits(a) >> amount == 0) return e.splat(0);
  // (x << c) << d = x << (c + d)
  const uint64_t inner = e.is(a, inst->op) ? splat_bits(a->arg(1)).value_or(width) : width;
  if (inner >= width - amount) return nullptr;
  return e.become(inst->op, {a->arg(0), make_splat(e.module, inst->arg(1)->type, inner + amount)});
}

bool is_number(Inst* type) {
  return scalar_of(type)->op == Op::TypeInt || scalar_of(type)->op == Op::TypeFloat;
}

Inst* bitcast(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  if (a->type == inst->type) return a;
  if (!is_number(inst->type) || !is_number(a->type)) return nullptr;
  if (!e.is(a, Op::Bitcast) || !is_number(a->arg(0)->type)) return nullptr;
  // The lanes of one side must divide those of the other.
  const uint32_t from = lanes_of(a->arg(0)->type);
  const uint32_t to = lanes_of(inst->type);
  return from % to == 0 || to % from == 0 ? e.become(Op::Bitcast, {a->arg(0)}) : nullptr;
}

/// A widening loses nothing, so a conversion after it may start from its operand.
Inst* resize(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  if (!e.is(a, inst->op)) return nullptr;
  Inst* x = a->arg(0);
  if (!is_number(x->type) || !is_number(inst->type) || width_of(x->type) >= width_of(a->type))
    return nullptr;
  if (x->type->has(kStorageOnly) || inst->type->has(kStorageOnly)) return nullptr;
  if (inst->op == Op::FConvert &&
      (scalar_of(x->type)->literal_count > 1 || scalar_of(a->type)->literal_count > 1)) {
    return nullptr;
  }
  return width_of(x->type) == width_of(inst->type) ? x : e.become(inst->op, {x});
}

}  // namespace

uint64_t largest_value(const Inst* value, int depth) {
  const uint64_t all = all_ones(width_of(value->type));
  if (depth == 0 || value->has(kRelaxedPrecision | kDecorated)) return possible_bits(value, 0);
  const auto of = [&](size_t i) { return largest_value(value->arg(i), depth - 1); };
  switch (value->op) {
    case Op::UMod: return std::min(of(0), of(1) - 1);
    case Op::UDiv: return of(0) / std::max<uint64_t>(splat_bits(value->arg(1)).value_or(1), 1);
    case Op::Select: return std::max(of(1), of(2));
    case Op::IAdd: {
      const uint64_t first = of(0);
      return first >= all ? all : first + std::min(of(1), all - first);
    }
    case Op::IMul: {
      const uint64_t factor = std::max<uint64_t>(of(1), 1);
      const uint64_t first = factor >= all ? all : of(0);
      return first > all / factor ? all : first * factor;
    }
    default:
      return value->op == glsl(GlslOp::UMin) ? std::min(of(0), of(1)) : possible_bits(value, depth);
  }
}

bool same_integer_shape(Inst* a, Inst* b) {
  return scalar_of(a)->op == Op::TypeInt && scalar_of(b)->op == Op::TypeInt &&
         lanes_of(a) == lanes_of(b) && width_of(a) == width_of(b);
}

bool ignores_signedness(Op op) {
  switch (op) {
    case Op::SNegate:
    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
    case Op::SDiv:
    case Op::SRem:
    case Op::SMod:
    case Op::ConvertSToF:
    case Op::ConvertUToF: return true;
    default:
      return (op >= Op::IEqual && op <= Op::SLessThanEqual) ||
             (op >= Op::ShiftRightLogical && op <= Op::Not);
  }
}

Inst* combine_bits(Emitter& e, Inst* inst) {
  if (Inst* choice = fold_choice(e, inst)) return choice;
  Inst* a = inst->arg(0);
  switch (inst->op) {
    case Op::BitwiseAnd:
    case Op::BitwiseOr:
    case Op::BitwiseXor: return bitwise(e, inst);
    case Op::Not: return e.is(a, Op::Not) ? a->arg(0) : nullptr;
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic: return shift(e, inst);
    case Op::Bitcast: return bitcast(e, inst);
    case Op::UConvert:
    case Op::SConvert:
    case Op::FConvert: return resize(e, inst);
    default: return nullptr;
  }
}

}  // namespace spry::ir
