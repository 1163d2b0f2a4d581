// Producers of floats. In a portable module every visible float is a small whole number, so that
// neither contraction nor reassociation nor a loose precision can change it, and the sign of a zero
// is never observed.
#include "generator/context.hpp"

namespace spry::generator {
namespace {

// A sum of four products of these is exact even at 16 bits.
constexpr double kPortableLimit = 15;

struct FloatFunction {
  GlslOp op;
  uint32_t operands;
  bool portable;
  double low = 0, high = 0;  // where it is defined; equal if everywhere
  uint32_t max_width = 64;
};

constexpr FloatFunction kFunctions[] = {
    {GlslOp::FAbs, 1, true},
    {GlslOp::Floor, 1, true},
    {GlslOp::Ceil, 1, true},
    {GlslOp::Trunc, 1, true},
    {GlslOp::RoundEven, 1, true},
    {GlslOp::NMin, 2, true},
    {GlslOp::NMax, 2, true},
    {GlslOp::Fma, 3, true},
    {GlslOp::FSign, 1, true, -100, 100},
    {GlslOp::FMin, 2, true, -100, 100},
    {GlslOp::FMax, 2, true, -100, 100},
    {GlslOp::Step, 2, true, -100, 100},
    {GlslOp::Fract, 1, false, -100, 100},
    {GlslOp::FMix, 3, false, -100, 100},
    {GlslOp::Sqrt, 1, false, 0, 1000},
    {GlslOp::InverseSqrt, 1, false, 0.25, 1000},
    {GlslOp::Radians, 1, false, -400, 400, 32},
    {GlslOp::Sin, 1, false, -3, 3, 32},
    {GlslOp::Cos, 1, false, -3, 3, 32},
    {GlslOp::Acos, 1, false, -1, 1, 32},
    {GlslOp::Exp, 1, false, -8, 8, 32},
    {GlslOp::Exp2, 1, false, -8, 8, 32},
    {GlslOp::Log2, 1, false, 0.25, 1000, 32},
    {GlslOp::Pow, 2, false, 0.5, 4, 32},
};

struct Packing {
  GlslOp pack, unpack;
  uint32_t lanes;
};

constexpr Packing kPackings[] = {
    {GlslOp::PackSnorm4x8, GlslOp::UnpackSnorm4x8, 4},
    {GlslOp::PackUnorm4x8, GlslOp::UnpackUnorm4x8, 4},
    {GlslOp::PackSnorm2x16, GlslOp::UnpackSnorm2x16, 2},
    {GlslOp::PackUnorm2x16, GlslOp::UnpackUnorm2x16, 2},
    {GlslOp::PackHalf2x16, GlslOp::UnpackHalf2x16, 2},
};

}  // namespace

/// Also turns a NaN into `low`.
Id Context::clamped(Id value, double low, double high) {
  TypeRef type = type_of(value);
  return glsl(GlslOp::NClamp, type, {value, module_.real(type, low), module_.real(type, high)});
}

Id Context::kept_exact(Id value) {
  if (!options_.portable) return value;
  TypeRef type = type_of(value);
  if (type->kind != Type::Matrix) return clamped(value, -kPortableLimit, kPortableLimit);
  List columns;
  for (uint32_t i = 0; i < type->count; ++i) columns.push_back(kept_exact(part_of(value, i)));
  return emit(Op::CompositeConstruct, type, columns);
}

Id Context::without_nan(Id value) {
  TypeRef type = type_of(value);
  if (!type->holds(Type::Float)) return value;
  const Id is_nan = emit(Op::IsNan, with_lanes_of(type, bool_), {value});
  return emit(Op::Select, type, {is_nan, module_.real(type, 77), value});
}

Id Context::float_operation(TypeRef type, int depth) {
  if (random_.chance(15)) return emit(Op::FNegate, type, {expression(type, depth)});
  if (!options_.portable && sometimes(Feature::Division, 35)) {
    const Op op = random_.pick({Op::FDiv, Op::FDiv, Op::FRem, Op::FMod});
    Id dividend = expression(type, depth);
    if (op != Op::FDiv) dividend = clamped(dividend, -1000, 1000);
    return emit(
        op, type,
        {dividend, random_.chance(60)
                       ? module_.real(type, random_.pick({1.0, -1.0, 2.0, 0.25, 3.0, -10.0}))
                       : clamped(expression(type, depth), 0.125, 1000)});
  }
  const Op op = random_.pick({Op::FAdd, Op::FSub, Op::FMul});
  return kept_exact(emit(op, type, operand_pair(type, depth)));
}

Id Context::float_function(TypeRef type, int depth) {
  const FloatFunction function = random_.pick(kFunctions);
  if (type->width > function.max_width || (options_.portable && !function.portable)) return 0;
  List operands(function.operands);
  for (Id& operand : operands) {
    operand = expression(type, depth);
    if (!options_.portable && function.low != function.high) {
      operand = clamped(operand, function.low, function.high);
    }
  }
  if (function.op >= GlslOp::RoundEven && function.op <= GlslOp::Ceil && options_.portable) {
    // Gives the roundings something to do. The product is exact.
    if (function.op != GlslOp::FAbs)
      operands[0] = emit(Op::FMul, type, {operands[0], module_.real(type, 0.25)});
  }
  return kept_exact(glsl(function.op, type, operands));
}

Id Context::float_conversion(TypeRef type, int depth) {
  if (random_.chance(50)) {
    const Op op = random_.pick({Op::ConvertSToF, Op::ConvertUToF});
    TypeRef from = with_lanes_of(type, any_scalar(Type::Int));
    const bool small = options_.portable || (type->width == 16 && from->width > 8);
    return emit(
        op, type,
        {small ? masked(from, options_.portable ? 7 : 0x3fff, depth) : expression(from, depth)});
  }
  TypeRef from = with_lanes_of(type, any_scalar(Type::Float));
  if (from != type) return emit(Op::FConvert, type, {expression(from, depth)});
  return type->width == 32 ? emit(Op::QuantizeToF16, type, {expression(type, depth)}) : 0;
}

Id Context::float_comparison(TypeRef type, int depth) {
  TypeRef from = with_lanes_of(type, any_scalar(Type::Float));
  if (random_.chance(10)) {
    const Op op = random_.pick({Op::IsNan, Op::IsInf});
    return emit(op, type, {expression(from, depth)});
  }
  const auto op = Op{random_.between(word(Op::FOrdEqual), word(Op::FUnordGreaterThanEqual))};
  return emit(op, type, operand_pair(from, depth));
}

/// Modf, which writes through a pointer without being a store.
Id Context::float_parts(TypeRef type, int depth) {
  const Id value = clamped(expression(type, depth), -1000, 1000);
  const std::optional<Place> place = find_place(type, true);
  if (place && type_of(place->base)->storage != StorageClass::PhysicalStorageBuffer)
    return emit_once(Op::ExtInst, type,
                     {module_.glsl(), word(GlslOp::Modf), value, address(*place, type)});
  const Id parts = glsl(GlslOp::ModfStruct, module_.structure({type, type}), {value});
  return part_of(parts, random_.below(2));
}

Id Context::packing(TypeRef type, int depth) {
  if (options_.portable || !has(Feature::Floats)) return 0;
  const Packing packing = random_.pick(kPackings);
  TypeRef unpacked = module_.vector(module_.floating(32), packing.lanes);
  if (type == unpacked) return glsl(packing.unpack, type, {expression(uint_, depth)});
  if (type != uint_) return 0;
  return glsl(packing.pack, type, {clamped(expression(unpacked, depth), -2, 2)});
}

Id Context::linear_algebra(TypeRef type, int depth) {
  TypeRef other = module_.vector(type->scalar(), random_.between(2, 3));
  const auto product = [&](Op op, TypeRef left, TypeRef right) {
    return kept_exact(emit(op, type, {expression(left, depth), expression(right, depth)}));
  };
  if (type->kind == Type::Float) {
    if (options_.portable || random_.chance(70)) return product(Op::Dot, other, other);
    return glsl(GlslOp::Length, type, {expression(other, depth)});
  }
  if (sometimes(Feature::Matrices, 35)) {
    return product(Op::MatrixTimesVector, module_.matrix(type, other->count), other);
  }
  if (sometimes(Feature::Matrices, 35)) {
    return product(Op::VectorTimesMatrix, other, module_.matrix(other, type->count));
  }
  if (type->count == 3 && random_.chance(30)) {
    return kept_exact(
        glsl(GlslOp::Cross, type, {expression(type, depth), expression(type, depth)}));
  }
  return product(Op::VectorTimesScalar, type, type->element);
}

Id Context::matrix_operation(TypeRef type, int depth) {
  TypeRef column = type->element;
  TypeRef row = module_.vector(column->element, type->count);
  const auto product = [&](Op op, TypeRef left, TypeRef right) {
    return kept_exact(emit(op, type, {expression(left, depth), expression(right, depth)}));
  };
  switch (random_.below(4)) {
    case 0: return product(Op::MatrixTimesScalar, type, column->element);
    case 1: return product(Op::OuterProduct, column, row);
    case 2: return product(Op::MatrixTimesMatrix, type, module_.matrix(row, type->count));
    default:
      return emit(Op::Transpose, type, {expression(module_.matrix(row, column->count), depth)});
  }
}

}  // namespace spry::generator
