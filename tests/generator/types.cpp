// The types that a module works with, and second declarations of them.
#include <algorithm>

#include "generator/context.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kMaxPartScalars = 6;
// Enough for any member under any of Vulkan's layout rules.
constexpr uint32_t kAggregateAlignment = 32;

uint32_t count_scalars(TypeRef type) {
  uint32_t total = 0;
  for (uint32_t i = 0; i < type->count; ++i) total += count_scalars(type->part(i));
  return std::max(total, 1u);
}

uint32_t round_up(uint32_t value, uint32_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

uint32_t alignment_of(TypeRef type) {
  return type->width ? type->width / 8 * round_up(type->lanes(), type->lanes() > 2 ? 4 : 1)
                     : kAggregateAlignment;
}

/// The matrix that the type is, or is an array of. Null if there is none.
TypeRef matrix_in(TypeRef type) {
  if (type->kind == Type::Array) return matrix_in(type->element);
  return type->kind == Type::Matrix ? type : nullptr;
}

}  // namespace

void Context::choose_types() {
  palette_ = {bool_, uint_};
  if (random_.chance(60)) palette_.push_back(module_.integer(32, true));
  for (uint32_t left = has(Feature::Widths) ? random_.between(1, 2) : 0; left; --left) {
    const uint32_t width = random_.pick({8u, 16u, 64u});
    palette_.push_back(module_.integer(width, random_.chance(50)));
  }
  if (has(Feature::Floats)) {
    palette_.push_back(module_.floating(32));
    if (has(Feature::Widths)) palette_.push_back(module_.floating(random_.pick({16u, 64u})));
  }
  const std::vector<TypeRef> scalars = palette_;
  for (uint32_t left = has(Feature::Vectors) ? random_.between(1, 3) : 0; left; --left) {
    TypeRef scalar = random_.pick(scalars);
    palette_.push_back(module_.vector(scalar, random_.between(2, 4)));
  }
  if (has(Feature::Floats) && has(Feature::Matrices)) {
    TypeRef scalar = any_scalar(Type::Float);
    palette_.push_back(module_.vector(scalar, random_.pick({2u, 2u, 3u, 4u})));
    palette_.push_back(module_.matrix(palette_.back(), random_.pick({2u, 2u, 3u})));
  }
  if (has(Feature::PhysicalPointers)) {
    TypeRef scalar = module_.floating(32);
    palette_.push_back(module_.vector(scalar, random_.between(2, 4)));
    matrix_ = palette_.emplace_back(module_.matrix(palette_.back(), random_.between(2, 3)));
  }
  if (has(Feature::PushConstants) || has(Feature::DescriptorArrays)) {
    TypeRef element = module_.vector(uint_, random_.between(1, 2));
    if (element != uint_) palette_.push_back(element);
    table_ = palette_.emplace_back(module_.array(element, 3));
  }
  if (!has(Feature::Arrays) && !has(Feature::Structs)) return;
  for (uint32_t left = random_.between(1, 3); left; --left) {
    palette_.push_back(any_aggregate(palette_));
  }
}

TypeRef Context::any_aggregate(const std::vector<TypeRef>& parts) {
  const auto any_small_part = [&] {
    TypeRef part = random_.pick_recent(parts);
    return count_scalars(part) <= kMaxPartScalars ? part : uint_;
  };
  if (has(Feature::Arrays) && !sometimes(Feature::Structs, 50)) {
    TypeRef element = any_small_part();
    return module_.array(element, random_.between(1, element->count ? 3 : 5));
  }
  std::vector<TypeRef> members(random_.between(1, 4));
  for (TypeRef& member : members) member = any_small_part();
  TypeRef type = module_.structure(members);
  if (has(Feature::Debug)) {
    append(module_.names, Op::MemberName, with_string({type->id, type->count - 1}, "last"));
  }
  return type;
}

TypeRef Context::any_type() { return random_.chance(15) ? uint_ : random_.pick_recent(palette_); }

/// Null if the module has no such scalar.
TypeRef Context::any_scalar(Type::Kind kind) {
  std::vector<TypeRef> choices;
  for (TypeRef type : palette_) {
    if (type->kind == kind) choices.push_back(type);
  }
  return choices.empty() ? nullptr : random_.pick(choices);
}

/// A composite with `part` somewhere inside it, or null.
TypeRef Context::any_holder(TypeRef part) {
  std::vector<TypeRef> choices;
  for (TypeRef type : palette_) {
    if (type != part && contains(type, part)) choices.push_back(type);
  }
  return choices.empty() ? nullptr : random_.pick(choices);
}

/// Most integer instructions take operands of either signedness.
TypeRef Context::either_sign(TypeRef type) {
  if (!type->holds(Type::Int) || random_.chance(90)) return type;
  return with_lanes_of(type, module_.integer(type->width, !type->is_signed));
}

TypeRef Context::with_lanes_of(TypeRef shape, TypeRef scalar) {
  return module_.vector(scalar, shape->lanes());
}

TypeRef Context::twin(TypeRef type) {
  if (type->kind == Type::Array) return module_.array(twin(type->element), type->count, type);
  if (type->kind != Type::Struct) return type;
  std::vector<TypeRef> members = type->members;
  for (TypeRef& member : members) member = random_.chance(50) ? twin(member) : member;
  return module_.structure(members, type);
}

/// A twin with an explicit layout, and its size in bytes.
std::pair<TypeRef, uint32_t> Context::lay_out(TypeRef type) {
  if (type->kind == Type::Matrix) return {type, 4 * kAggregateAlignment};
  if (!type->is_aggregate()) return {type, type->width / 8 * type->lanes()};
  if (type->kind == Type::Array) {
    const auto [element, size] = lay_out(type->element);
    const uint32_t stride = round_up(size, kAggregateAlignment);
    TypeRef array = module_.array(element, type->count, type);
    module_.decorate(array->id, Decoration::ArrayStride, {stride});
    return {array, stride * type->count};
  }
  std::vector<TypeRef> members;
  List offsets;
  uint32_t end = 0;
  for (TypeRef plain : type->members) {
    const auto [member, size] = lay_out(plain);
    members.push_back(member);
    offsets.push_back(round_up(end + (random_.chance(20) ? 4 : 0), alignment_of(member)));
    end = offsets.back() + size;
  }
  TypeRef structure = module_.structure(members, type);
  for (uint32_t i = 0; i < type->count; ++i) {
    module_.decorate_member(structure, i, Decoration::Offset, {offsets[i]});
    TypeRef matrix = matrix_in(members[i]);
    if (!matrix) continue;
    const bool tight = matrix->element->width <= 32 && random_.chance(50);
    module_.decorate_member(structure, i, Decoration::MatrixStride,
                            {tight ? 16 : kAggregateAlignment});
    module_.decorate_member(structure, i,
                            random_.pick({Decoration::RowMajor, Decoration::ColMajor}));
  }
  return {structure, round_up(end, kAggregateAlignment)};
}

/// Whether `whole`, or anything inside it, matches `part` logically.
bool Context::contains(TypeRef whole, TypeRef part) {
  if (whole->original == part->original) return true;
  if (whole->element) return contains(whole->element, part);
  return std::any_of(whole->members.begin(), whole->members.end(),
                     [&](TypeRef member) { return contains(member, part); });
}

/// The index of a part of `whole` that contains `part`.
uint32_t Context::step_toward(TypeRef whole, TypeRef part) {
  uint32_t index = random_.below(whole->count);
  while (!contains(whole->part(index), part)) index = random_.below(whole->count);
  return index;
}

}  // namespace spry::generator
