// Constants and specialization constants.
#include "generator/context.hpp"

namespace spry::generator {

uint64_t Context::any_bits(TypeRef scalar) {
  if (scalar->kind == Type::Float) {
    const double whole = random_.below(13) - 4.0;
    if (options_.portable || random_.chance(30)) return float_bits(scalar->width, whole);
    if (random_.chance(30)) return float_bits(scalar->width, whole + random_.below(1000) / 999.0);
  } else {
    if (random_.chance(30)) return random_.below(10) & scalar->mask();
    if (random_.chance(25)) return random_.bits() & scalar->mask();
    if (random_.chance(15)) return uint64_t{1} << random_.below(scalar->width);
  }
  const std::vector<uint64_t> edges = edge_values(scalar);
  return edges[random_.below(random_.between(1, static_cast<uint32_t>(edges.size())))];
}

Id Context::any_constant(TypeRef type) {
  if (type->spec_length || random_.chance(type->count ? 8 : 3)) {
    return module_.interned(Op::ConstantNull, type);
  }
  if (type->count == 0 || (type->kind == Type::Vector && random_.chance(35))) {
    const uint64_t bits = any_bits(type->scalar());
    const bool duplicate = type->kind == Type::Int && sometimes(Feature::OddForms, 10);
    return duplicate ? module_.global(Op::Constant, type, Builder::literal(type, bits))
                     : module_.constant(type, bits);
  }
  List parts;
  for (uint32_t i = 0; i < type->count; ++i) parts.push_back(any_constant(type->part(i)));
  return module_.interned(Op::ConstantComposite, type, parts);
}

/// An integer or a vector of them, each between the two, inclusive.
Id Context::constant_between(TypeRef type, uint32_t low, uint32_t high) {
  const auto any_value = [&] {
    return random_.chance(30) ? random_.pick({low, high}) : random_.between(low, high);
  };
  if (type->kind != Type::Vector || random_.chance(50)) return module_.constant(type, any_value());
  List lanes(type->count);
  for (Id& lane : lanes) lane = module_.constant(type->element, any_value());
  return module_.interned(Op::ConstantComposite, type, lanes);
}

Id Context::spec_scalar(TypeRef type, uint32_t low, uint32_t high) {
  const uint64_t bits = low == high ? any_bits(type) : random_.between(low, high);
  const Id id = type == bool_
                    ? module_.global(bits ? Op::SpecConstantTrue : Op::SpecConstantFalse, type)
                    : module_.global(Op::SpecConstant, type, Builder::literal(type, bits));
  module_.decorate(id, Decoration::SpecId, {static_cast<uint32_t>(spec_inputs_.size())});
  spec_inputs_.push_back({type, low, high});
  return id;
}

Id Context::spec_constant(TypeRef type, int depth) {
  for (const Id known : spec_constants_) {
    if (type_of(known) == type && random_.chance(30)) return known;
  }
  Id id = depth > 0 && random_.chance(60) ? spec_operation(type, depth - 1) : 0;
  if (!id && type->count == 0) id = spec_scalar(type);
  if (!id) {
    List parts;
    for (uint32_t i = 0; i < type->count; ++i) {
      parts.push_back(random_.chance(50) ? spec_constant(type->part(i), 0)
                                         : any_constant(type->part(i)));
    }
    id = module_.global(Op::SpecConstantComposite, type, parts);
  }
  spec_constants_.push_back(id);
  return id;
}

Id Context::spec_operation(TypeRef type, int depth) {
  const auto operand = [&](TypeRef of) {
    return random_.chance(65) ? spec_constant(of, depth) : any_constant(of);
  };
  const auto operation = [&](const List& operands) {
    return module_.global(Op::SpecConstantOp, type, operands);
  };
  if (type->kind == Type::Vector && random_.chance(30)) {
    List operands = {word(Op::VectorShuffle), operand(type), operand(type)};
    for (uint32_t i = 0; i < type->count; ++i)
      operands.push_back(random_.below(size_t{2} * type->count));
    return operation(operands);
  }
  if (type->kind == Type::Vector && random_.chance(20)) {
    return operation({word(Op::CompositeInsert), operand(type->element), operand(type),
                      random_.below(type->count)});
  }
  if (type->count == 0 && sometimes(Feature::Vectors, 15)) {
    return operation(
        {word(Op::CompositeExtract), operand(module_.vector(type, 3)), random_.below(3)});
  }
  if (type->holds(Type::Bool)) {
    const bool logical = random_.chance(30);
    TypeRef from = logical ? type : with_lanes_of(type, any_scalar(Type::Int));
    const uint32_t op = logical ? random_.between(word(Op::LogicalEqual), word(Op::LogicalAnd))
                                : random_.between(word(Op::IEqual), word(Op::SLessThanEqual));
    return operation({op, operand(from), operand(from)});
  }
  if (!type->holds(Type::Int)) return 0;
  switch (random_.below(6)) {
    case 0:
      return operation(
          {word(Op::Select), operand(with_lanes_of(type, bool_)), operand(type), operand(type)});
    case 1: return operation({word(random_.pick({Op::Not, Op::SNegate})), operand(type)});
    case 2:
      return operation({word(random_.pick({Op::ShiftLeftLogical, Op::ShiftRightLogical,
                                           Op::ShiftRightArithmetic, Op::SDiv})),
                        operand(type), constant_between(type, 1, 7)});
    default:
      return operation({word(random_.pick({Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd,
                                           Op::BitwiseOr, Op::BitwiseXor})),
                        operand(type), operand(type)});
  }
}

}  // namespace spry::generator
