#include "reflect/types.hpp"

#include "specialize/constants.hpp"
#include "support/strings.hpp"

namespace spry::reflection {
namespace {

using namespace ir;
using Type = Reflection::Type;

constexpr size_t kMaxNameLevels = 16;
constexpr size_t kMaxNameLetters = 256;

Type::Kind kind_of(const Inst* type) {
  switch (type->op) {
    case Op::TypeVector:
    case Op::TypeVectorIdEXT: return Type::Vector;
    case Op::TypeMatrix: return Type::Matrix;
    case Op::TypeArray: return Type::Array;
    case Op::TypeRuntimeArray: return Type::RuntimeArray;
    case Op::TypeStruct: return Type::Struct;
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR: return Type::Pointer;
    default: return specialize::spec_kind(type) ? Type::Scalar : Type::Opaque;
  }
}

bool has_parts(Type::Kind kind) { return kind >= Type::Vector && kind <= Type::Struct; }

}  // namespace

Types::Types(Context& context, const Values& values)
    : context_(context),
      values_(values),
      shapes_(context.module, context.scratch),
      listed_(context.scratch) {
  // A type's parts come before it, so measuring in order keeps the recursion shallow.
  for (Inst* type : context.module.globals) {
    if (type->is(kType) && has_parts(kind_of(type))) (*this)[type];
  }
}

Shape& Types::operator[](Inst* type) {
  if (Shape** found = shapes_.find(type)) return **found;
  Shape& shape = *shapes_.set(type, context_.scratch.make<Shape>());
  if (type->op == Op::TypeStruct) shape.members = context_.scratch.array<Notes>(type->arg_count);
  shape.notes = read_notes(type, shape.members);
  shape.innermost = type;
  switch (kind_of(type)) {
    case Type::Scalar:
      shape.size.value = shape.alignment = type->op == Op::TypeBool ? 4 : (width_of(type) + 7) / 8;
      break;
    case Type::Pointer: shape.size.value = shape.alignment = 8; break;
    case Type::Opaque: shape.size.known = false; break;
    case Type::Struct: measure_struct(type, shape); break;
    default: measure_sequence(type, shape);
  }
  return shape;
}

void Types::measure_sequence(Inst* type, Shape& shape) {
  const Shape& part = (*this)[type->arg(0)];
  shape.length = type->arg_count > 1 ? values_.length_of(type->arg(1)) : Size{type->literal(0)};
  shape.stride = shape.notes.array_stride   ? Size{*shape.notes.array_stride}
                 : shape.notes.placed_by_id ? Size{.known = false}
                                            : aligned(part.size, part.alignment);
  if (type->op != Op::TypeRuntimeArray) shape.size = times(shape.length, shape.stride);
  shape.alignment = part.alignment;
  if (kind_of(type) == Type::Vector) {
    if (is_scalar(type->arg(0)))
      shape.alignment *= shape.length.value > 2 ? 4 : 1 + (shape.length.value == 2);
    shape.locations = {part.alignment == 8 && shape.length.value > 2 ? 2u : 1u};
    return;
  }
  shape.locations = times(shape.length, part.locations);
  if (!is_array(type)) return;
  shape.innermost = part.innermost;
  shape.count = times(shape.length, part.count);
  shape.runtime_sized = part.runtime_sized || type->op == Op::TypeRuntimeArray;
}

/// A matrix has its stride from the member that it is.
Size Types::member_size(Inst* type, const Notes& notes) {
  if (type->op != Op::TypeMatrix || !notes.matrix_stride) return (*this)[type].size;
  return times((*this)[notes.row_major ? type->arg(0) : type].length, {*notes.matrix_stride});
}

/// Calls `visit(index, offset, size)` for each.
template <class Visit>
void Types::place_members(Inst* type, std::span<const Notes> members, Visit visit) {
  Size end;
  for (uint32_t i = 0; i < members.size(); ++i) {
    const Size offset = members[i].offset         ? Size{*members[i].offset}
                        : members[i].placed_by_id ? Size{.known = false}
                                                  : aligned(end, (*this)[type->arg(i)].alignment);
    const Size size = member_size(type->arg(i), members[i]);
    end = plus(offset, size);
    visit(i, offset, size);
  }
}

void Types::measure_struct(Inst* type, Shape& shape) {
  shape.locations = {0};
  shape.non_readable = shape.non_writable = !shape.members.empty();
  place_members(type, shape.members, [&](uint32_t i, const Size& offset, const Size& size) {
    const Shape& part = (*this)[type->arg(i)];
    shape.size = larger(shape.size, plus(offset, size));
    shape.alignment = std::max(shape.alignment, part.alignment);
    shape.locations = plus(shape.locations, part.locations);
    shape.non_readable &= shape.members[i].non_readable;
    shape.non_writable &= shape.members[i].non_writable;
  });
  if (!shape.members.empty() && !shape.members[0].offset)
    shape.size = aligned(shape.size, shape.alignment);
}

uint32_t Types::index_of(Inst* type) {
  Shape& shape = (*this)[type];
  if (shape.index == Reflection::kNoType) {
    shape.index = listed_.size();
    listed_.push_back(type);
  }
  return shape.index;
}

Type Types::describe(Inst* type) {
  const Shape& shape = (*this)[type];
  Type out = {.kind = kind_of(type), .length = shape.length, .size = shape.size};
  switch (out.kind) {
    case Type::Scalar:
      out.number = *specialize::spec_kind(type);
      out.name = SpecConstant{.kind = out.number, .width = width_of(type)}.type_name();
      break;
    case Type::Opaque: out.name = grammar::name(type->op); break;
    case Type::Struct:
      out.name = shape.notes.name;
      out.members.reserve(shape.members.size());
      place_members(type, shape.members, [&](uint32_t i, const Size& offset, const Size& size) {
        const Notes& notes = shape.members[i];
        out.members.push_back({std::string(notes.name), index_of(type->arg(i)), offset.value, size,
                               notes.matrix_stride.value_or(0), notes.row_major});
      });
      break;
    default:
      if (type->arg_count) out.element = index_of(type->arg(0));
      out.stride = is_array(type) ? shape.stride.value : shape.notes.array_stride.value_or(0);
  }
  return out;
}

void Types::finish() {
  std::vector<Type>& table = context_.out.types;
  if (!listed_.empty()) table.reserve(shapes_.keys().size());
  while (table.size() < listed_.size()) table.push_back(describe(listed_[table.size()]));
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
    const std::string length = type.length.known ? concat(type.length.value) : "?";
    if (type.kind == Type::Array || type.kind == Type::RuntimeArray) {
      const std::string brackets = type.kind == Type::Array ? concat('[', length, ']') : "[]";
      suffix.insert(lengths_end, brackets);
      lengths_end += brackets.size();
    } else if (type.kind == Type::Pointer || type.kind == Type::Vector ||
               type.kind == Type::Matrix) {
      suffix.insert(0, type.kind == Type::Pointer ? "*" : 'x' + length);
      lengths_end = 0;
    } else {
      return type.name.empty() ? concat("struct", index, suffix)
                               : type.name.substr(0, kMaxNameLetters) + suffix;
    }
    index = type.element;
  }
  return "..." + suffix;
}
