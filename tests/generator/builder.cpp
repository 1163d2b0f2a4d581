#include "generator/builder.hpp"

#include <algorithm>
#include <bit>

#include "binary/words.hpp"

namespace spry::generator {
namespace {

uint32_t fraction_bits(uint32_t width) { return width == 16 ? 10 : width == 32 ? 23 : 52; }

void extend(List& list, const List& more) { list.insert(list.end(), more.begin(), more.end()); }

List joined(List first, const List& second) {
  extend(first, second);
  return first;
}

std::vector<uint64_t> float_edges(TypeRef type) {
  const uint64_t sign = type->sign_bit();
  const uint64_t least_normal = uint64_t{1} << fraction_bits(type->width);
  const uint64_t infinity = sign - least_normal;
  const uint64_t one = float_bits(type->width, 1);
  std::vector<uint64_t> edges = {0,
                                 one,
                                 sign,
                                 one | sign,
                                 float_bits(type->width, 2),
                                 float_bits(type->width, 0.1),
                                 infinity,
                                 infinity | least_normal >> 1,
                                 infinity - 1,
                                 1,
                                 infinity | sign,
                                 least_normal,
                                 one + 1,
                                 one - 1,
                                 (least_normal - 1) | sign};
  for (const double value : {0.5, 3.0, -2.5, 1.5, -0.5, -7.0, 127.0, 255.5, 2047.0, -32768.0}) {
    edges.push_back(float_bits(type->width, value));
  }
  return edges;
}

}  // namespace

uint64_t float_bits(uint32_t width, double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint64_t sign = bits >> 63 << (width - 1);
  if (value == 0) return sign;
  const uint32_t fraction = fraction_bits(width);
  const uint64_t bias = (uint64_t{1} << (width - fraction - 2)) - 1;
  const uint64_t exponent = (bits >> 52 & 0x7ff) + bias - 1023;
  return sign | exponent << fraction | bits << 12 >> (64 - fraction);
}

std::vector<uint64_t> edge_values(TypeRef scalar) {
  if (scalar->kind == Type::Bool) return {0, 1};
  if (scalar->kind == Type::Float) return float_edges(scalar);
  const uint64_t ones = scalar->mask();
  const uint64_t sign = scalar->sign_bit();
  const uint64_t half = uint64_t{1} << scalar->width / 2;
  return {0,
          1,
          ones,
          2,
          sign,
          scalar->width - 1,
          sign - 1,
          3,
          ones - 1,
          4,
          half,
          half - 1,
          scalar->width,
          sign + 1,
          sign >> 1,
          ones - 4,
          ones / 3,
          ones - half + 1};
}

void append(List& code, Op op, const List& operands) {
  code.push_back(binary::first_word(op, operands.size() + 1));
  extend(code, operands);
}

List with_string(List operands, std::string_view text) {
  binary::append_string(operands, text);
  return operands;
}

Builder::Builder(uint32_t minor_version) : minor_version_(minor_version), glsl_(fresh_id()) {
  require(Capability::Shader);
}

Id Builder::fresh_id(TypeRef type) {
  types_by_id_.push_back(type);
  return static_cast<Id>(types_by_id_.size() - 1);
}

bool Builder::has(Capability capability) const {
  return std::count(capabilities_.begin(), capabilities_.end(), word(capability));
}

void Builder::require(Capability capability) {
  if (!has(capability)) capabilities_.push_back(word(capability));
}

Id Builder::debug_info() {
  if (!debug_info_) debug_info_ = fresh_id();
  return debug_info_;
}

Id Builder::string(std::string_view text) {
  Id& id = interned_[with_string({word(Op::String)}, text)];
  if (id) return id;
  id = fresh_id();
  append(strings_, Op::String, with_string({id}, text));
  return id;
}

TypeRef Builder::declare(Type type, Op op, const List& operands) {
  Id* known = type.is_aggregate() ? nullptr : &interned_[joined({word(op)}, operands)];
  if (known && *known) return type_of(*known);
  Type& added = types_.emplace_back(std::move(type));
  added.id = fresh_id(&added);
  if (!added.original) added.original = &added;
  if (known) *known = added.id;
  append(globals_, op, joined({added.id}, operands));
  return &added;
}

TypeRef Builder::void_type() { return declare({}, Op::TypeVoid, {}); }

TypeRef Builder::boolean() { return declare({.kind = Type::Bool, .width = 1}, Op::TypeBool, {}); }

TypeRef Builder::integer(uint32_t width, bool is_signed) {
  if (width == 8) require(Capability::Int8);
  if (width == 16) require(Capability::Int16);
  if (width == 64) require(Capability::Int64);
  return declare({.kind = Type::Int, .width = width, .is_signed = is_signed}, Op::TypeInt,
                 {width, is_signed});
}

TypeRef Builder::floating(uint32_t width) {
  if (width == 16) require(Capability::Float16);
  if (width == 64) require(Capability::Float64);
  return declare({.kind = Type::Float, .width = width}, Op::TypeFloat, {width});
}

TypeRef Builder::vector(TypeRef scalar, uint32_t lanes) {
  if (lanes == 1) return scalar;
  return declare({Type::Vector, scalar->width, scalar->is_signed, lanes, scalar}, Op::TypeVector,
                 {scalar->id, lanes});
}

TypeRef Builder::matrix(TypeRef column, uint32_t columns) {
  return declare({.kind = Type::Matrix, .count = columns, .element = column}, Op::TypeMatrix,
                 {column->id, columns});
}

TypeRef Builder::pointer(StorageClass storage, TypeRef pointee) {
  return declare({.kind = Type::Pointer, .element = pointee, .storage = storage}, Op::TypePointer,
                 {word(storage), pointee->id});
}

TypeRef Builder::untyped_pointer(StorageClass storage, TypeRef pointee) {
  require(Capability::UntypedPointersKHR);
  Type type = *declare({.kind = Type::Pointer, .storage = storage}, Op::TypeUntypedPointerKHR,
                       {word(storage)});
  type.element = pointee;
  return &types_.emplace_back(type);
}

TypeRef Builder::handle(Op op, const List& operands) {
  return declare({.kind = Type::Handle}, op, operands);
}

Id Builder::function_type(TypeRef result, const std::vector<TypeRef>& parameters) {
  List operands = {result->id};
  for (TypeRef parameter : parameters) operands.push_back(parameter->id);
  return declare({}, Op::TypeFunction, operands)->id;
}

TypeRef Builder::array(TypeRef element, uint32_t count, TypeRef original, Id spec_length) {
  const Type type = {.kind = Type::Array,
                     .count = count,
                     .element = element,
                     .spec_length = spec_length,
                     .original = original};
  if (count == 0) return declare(type, Op::TypeRuntimeArray, {element->id});
  return declare(type, Op::TypeArray, {element->id, spec_length ? spec_length : number(count)});
}

TypeRef Builder::strided_array(TypeRef element, uint32_t count, uint32_t stride) {
  TypeRef type = array(element, count);
  decorate(type->id, Decoration::ArrayStride, {stride});
  return type;
}

TypeRef Builder::structure(const std::vector<TypeRef>& members, TypeRef original) {
  List operands;
  for (TypeRef member : members) operands.push_back(member->id);
  const auto count = static_cast<uint32_t>(members.size());
  return declare({.kind = Type::Struct, .count = count, .members = members, .original = original},
                 Op::TypeStruct, operands);
}

List Builder::literal(TypeRef scalar, uint64_t bits) {
  bits =
      scalar->is_signed ? static_cast<uint64_t>(scalar->sign_extend(bits)) : bits & scalar->mask();
  if (scalar->width < 64) return {static_cast<uint32_t>(bits)};
  return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
}

Id Builder::constant(TypeRef type, uint64_t bits) {
  if (type->kind == Type::Vector) {
    return interned(Op::ConstantComposite, type, List(type->count, constant(type->element, bits)));
  }
  if (type->kind == Type::Bool)
    return interned(bits & 1 ? Op::ConstantTrue : Op::ConstantFalse, type);
  return interned(Op::Constant, type, literal(type, bits));
}

Id Builder::emit(List& code, Op op, TypeRef type, const List& operands) {
  const Id id = fresh_id(type);
  code.insert(code.end(), {binary::first_word(op, operands.size() + 3), type->id, id});
  extend(code, operands);
  return id;
}

Id Builder::global(Op op, TypeRef type, const List& operands) {
  return emit(globals_, op, type, operands);
}

Id Builder::interned(Op op, TypeRef type, const List& operands) {
  Id& id = interned_[joined({word(op), type->id}, operands)];
  if (!id) id = global(op, type, operands);
  return id;
}

Id Builder::variable(StorageClass storage, TypeRef type, Id initializer) {
  List operands = {word(storage)};
  if (initializer) operands.push_back(initializer);
  const Id id = global(Op::Variable, pointer(storage, type), operands);
  if (minor_version_ >= 4 || storage == StorageClass::Input || storage == StorageClass::Output)
    interface_.push_back(id);
  return id;
}

TypeRef Builder::block_of(TypeRef element, uint32_t stride, Decoration kind) {
  TypeRef block = structure({strided_array(element, 0, stride)});
  decorate_member(block, 0, Decoration::Offset, {0});
  decorate(block->id, kind);
  return block;
}

Id Builder::storage_buffer(uint32_t binding, TypeRef element, uint32_t stride, bool buffer_block,
                           uint32_t count) {
  const bool old_form = minor_version_ < 3 || (minor_version_ == 3 && buffer_block);
  TypeRef block = block_of(element, stride, old_form ? Decoration::BufferBlock : Decoration::Block);
  return bind(binding, old_form ? StorageClass::Uniform : StorageClass::StorageBuffer,
              count ? array(block, count) : block);
}

Id Builder::bind(uint32_t binding, StorageClass storage, TypeRef type) {
  const Id id = variable(storage, type);
  decorate(id, Decoration::DescriptorSet, {0});
  decorate(id, Decoration::Binding, {binding});
  return id;
}

void Builder::decorate(Id target, Decoration decoration, const List& operands) {
  append(annotations, Op::Decorate, joined({target, word(decoration)}, operands));
}

void Builder::decorate_member(TypeRef type, uint32_t member, Decoration decoration,
                              const List& operands) {
  append(annotations, Op::MemberDecorate, joined({type->id, member, word(decoration)}, operands));
}

List Builder::finish(Id main, uint32_t invocations, ExecutionModel stage) const {
  const auto bound = static_cast<uint32_t>(types_by_id_.size());
  List words = {binary::kMagic, 0x10000 | minor_version_ << 8, 0, bound, 0};
  for (const uint32_t capability : capabilities_) append(words, Op::Capability, {capability});
  const bool physical = has(Capability::PhysicalStorageBufferAddresses);
  const std::pair<bool, const char*> extensions[] = {
      {has(Capability::UntypedPointersKHR), "SPV_KHR_untyped_pointers"},
      {physical && minor_version_ < 5, "SPV_KHR_physical_storage_buffer"},
      {has(Capability::ShaderNonUniform) && minor_version_ < 5, "SPV_EXT_descriptor_indexing"},
      {terminates && minor_version_ < 6, "SPV_KHR_terminate_invocation"},
      {has(Capability::DemoteToHelperInvocation) && minor_version_ < 6,
       "SPV_EXT_demote_to_helper_invocation"},
      {debug_info_ && minor_version_ < 6, "SPV_KHR_non_semantic_info"}};
  for (const auto& [needed, name] : extensions) {
    if (needed) append(words, Op::Extension, with_string({}, name));
  }
  append(words, Op::ExtInstImport, with_string({glsl_}, "GLSL.std.450"));
  if (debug_info_) {
    append(words, Op::ExtInstImport,
           with_string({debug_info_}, "NonSemantic.Shader.DebugInfo.100"));
  }
  const AddressingModel addressing =
      physical ? AddressingModel::PhysicalStorageBuffer64 : AddressingModel::Logical;
  append(words, Op::MemoryModel, {word(addressing), word(MemoryModel::GLSL450)});
  append(words, Op::EntryPoint, joined(with_string({word(stage), main}, "main"), interface_));
  if (stage == ExecutionModel::GLCompute) {
    append(words, Op::ExecutionMode, {main, word(ExecutionMode::LocalSize), invocations, 1, 1});
  } else if (stage == ExecutionModel::Fragment) {
    append(words, Op::ExecutionMode, {main, word(ExecutionMode::OriginUpperLeft)});
  }
  for (const List* section : {&strings_, &names, &annotations, &globals_, &functions}) {
    extend(words, *section);
  }
  return words;
}

}  // namespace spry::generator
