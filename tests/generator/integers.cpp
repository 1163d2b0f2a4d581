// Producers of integers and booleans.
#include "generator/context.hpp"

namespace spry::generator {

/// Often equal, and often one is a constant: that is where the algebraic rules are.
List Context::operand_pair(TypeRef type, int depth) {
  const Id first = expression(either_sign(type), depth);
  if (random_.chance(8)) return {first, first};
  TypeRef other = either_sign(type);
  const Id second = random_.chance(30) ? any_constant(other) : expression(other, depth);
  return random_.chance(30) ? List{second, first} : List{first, second};
}

Id Context::masked(TypeRef type, uint64_t mask, int depth) {
  return emit(Op::BitwiseAnd, type, {expression(type, depth), module_.constant(type, mask)});
}

Id Context::integer_operation(TypeRef type, int depth) {
  const Op op = random_.pick({Op::IAdd, Op::IAdd, Op::IAdd, Op::ISub, Op::ISub, Op::IMul, Op::IMul,
                              Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseXor,
                              Op::SNegate, Op::Not});
  if (op == Op::SNegate || op == Op::Not) {
    return emit(op, type, {expression(either_sign(type), depth)});
  }
  return emit(op, type, operand_pair(type, depth));
}

Id Context::shift(TypeRef type, int depth) {
  const Op op =
      random_.pick({Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic});
  TypeRef amount = random_.chance(70) ? type : with_lanes_of(type, any_scalar(Type::Int));
  const uint32_t most = type->width - 1;
  return emit(
      op, type,
      {expression(either_sign(type), depth),
       random_.chance(70) ? constant_between(amount, 0, most) : masked(amount, most, depth)});
}

Id Context::division(TypeRef type, int depth) {
  const Op op = type->is_signed || random_.chance(30) ? random_.pick({Op::SDiv, Op::SRem, Op::SMod})
                                                      : random_.pick({Op::UDiv, Op::UMod});
  // Vulkan leaves signed remainders of negative numbers undefined.
  const bool positive = options_.portable && (op == Op::SRem || op == Op::SMod);
  const uint64_t allowed = type->mask() >> (positive ? 1 : 0);
  const Id dividend = positive ? masked(type, allowed, depth) : expression(type, depth);
  if (random_.chance(40)) return emit(op, type, {dividend, constant_between(type, 1, 9)});
  // Even and with a bit set, so neither 0 nor -1.
  if (random_.chance(40)) {
    const uint64_t divisor = any_bits(type->scalar()) & (allowed - 1);
    return emit(op, type, {dividend, module_.constant(type, divisor ? divisor : 2)});
  }
  const Id even = masked(type, allowed - 1, depth);
  return emit(op, type, {dividend, emit(Op::BitwiseOr, type, {even, module_.constant(type, 2)})});
}

Id Context::bit_operation(TypeRef type, int depth) {
  if (type->width != 32) return 0;  // as Vulkan demands
  const auto op = Op{random_.between(word(Op::BitFieldInsert), word(Op::BitCount))};
  List operands = {expression(type, depth)};
  if (op == Op::BitFieldInsert) operands.push_back(expression(type, depth));
  if (op == Op::BitReverse || op == Op::BitCount) return emit(op, type, operands);
  if (random_.chance(30)) {
    operands.insert(operands.end(), {masked(uint_, 15, 0), masked(uint_, 15, 0)});
  } else {
    const uint32_t offset = random_.chance(30) ? 0 : random_.below(32);
    operands.insert(operands.end(),
                    {module_.number(offset), constant_between(uint_, 0, 32 - offset)});
  }
  return emit(op, type, operands);
}

/// The instructions that give a struct of two integers, which is not a vector.
Id Context::wide_operation(TypeRef type, int depth) {
  if (options_.portable && type->width != 32) return 0;
  const Op op = type->is_signed ? Op::SMulExtended
                                : Op{random_.between(word(Op::IAddCarry), word(Op::SMulExtended))};
  TypeRef result = module_.structure({type, type});
  const Id pair = emit(op, result, {expression(type, depth), expression(type, depth)});
  if (random_.chance(50)) return part_of(pair, random_.below(2));
  if (type->kind == Type::Int) {
    TypeRef vector = module_.vector(type, 2);
    const Id both = emit(Op::CompositeConstruct, vector, {part_of(pair, 1), part_of(pair, 0)});
    function_->state.values.push_back(both);
    observe(both);
  }
  return emit(Op::ISub, type, {part_of(pair, 0), part_of(pair, 1)});
}

Id Context::integer_function(TypeRef type, int depth) {
  if (random_.chance(30)) {
    const GlslOp op = type->width == 32 && random_.chance(50)
                          ? GlslOp{random_.between(word(GlslOp::FindILsb), word(GlslOp::FindUMsb))}
                          : random_.pick({GlslOp::SAbs, GlslOp::SSign});
    return glsl(op, type, {expression(type, depth)});
  }
  if (random_.chance(25)) {
    const GlslOp op = random_.pick({GlslOp::UClamp, GlslOp::SClamp});
    return glsl(
        op, type,
        {expression(type, depth), constant_between(type, 0, 9), constant_between(type, 9, 127)});
  }
  const GlslOp op = random_.pick({GlslOp::UMin, GlslOp::SMin, GlslOp::UMax, GlslOp::SMax});
  return glsl(op, type, {expression(type, depth), expression(type, depth)});
}

Id Context::integer_conversion(TypeRef type, int depth) {
  if (sometimes(Feature::Floats, 40)) {
    const Id real = expression(with_lanes_of(type, any_scalar(Type::Float)), depth);
    if (type->is_signed || random_.chance(30))
      return emit(Op::ConvertFToS, type, {clamped(real, -128, 127)});
    return emit(Op::ConvertFToU, type, {clamped(real, 0, 255)});
  }
  TypeRef from = with_lanes_of(type, any_scalar(Type::Int));
  if (from->width == type->width) return 0;
  const Op op = type->is_signed || random_.chance(40) ? Op::SConvert : Op::UConvert;
  return emit(op, type, {expression(from, depth)});
}

Id Context::bitcast(TypeRef type, int depth) {
  TypeRef scalar =
      either_sign(any_scalar(sometimes(Feature::Floats, 40) ? Type::Float : Type::Int));
  const uint32_t bits = type->width * type->lanes();
  const uint32_t lanes = bits / scalar->width;
  if (bits % scalar->width || lanes > 4) return 0;
  if (std::max(lanes, type->lanes()) % std::min(lanes, type->lanes())) return 0;
  if (options_.portable && (type->holds(Type::Float) || scalar->holds(Type::Float))) return 0;
  TypeRef from = module_.vector(scalar, lanes);
  if (from == type) return 0;
  const Id value = random_.chance(30) && type->holds(Type::Int) && !options_.portable
                       ? emit(Op::Bitcast, from, {expression(type, depth)})
                       : without_nan(expression(from, depth));
  return emit(Op::Bitcast, type, {value});
}

Id Context::comparison(TypeRef type, int depth) {
  const auto op = Op{random_.between(word(Op::IEqual), word(Op::SLessThanEqual))};
  return emit(op, type, operand_pair(with_lanes_of(type, any_scalar(Type::Int)), depth));
}

Id Context::logical_operation(TypeRef type, int depth) {
  if (type == bool_ && sometimes(Feature::Vectors, 20)) {
    const Op op = random_.pick({Op::Any, Op::All});
    return emit(op, type, {expression(module_.vector(bool_, random_.between(2, 4)), depth)});
  }
  if (random_.chance(35)) return emit(Op::LogicalNot, type, {expression(type, depth)});
  const auto op = Op{random_.between(word(Op::LogicalEqual), word(Op::LogicalAnd))};
  return emit(op, type, operand_pair(type, depth));
}

}  // namespace spry::generator
