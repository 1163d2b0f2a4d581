#include "reflect/types.hpp"

#include "support/strings.hpp"

namespace spry::reflection {
namespace {

using Type = Reflection::Type;

constexpr size_t kMaxNameLevels = 16;
constexpr size_t kMaxNameLetters = 256;

Type::Kind kind_of(const Def& type) {
  switch (type.op) {
    case Op::TypeVector:
    case Op::TypeVectorIdEXT: return Type::Vector;
    case Op::TypeMatrix: return Type::Matrix;
    case Op::TypeArray: return Type::Array;
    case Op::TypeRuntimeArray: return Type::RuntimeArray;
    case Op::TypeStruct: return Type::Struct;
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR: return Type::Pointer;
    default: return number_of(type) ? Type::Scalar : Type::Opaque;
  }
}

size_t part_count(const Def& type) {
  if (type.op == Op::TypeStruct) return type.from(2).size();
  return is_array(type) || type.op == Op::TypeVector || type.op == Op::TypeVectorIdEXT ||
         type.op == Op::TypeMatrix;
}

}  // namespace

Types::Types(Context& context, Values& values)
    : context_(context),
      values_(values),
      shapes_(context.scratch),
      unmeasured_(context.scratch),
      listed_(context.scratch) {
  shapes_.reserve(32);
  listed_.reserve(32);
}

/// Parts first, and without recursion, since types may nest to any depth.
Shape& Types::measure_with_parts(Def& type) {
  for (unmeasured_.push_back(&type); !unmeasured_.empty();) {
    Def& next = *unmeasured_.back();
    const uint32_t waiting = unmeasured_.size();
    for (size_t i = 0, count = next.row ? 0 : part_count(next); i < count; ++i) {
      if (Def& part = part_of(next, i); !part.row) unmeasured_.push_back(&part);
    }
    if (unmeasured_.size() > waiting) continue;
    unmeasured_.pop_back();
    if (!next.row) measure(next);
  }
  return *shapes_[type.row - 1];
}

void Types::measure(Def& type) {
  Shape& shape = *shapes_.push_back(context_.scratch.make<Shape>());
  type.row = shapes_.size();
  if (type.op == Op::TypeStruct) shape.members = context_.scratch.array<Notes>(part_count(type));
  if (type.annotations) shape.notes = read_notes(context_, type, shape.members);
  shape.innermost = &type;
  switch (kind_of(type)) {
    case Type::Scalar:
      shape.size.value = shape.alignment = type.op == Op::TypeBool ? 4 : (type.word(2) + 7) / 8;
      break;
    case Type::Pointer: shape.size.value = shape.alignment = 8; break;
    case Type::Opaque: shape.size.known = false; break;
    case Type::Struct: measure_struct(type, shape); break;
    default: measure_sequence(type, shape);
  }
}

void Types::measure_sequence(Def& type, Shape& shape) {
  const Shape& part = (*this)[part_of(type)];
  const bool is_by_id = type.op == Op::TypeArray || type.op == Op::TypeVectorIdEXT;
  shape.length = is_by_id ? values_.length_of(type.word(3)) : Size{type.word(3)};
  shape.stride = shape.notes.array_stride   ? Size{*shape.notes.array_stride}
                 : shape.notes.placed_by_id ? Size{.known = false}
                                            : aligned(part.size, part.alignment);
  if (type.op != Op::TypeRuntimeArray) shape.size = times(shape.length, shape.stride);
  shape.alignment = part.alignment;
  if (kind_of(type) == Type::Vector) {
    if (number_of(part_of(type)))
      shape.alignment *= shape.length.value > 2 ? 4 : 1 + (shape.length.value == 2);
    shape.locations = {part.alignment == 8 && shape.length.value > 2 ? 2u : 1u};
    return;
  }
  shape.locations = times(shape.length, part.locations);
  if (!is_array(type)) return;
  shape.innermost = part.innermost;
  shape.count = times(shape.length, part.count);
  shape.runtime_sized = part.runtime_sized || type.op == Op::TypeRuntimeArray;
}

/// A matrix has its stride from the member that it is.
Size Types::member_size(Def& type, const Notes& notes) {
  if (type.op != Op::TypeMatrix || !notes.matrix_stride) return (*this)[type].size;
  return times((*this)[notes.row_major ? part_of(type) : type].length, {*notes.matrix_stride});
}

/// Calls `visit(index, offset, size)` for each.
template <class Visit>
void Types::place_members(Def& type, std::span<const Notes> members, Visit visit) {
  Size end;
  for (uint32_t i = 0; i < members.size(); ++i) {
    const Size offset = members[i].offset ? Size{*members[i].offset}
                        : members[i].placed_by_id
                            ? Size{.known = false}
                            : aligned(end, (*this)[part_of(type, i)].alignment);
    const Size size = member_size(part_of(type, i), members[i]);
    end = plus(offset, size);
    visit(i, offset, size);
  }
}

void Types::measure_struct(Def& type, Shape& shape) {
  shape.locations = {0};
  shape.non_readable = shape.non_writable = !shape.members.empty();
  place_members(type, shape.members, [&](uint32_t i, const Size& offset, const Size& size) {
    const Shape& part = (*this)[part_of(type, i)];
    shape.size = larger(shape.size, plus(offset, size));
    shape.alignment = std::max(shape.alignment, part.alignment);
    shape.locations = plus(shape.locations, part.locations);
    shape.non_readable &= shape.members[i].non_readable;
    shape.non_writable &= shape.members[i].non_writable;
  });
  if (!shape.members.empty() && !shape.members[0].offset)
    shape.size = aligned(shape.size, shape.alignment);
}

uint32_t Types::index_of(Def& type) {
  Shape& shape = (*this)[type];
  if (shape.index == Reflection::kNoType) {
    shape.index = listed_.size();
    listed_.push_back(&type);
  }
  return shape.index;
}

Type Types::describe(Def& type) {
  const Shape& shape = (*this)[type];
  Type out = {.kind = kind_of(type), .length = shape.length, .size = shape.size};
  switch (out.kind) {
    case Type::Scalar:
      out.number = *number_of(type);
      out.name = SpecConstant{.kind = out.number, .width = type.word(2)}.type_name();
      break;
    case Type::Opaque: out.name = type.data ? grammar::name(type.op) : "OpUnknown"; break;
    case Type::Struct:
      out.name = shape.notes.name;
      out.members.reserve(shape.members.size());
      place_members(type, shape.members, [&](uint32_t i, const Size& offset, const Size& size) {
        const Notes& notes = shape.members[i];
        out.members.push_back({std::string(notes.name), index_of(part_of(type, i)), offset.value,
                               size, notes.matrix_stride.value_or(0), notes.row_major});
      });
      break;
    default:
      if (type.op != Op::TypeUntypedPointerKHR)
        out.element = index_of(part_of(type, type.op == Op::TypePointer));
      out.stride = is_array(type) ? shape.stride.value : shape.notes.array_stride.value_or(0);
  }
  return out;
}

void Types::finish() {
  std::vector<Type>& table = context_.out.types;
  if (!listed_.empty()) table.reserve(shapes_.size());
  while (table.size() < listed_.size()) table.push_back(describe(*listed_[table.size()]));
}

}  // namespace spry::reflection

std::string spry::Reflection::type_name(uint32_t index) const {
  using namespace reflection;
  // As in C, the outermost of several array lengths comes first.
  std::string suffix;
  size_t lengths_end = 0;
  for (size_t level = 0; level < kMaxNameLevels; ++level) {
    if (index >= types.size()) return "void" + suffix;
    const Type& type = types[index];
    const auto length = [&] { return type.length.known ? std::to_string(type.length.value) : "?"; };
    if (type.kind == Type::Array || type.kind == Type::RuntimeArray) {
      const std::string brackets = type.kind == Type::Array ? '[' + length() + ']' : "[]";
      suffix.insert(lengths_end, brackets);
      lengths_end += brackets.size();
    } else if (type.kind == Type::Pointer || type.kind == Type::Vector ||
               type.kind == Type::Matrix) {
      suffix.insert(0, type.kind == Type::Pointer ? "*" : 'x' + length());
      lengths_end = 0;
    } else {
      return type.name.empty() ? concat("struct", index, suffix)
                               : std::move(suffix.insert(0, type.name, 0, kMaxNameLetters));
    }
    index = type.element;
  }
  return "..." + suffix;
}
