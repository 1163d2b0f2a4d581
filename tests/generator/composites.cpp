// Producers that put composites together and take them apart.
#include "generator/context.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kUndefinedLane = 0xffffffff;

}  // namespace

Id Context::part_of(Id composite, uint32_t index) {
  return emit(Op::CompositeExtract, type_of(composite)->part(index), {composite, index});
}

/// The same value, in a type that matches its own logically.
Id Context::as_type(Id value, TypeRef type) {
  if (type_of(value) == type) return value;
  if (module_.minor_version() >= 4 && random_.chance(85))
    return emit(Op::CopyLogical, type, {value});
  List parts;
  for (uint32_t i = 0; i < type->count; ++i)
    parts.push_back(as_type(part_of(value, i), type->part(i)));
  return emit(Op::CompositeConstruct, type, parts);
}

Id Context::construct(TypeRef type, int depth) {
  if (type->count == 0) return 0;
  if (type->kind != Type::Struct && random_.chance(15)) {
    return emit(Op::CompositeConstruct, type, List(type->count, expression(type->element, depth)));
  }
  List parts;
  for (uint32_t done = 0; done < type->count;) {
    const uint32_t most = std::min(type->count - done, type->count - 1);
    const uint32_t lanes =
        type->kind == Type::Vector && random_.chance(40) ? random_.between(1, most) : 1;
    TypeRef part = module_.vector(type->part(done), lanes);
    parts.push_back(expression(part, random_.chance(50) ? depth : 0));
    done += lanes;
  }
  return emit(Op::CompositeConstruct, type, parts);
}

/// A construct of extracts from one or two composites, often each back in its own position.
Id Context::reconstruct(TypeRef type, int depth) {
  if (type->count == 0) return 0;
  const auto any_source = [&] {
    if (type->kind != Type::Vector || random_.chance(50)) {
      const Id value = expression(type, depth);
      return sometimes(Feature::Twins, 30) ? as_type(value, twin(type)) : value;
    }
    const uint32_t count = random_.between(2, 4);
    TypeRef holder = random_.chance(70) ? module_.vector(type->element, count)
                                        : module_.array(type->element, count);
    return expression(holder, depth);
  };
  List sources = {any_source()};
  if (random_.chance(40)) sources.push_back(any_source());
  const bool in_order = type->kind == Type::Struct || random_.chance(50);
  List parts;
  for (uint32_t i = 0; i < type->count; ++i) {
    const Id source = random_.pick(sources);
    const uint32_t count = type_of(source)->count;
    parts.push_back(
        as_type(part_of(source, in_order ? i % count : random_.below(count)), type->part(i)));
  }
  return emit(Op::CompositeConstruct, type, parts);
}

Id Context::extract(TypeRef type, int depth) {
  // The parts of a vector may be vectors, so operand k need not be lane k.
  const bool fresh = type->count == 0 && sometimes(Feature::Vectors, 25);
  TypeRef holder = fresh ? module_.vector(type, 4) : any_holder(type);
  if (!holder) return 0;

  List operands = {fresh ? construct(holder, 0) : expression(holder, depth)};
  for (uint32_t i = 1; fresh && i < holder->count; ++i) observe(part_of(operands[0], i));
  while (holder != type) {
    operands.push_back(step_toward(holder, type));
    holder = holder->part(operands.back());
    if (holder != type && random_.chance(30))
      operands = {emit(Op::CompositeExtract, holder, operands)};
  }
  return emit(Op::CompositeExtract, type, operands);
}

Id Context::insert(TypeRef type, int depth) {
  if (type->count == 0) return 0;
  List operands = {0, expression(type, depth)};
  TypeRef part = type;
  do {
    operands.push_back(random_.below(part->count));
    part = part->part(operands.back());
  } while (part->count && random_.chance(60));
  operands[0] = expression(part, depth);
  return emit(Op::CompositeInsert, type, operands);
}

Id Context::shuffle(TypeRef type, int depth) {
  if (type->kind != Type::Vector) return 0;
  const auto any_source = [&] {
    return expression(
        random_.chance(65) ? type : module_.vector(type->element, random_.between(2, 4)), depth);
  };
  const Id first = any_source();
  const Id second = random_.chance(30) ? first : any_source();
  const uint32_t split = type_of(first)->count;
  const uint32_t begin = random_.chance(25) ? split : 0;
  const uint32_t end = begin == 0 && random_.chance(25) ? split : split + type_of(second)->count;
  const bool in_order = random_.chance(20);
  List operands = {first, second};
  for (uint32_t i = 0; i < type->count; ++i) {
    operands.push_back(begin + (in_order ? i % (end - begin) : random_.below(end - begin)));
  }
  if (end == split && sometimes(Feature::Undefs, 50)) {
    operands[1] = module_.interned(Op::Undef, type_of(second));
  }
  return emit(Op::VectorShuffle, type, operands);
}

Id Context::dynamic_lane(TypeRef type, int depth) {
  if (type->kind == Type::Vector) {
    return emit(Op::VectorInsertDynamic, type,
                {expression(type, depth), expression(type->element, depth), dynamic_index(type)});
  }
  if (type->count || !has(Feature::Vectors)) return 0;
  TypeRef vector = module_.vector(type, random_.between(2, 4));
  return emit(Op::VectorExtractDynamic, type, {expression(vector, depth), dynamic_index(vector)});
}

Id Context::copy(TypeRef type, int depth) {
  const Id value = expression(type, depth);
  if (type->is_aggregate() && has(Feature::Twins)) return as_type(as_type(value, twin(type)), type);
  return emit(Op::CopyObject, type, {value});
}

/// A value that is computed from an OpUndef, but does not depend on it.
Id Context::around_undef(TypeRef type, int depth) {
  const auto undef = [&](TypeRef of) {
    return random_.chance(70) ? module_.interned(Op::Undef, of) : emit(Op::Undef, of, {});
  };
  if (type->count) {
    Id value = undef(type);
    const uint32_t first = random_.below(type->count);
    for (uint32_t i = 0; i < type->count; ++i) {
      const uint32_t index = (first + i) % type->count;
      value = emit(Op::CompositeInsert, type, {expression(type->part(index), 0), value, index});
    }
    return value;
  }
  const Id value = expression(type, depth);
  if (random_.chance(40)) {
    const Id test = condition();
    const Id partial = emit(Op::Select, type, {test, value, undef(type)});
    return emit(Op::Select, type, {test, partial, leaf(type)});
  }
  TypeRef pair = module_.vector(type, 2);
  const Id half = emit(Op::CompositeConstruct, pair, {value, undef(type)});
  const uint32_t other = random_.pick({1u, 2u, kUndefinedLane});
  return part_of(emit(Op::VectorShuffle, pair, {half, undef(pair), other, 0}), 1);
}

}  // namespace spry::generator
