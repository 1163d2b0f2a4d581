// Statements whose parts resemble each other, as in written code and seldom by chance. Each is now
// and then a near miss: a part differs, is left out, or has another statement before it.
#include <numeric>

#include "generator/context.hpp"

namespace spry::generator {

/// `a.x = b.x; a.y = b.y`, between two places that may overlap.
bool Context::copy_members() {
  const std::optional<Place> target = find_place(nullptr, true);
  TypeRef type = target ? any_part(target->type) : nullptr;
  if (!type || type->count == 0 || type->count > 6) return false;
  const List ends = {address(*target, type), address(*find_place(type, false), type)};
  const auto member = [&](Id whole, uint32_t index) {
    TypeRef base = type_of(whole);
    TypeRef pointer = module_.pointer(base->storage, base->element->part(index));
    return emit(Op::AccessChain, pointer, {whole, module_.number(index)});
  };
  List order(type->count);
  std::iota(order.begin(), order.end(), 0);
  if (random_.chance(30)) random_.shuffle(order);
  if (random_.chance(15)) order.back() = order.front();
  const uint32_t shift = type->kind == Type::Struct ? 0 : random_.pick({0u, 0u, 1u});
  for (const uint32_t index : order) {
    if (random_.chance(15)) random_.chance(50) ? store_any() : observe_any();
    const Id value = load(member(ends[1], (index + shift) % type->count));
    store(member(ends[0], index), value);
  }
  observe(load(ends[0]));
  return true;
}

/// `vec2(a.x + b.y, a.y + b.x)`
bool Context::compute_lanes() {
  TypeRef scalar = any_scalar(Type::Int);
  TypeRef type = module_.vector(scalar, random_.between(2, 4));
  const auto operands = [&] {
    const uint32_t kind = random_.below(4);
    const Id source = expression(kind == 3 ? scalar : type, 0);
    List lanes;
    for (uint32_t i = 0; i < type->count; ++i) {
      lanes.push_back(kind == 3   ? source
                      : kind == 2 ? any_constant(scalar)
                                  : part_of(source, kind ? random_.below(type->count) : i));
    }
    return lanes;
  };
  const auto any_op = [&] { return random_.pick({Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseXor}); };
  List lanes = operands();
  for (uint32_t left = random_.between(1, 3); left; --left) {
    const List others = operands();
    const Op op = any_op();
    const bool selects = random_.chance(20);
    for (uint32_t i = 0; i < type->count; ++i) {
      const List pair = {lanes[i], others[i]};
      lanes[i] = selects ? emit(Op::Select, scalar,
                                {emit(Op::SLessThan, bool_, pair), pair[1], any_constant(scalar)})
                         : emit(random_.chance(8) ? any_op() : op, scalar, pair);
    }
    if (random_.chance(15)) observe(random_.pick(lanes));
  }
  observe(emit(Op::CompositeConstruct, type, lanes));
  return true;
}

/// `mat3(m) * v` and `(v * mat4x3(m)).xyz`
bool Context::cut_matrix() {
  if (!has(Feature::Floats) || !has(Feature::Matrices)) return false;
  TypeRef scalar = module_.floating(32);
  const uint32_t rows = random_.between(2, 3);
  const uint32_t count = random_.between(3, 4);
  TypeRef column = module_.vector(scalar, rows);
  TypeRef row = module_.vector(scalar, count);
  const auto cut = [&](Id vector) {
    List operands = {vector, vector, 0, random_.chance(5) ? 0u : 1u, 2};
    operands.resize(2 + rows);
    return emit(Op::VectorShuffle, column, operands);
  };
  const Id whole = expression(module_.matrix(module_.vector(scalar, 4), 4), 1);
  List columns;
  for (uint32_t i = 0; i < count; ++i) columns.push_back(cut(part_of(whole, i)));
  const Id matrix = emit(Op::CompositeConstruct, module_.matrix(column, count), columns);
  for (uint32_t left = random_.between(1, 3); left; --left) {
    observe(
        kept_exact(random_.chance(65)
                       ? emit(Op::MatrixTimesVector, column, {matrix, expression(row, 0)})
                       : cut(emit(Op::VectorTimesMatrix, row, {expression(column, 0), matrix}))));
  }
  return true;
}

Id Context::related_test(Id value, Id other) {
  TypeRef type = type_of(value);
  const Op op = Op(word(Op::IEqual) + random_.below(10));
  const uint64_t near = random_.chance(80) ? 0 : type->sign_bit();
  const Id second = random_.chance(35)
                        ? other
                        : module_.constant(type, (near + random_.below(5) - 2) & type->mask());
  const Id test = emit(op, bool_, random_.chance(25) ? List{second, value} : List{value, second});
  if (random_.chance(75)) return test;
  const Id more = related_test(value, other);
  if (random_.chance(50))
    return emit(random_.pick({Op::LogicalAnd, Op::LogicalOr}), bool_, {test, more});
  const Id otherwise = random_.chance(50) ? test : any_constant(bool_);
  return emit(Op::Select, bool_,
              random_.chance(50) ? List{test, more, otherwise} : List{test, otherwise, more});
}

/// Nested tests of one value, and then tests of the same again or of a flag that the first set.
bool Context::repeat_tests() {
  if (!may_nest()) return false;
  TypeRef type = any_scalar(Type::Int);
  const auto small = [&] {
    const Id low = masked(type, random_.chance(80) ? 3 : type->sign_bit() | 1, 0);
    return emit(Op::ISub, type, {low, module_.constant(type, random_.below(3))});
  };
  const List values = {small(), small()};
  const Id test = related_test(values[0], values[1]);
  const auto arm = [&] {
    if (may_nest() && random_.chance(70))
      only_if(related_test(values[0], values[1]), [&] { observe_any(); });
    return any_constant(bool_);
  };
  Id flag = choose(test, arm, arm);
  for (uint32_t left = random_.below(3); left; --left)
    flag = choose(random_.chance(50) ? flag : test, arm, arm);
  if (random_.chance(30)) observe(flag);
  return true;
}

/// Both arms load from one place and compute the same from it, with stores around.
bool Context::repeat_in_arms() {
  const std::optional<Place> place = may_nest() ? find_place(uint_, false) : std::nullopt;
  if (!place) return false;
  const List operands = {address(*place, uint_), leaf(uint_)};
  if (random_.chance(50)) observe(load(operands[0]));
  const auto arm = [&] {
    if (random_.chance(30)) store_any();
    const Id sum = emit(Op::IAdd, uint_, {load(operands[0]), operands[1]});
    if (place->writable && random_.chance(40)) store(operands[0], sum);
    observe(emit(Op::IMul, uint_, {operands[1], operands[1]}));
    return sum;
  };
  observe(choose(condition(), arm, arm));
  observe(load(operands[0]));
  return true;
}

/// A copy of a local array, which later statements may read, and whose source they may change.
bool Context::copy_array() {
  if (!has(Feature::Arrays)) return false;
  TypeRef type = module_.array(uint_, random_.between(2, 4));
  const auto element = [&](Id array) {
    TypeRef pointer = module_.pointer(StorageClass::Function, uint_);
    return emit(Op::AccessChain, pointer, {array, dynamic_index(type)});
  };
  const Id source = new_variable(StorageClass::Function, type).base;
  const auto change = [&] { emit_void(Op::Store, {element(source), leaf(uint_)}); };
  change();
  const Id copy = declare_variable(StorageClass::Function, type);
  store(copy, load(source));
  if (random_.chance(20)) change();
  observe(load(element(copy)));
  function_->state.places.push_back({.base = copy, .type = type, .writable = false});
  return true;
}

}  // namespace spry::generator
