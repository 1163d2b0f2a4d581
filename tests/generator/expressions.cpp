// Expressions are made from the result down: a table says what can produce a type.
#include "generator/context.hpp"

namespace spry::generator {
namespace {

enum Class : uint8_t {
  kBools = 1,
  kInts = 2,
  kFloats = 4,
  kMatrix = 8,
  kAggregate = 16,
  kAny = 31
};

Class class_of(TypeRef type) {
  if (type->is_aggregate()) return kAggregate;
  if (type->kind == Type::Matrix) return kMatrix;
  return type->holds(Type::Bool) ? kBools : type->holds(Type::Int) ? kInts : kFloats;
}

bool is_between(Op op, Op first, Op last) { return op >= first && op <= last; }

bool is_subgroup_operation(Op op) {
  return is_between(op, Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap);
}

/// Whether the operation is defined, if not the same, with its two operands exchanged.
bool may_exchange_operands(Op op) {
  return op == Op::IAdd || op == Op::ISub || op == Op::IMul || op == Op::FAdd || op == Op::FSub ||
         is_between(op, Op::IEqual, Op::FUnordGreaterThanEqual) ||
         is_between(op, Op::BitwiseOr, Op::BitwiseAnd);
}

}  // namespace

Id Context::expression(TypeRef type, int depth) {
  struct Producer {
    Id (Context::*produce)(TypeRef, int);
    int classes;
    Feature feature;
    uint32_t percent;
  };
  static constexpr Producer kProducers[] = {
      {&Context::integer_operation, kInts, Feature::Always, 100},
      {&Context::shift, kInts, Feature::Bits, 40},
      {&Context::division, kInts, Feature::Division, 30},
      {&Context::bit_operation, kInts, Feature::Bits, 15},
      {&Context::wide_operation, kInts, Feature::Bits, 8},
      {&Context::integer_function, kInts, Feature::Extended, 30},
      {&Context::integer_conversion, kInts, Feature::Conversions, 30},
      {&Context::bitcast, kInts | kFloats, Feature::Conversions, 30},
      {&Context::comparison, kBools, Feature::Always, 100},
      {&Context::logical_operation, kBools, Feature::Always, 60},
      {&Context::float_comparison, kBools, Feature::Floats, 50},
      {&Context::float_operation, kFloats, Feature::Always, 100},
      {&Context::float_function, kFloats, Feature::Extended, 70},
      {&Context::float_conversion, kFloats, Feature::Conversions, 30},
      {&Context::float_parts, kFloats, Feature::Extended, 10},
      {&Context::packing, kInts | kFloats, Feature::Extended, 15},
      {&Context::linear_algebra, kFloats, Feature::Vectors, 30},
      {&Context::matrix_operation, kMatrix, Feature::Always, 70},
      {&Context::construct, kAny, Feature::Always, 40},
      {&Context::reconstruct, kAny, Feature::Always, 25},
      {&Context::extract, kAny, Feature::Always, 45},
      {&Context::insert, kAny, Feature::Always, 40},
      {&Context::shuffle, kAny, Feature::Always, 50},
      {&Context::dynamic_lane, kAny, Feature::DynamicIndices, 12},
      {&Context::copy, kAny, Feature::OddForms, 10},
      {&Context::around_undef, kAny, Feature::Undefs, 12},
      {&Context::select, kAny, Feature::Always, 15},
      {&Context::repeat, kAny, Feature::Repeats, 50},
      {&Context::load_any, kAny, Feature::Always, 25},
      {&Context::atomic, kInts, Feature::Atomics, 15},
      {&Context::subgroup_operation, kInts | kBools, Feature::Subgroups, 35},
      {&Context::conditional, kAny, Feature::Selections, 10},
      {&Context::guarded, kInts, Feature::Selections, 6},
      {&Context::guarded_shift, kInts | kBools, Feature::Bits, 10},
      {&Context::sample, kInts | kFloats, Feature::Images, 60},
      {&Context::read_image, kInts, Feature::Images, 15},
      {&Context::interpolated, kFloats, Feature::Always, 30},
      {&Context::derivative, kFloats, Feature::Derivatives, 100},
      {&Context::call, kAny, Feature::Calls, 12},
  };
  Id id = 0;
  for (int tries = depth > 0 ? 100 : 0; !id && tries > 0; --tries) {
    const Producer producer = random_.pick(kProducers);
    if ((producer.classes & class_of(type)) && sometimes(producer.feature, producer.percent)) {
      id = (this->*producer.produce)(type, has_room() && random_.chance(85) ? depth - 1 : 0);
    }
  }
  if (!id) return leaf(type);
  function_->state.values.push_back(id);
  return id;
}

Id Context::leaf(TypeRef type) {
  if (random_.chance(constant_percent_)) return any_constant(type);
  if (sometimes(Feature::SpecConstants, 12)) return spec_constant(type, 2);
  State& state = function_->state;
  List choices;
  for (const Id id : random_.chance(40) ? state.registers : state.values) {
    if (type_of(id) == type) choices.push_back(id);
  }
  if (!choices.empty() && random_.chance(75)) return random_.pick_recent(choices);
  Id id = load_any(type, 0);
  if (!id) id = from_input(type);
  state.values.push_back(id);
  return id;
}

/// A value that no optimizer can know.
Id Context::from_input(TypeRef type) {
  if (type->count) {
    List parts;
    const uint32_t unknown = random_.below(type->count);
    for (uint32_t i = 0; i < type->count; ++i) {
      const bool known = i != unknown && (type->part(i)->count || random_.chance(50));
      parts.push_back(known ? any_constant(type->part(i)) : from_input(type->part(i)));
    }
    return emit(Op::CompositeConstruct, type, parts);
  }
  const Id bits = load(address(input_, uint_));
  if (type == uint_) return bits;
  if (type == bool_) {
    const Id bit = emit(Op::BitwiseAnd, uint_, {bits, module_.number(1u << random_.below(3))});
    return emit(Op::INotEqual, bool_, {bit, module_.number(0)});
  }
  if (type->kind == Type::Int)
    return emit(type->width == 32 ? Op::Bitcast : Op::SConvert, type, {bits});
  if (!options_.portable && random_.chance(30)) {
    const Id single = emit(Op::Bitcast, module_.floating(32), {bits});
    return type->width == 32 ? single : emit(Op::FConvert, type, {single});
  }
  const Id small = emit(Op::BitFieldSExtract, uint_,
                        {bits, module_.number(0), module_.number(options_.portable ? 4 : 9)});
  return emit(Op::ConvertSToF, type, {small});
}

Id Context::condition() {
  if (sometimes(Feature::ConstantConditions, 25)) return any_constant(bool_);
  if (random_.chance(55)) return expression(bool_, random_.pick({0, 1, 1, expression_depth_}));
  // Comparisons of random values are mostly one-sided. A low bit is not.
  const Id bit = masked(uint_, random_.pick({1u, 1u, 2u}), 0);
  const Op op = random_.pick({Op::IEqual, Op::INotEqual});
  return emit(op, bool_, {bit, module_.number(0)});
}

/// An earlier instruction again, or one that only looks like it.
Id Context::repeat(TypeRef type, int) {
  List choices;
  for (const Id id : function_->state.values) {
    if (type_of(id) == type && recipes_.contains(id)) choices.push_back(id);
  }
  if (choices.empty()) return 0;
  auto [op, operands] = recipes_[random_.pick_recent(choices)];
  if (is_subgroup_operation(op) && options_.portable) return 0;
  if (may_exchange_operands(op) && random_.chance(40)) std::swap(operands[0], operands[1]);
  return emit(op, type, operands);
}

Id Context::select(TypeRef type, int depth) {
  const bool any_shape = module_.minor_version() >= 4;
  if (!any_shape && type->width == 0) return 0;
  TypeRef test = any_shape && random_.chance(50) ? bool_ : with_lanes_of(type, bool_);
  const Id choice =
      test->count && random_.chance(25)
          ? emit(Op::CompositeConstruct, test, List(test->count, expression(bool_, depth)))
          : expression(test, depth);
  return emit(Op::Select, type, {choice, expression(type, depth), expression(type, depth)});
}

Id Context::subgroup_operation(TypeRef type, int depth) {
  if (module_.minor_version() < 3 || invocations_ == 1) return 0;
  if (type != bool_ && type->width != 32) return 0;
  // Without maximal reconvergence, a driver is free to keep invocations apart for longer.
  if (options_.portable && !converged()) return 0;
  function_->signature.needs_convergence |= options_.portable;
  const Id scope = module_.number(word(Scope::Subgroup));
  if (type == bool_) {
    module_.require(Capability::GroupNonUniformVote);
    if (random_.chance(30)) return emit(Op::GroupNonUniformElect, type, {scope});
    const Op op =
        random_.pick({Op::GroupNonUniformAll, Op::GroupNonUniformAny, Op::GroupNonUniformAllEqual});
    return emit(op, type, {scope, expression(type, depth)});
  }
  if (random_.chance(40)) {
    module_.require(Capability::GroupNonUniformBallot);
    if (type != uint_ || random_.chance(50)) {
      return emit(Op::GroupNonUniformBroadcastFirst, type, {scope, expression(type, depth)});
    }
    TypeRef ballot = module_.vector(uint_, 4);
    return part_of(emit(Op::GroupNonUniformBallot, ballot, {scope, expression(bool_, depth)}), 0);
  }
  module_.require(Capability::GroupNonUniformArithmetic);
  const Op op = random_.pick({Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd,
                              Op::GroupNonUniformSMax, Op::GroupNonUniformBitwiseXor});
  const uint32_t reduce_or_scan = random_.below(3);
  return emit(op, type, {scope, reduce_or_scan, expression(type, depth)});
}

/// A 32-bit digest. That of a composite may leave out parts, so that they are dead.
Id Context::to_word(Id value) {
  TypeRef type = type_of(value);
  if (type == uint_) return value;
  if (type == bool_) return emit(Op::Select, uint_, {value, module_.number(5), module_.number(2)});
  if (type->kind == Type::Float) {
    if (options_.portable) return emit(Op::ConvertFToS, uint_, {value});
    TypeRef bits = module_.integer(type->width);
    return to_word(emit(Op::Bitcast, bits, {without_nan(value)}));
  }
  if (type->kind == Type::Int && type->width < 64) {
    return emit(type->width == 32 ? Op::Bitcast : Op::UConvert, uint_, {value});
  }
  const bool whole = type->kind == Type::Int || (type->kind == Type::Vector && random_.chance(50));
  if (type->kind == Type::Int) value = emit(Op::Bitcast, module_.vector(uint_, 2), {value});
  const uint32_t count = type_of(value)->count;
  const uint32_t first = random_.below(count);
  Id digest = to_word(part_of(value, first));
  for (uint32_t i = 1; i < count && (whole || random_.chance(50)); ++i) {
    const Id scaled = emit(Op::IMul, uint_, {digest, module_.number(31)});
    digest = emit(Op::IAdd, uint_, {scaled, to_word(part_of(value, (first + i) % count))});
  }
  return digest;
}

}  // namespace spry::generator
