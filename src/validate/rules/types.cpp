// Checks type declarations and makes their summaries.
#include <bit>
#include <utility>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum Capability;

uint32_t saturate(uint64_t value) { return uint32_t(std::min<uint64_t>(value, ~0u)); }

/// Takes over what `whole` inherits from a part.
void contain(Type& whole, const Type& part) {
  whole.holds |= part.holds;
  whole.depth = std::max(whole.depth, part.depth);
  whole.largest_scalar = std::max(whole.largest_scalar, part.largest_scalar);
}

void make_scalar(Type& type, Kind kind, uint32_t width, uint32_t holds) {
  type.scalar = &type;
  type.kind = kind;
  type.form = kScalar;
  type.width = width;
  type.count = type.locations = 1;
  type.holds |= holds;
  type.largest_scalar = uint8_t(width / 8);
}

void make_numerical(Type& type, Form form, const Type& element, uint32_t count) {
  type.element = &element;
  type.scalar = element.scalar;
  type.kind = element.kind;
  type.form = form;
  type.width = element.width;
  type.count = count;
  contain(type, element);
}

bool has_16_bit_storage(const Module& m) {
  return m.has(StorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16,
               WorkgroupMemoryExplicitLayout16BitAccessKHR);
}

bool check_int(Module& m, const Node& n, Type& type) {
  const uint32_t width = n.word(2);
  make_scalar(type, n.word(3) ? kSigned : kUnsigned, width,
              width == 8    ? kHoldsInt8
              : width == 16 ? kHoldsInt16
                            : Holds{});
  // spirv-val looks at the signedness of 32-bit integers only.
  if (rarely(n.word(3) > !m.has(Kernel))) {
    m.fail(
        n, StrictIf{width != 32},
        n.word(3) > 1 ? "the signedness must be 0 or 1" : "with Kernel, the signedness must be 0");
    if (width == 32) return false;
  }
  if (usually(width == 32)) return true;
  if (width && m.has(ArbitraryPrecisionIntegersALTERA)) return true;
  switch (width) {
    case 8:
      return m.has(Int8, StorageBuffer8BitAccess, StoragePushConstant8,
                   WorkgroupMemoryExplicitLayout8BitAccessKHR) ||
             m.fail(n, "8-bit integers need the capability Int8, or one for 8-bit storage");
    case 16:
      return m.has(Int16) || has_16_bit_storage(m) || m.has_extension("SPV_AMD_gpu_shader_int16") ||
             m.fail(n, "16-bit integers need the capability Int16, or one for 16-bit storage");
    case 64: return m.has(Int64) || m.fail(n, "64-bit integers need the capability Int64");
    default:
      return (width == 4 && m.has(Int4TypeINTEL)) ||
             m.fail(n, "an integer has 8, 16, 32 or 64 bits");
  }
}

bool check_float(Module& m, const Node& n, Type& type) {
  const uint32_t width = n.word(2);
  if (rarely(n.size > 3)) {
    const bool bfloat = FPEncoding(n.word(3)) == FPEncoding::BFloat16KHR;
    make_scalar(type, bfloat ? kBFloat : kFloat8, width, kHoldsEncodedFloat);
    return width == (bfloat ? 16 : 8) || m.fail(n, "this encoding has ", bfloat ? 16 : 8, " bits");
  }
  make_scalar(type, kFloat, width, width == 16 ? kHoldsFloat16 : Holds{});
  if (usually(width == 32)) return true;
  switch (width) {
    case 16:
      return m.has(Float16, Float16Buffer) || has_16_bit_storage(m) ||
             m.has_extension("SPV_AMD_gpu_shader_half_float") ||
             m.has_extension("SPV_AMD_gpu_shader_half_float_fetch") ||
             m.fail(n, "16-bit floats need the capability Float16, or one for 16-bit storage");
    case 64: return m.has(Float64) || m.fail(n, "64-bit floats need the capability Float64");
    default: return m.fail(n, "a float without an encoding has 16, 32 or 64 bits");
  }
}

bool check_vector(Module& m, const Node& n, Type& type) {
  const Type& component = m.type(n, 2);
  const bool by_id = n.op == Op::TypeVectorIdEXT;
  const uint32_t count = rarely(by_id) ? saturate(m.integer(n, 3).value_or(0)) : n.word(3);
  if (rarely(component.form != kScalar) &&
      !(component.is_pointer() && m.has(MaskedGatherScatterINTEL))) {
    return m.fail(n, "the component type must be a scalar type, not ", m.def(n, 2));
  }
  make_numerical(type, kVector, component, count);
  type.locations = component.width == 64 && count > 2 ? 2 : 1;
  if (usually((count - 2 <= 2) & !by_id)) return true;
  if (count > 4 || (by_id && !count)) type.holds |= kHoldsLongVector;
  if (by_id) {
    if (!count) type.holds |= kHoldsSpecVector;
    if (!m.def(n, 3).is_constant() || !m.type_of(n, 3).is32(kInt) || m.integer(n, 3) == 0u) {
      return m.fail(n, "the component count must be a positive integer constant of 32 bits");
    }
    if (!m.has(LongVectorEXT)) type.holds |= kHoldsCooperativeVector;
    return m.has(LongVectorEXT) || component.is(kNumber) ||
           m.fail(n, "the component type must be numerical");
  }
  if (count && m.has(LongVectorEXT, VectorAnyINTEL)) return true;
  if (!is_any(count, 8u, 16u)) {
    return m.fail(n, Vuid{"None-12295"}, "a vector has 2, 3 or 4 components, not ", count);
  }
  return m.has(Vector16) || m.fail(n, count, " components need the capability Vector16");
}

bool check_matrix(Module& m, const Node& n, Type& type) {
  const Type& column = m.type(n, 2);
  if (!column.is(kAnyFloat, kVector)) return m.fail(n, "the column type must be a float vector");
  if (n.word(3) < 2 || n.word(3) > 4) return m.fail(n, "a matrix has 2, 3 or 4 columns");
  make_numerical(type, kMatrix, column, n.word(3));
  type.holds |= kHoldsMatrix;
  type.locations = column.locations * type.count;
  return true;
}

[[gnu::cold]] bool check_cooperative_matrix(Module& m, const Node& n, Type& type) {
  const Type& component = m.type(n, 2);
  if (!component.is(kNumber)) return m.fail(n, "the component type must be a numerical scalar");
  make_numerical(type, kCooperativeMatrix, component, 0);
  type.holds |= kHoldsCooperativeMatrix;
  if (component.kind == kBFloat && !m.has(BFloat16CooperativeMatrixKHR)) {
    return m.fail(n, "this component type needs the capability BFloat16CooperativeMatrixKHR");
  }
  if (component.kind == kFloat8 && !m.has(Float8CooperativeMatrixEXT)) {
    return m.fail(n, "this component type needs the capability Float8CooperativeMatrixEXT");
  }
  for (size_t word = 3; word < n.size; ++word) {
    if (m.def(n, word).is_constant() && m.type_of(n, word).is(kInt)) continue;
    return m.fail(n, m.def(n, word), " must be an integer constant");
  }
  const auto scope = Scope(m.integer(n, 3).value_or(uint32_t(Scope::Subgroup)));
  if (scope == Scope::Workgroup && !m.workgroup_matrix) m.workgroup_matrix = &n;
  return is_any(scope, Scope::Subgroup, Scope::Workgroup) ||
         m.fail(n, Vuid{"Scope-12243"}, "the scope must be Workgroup or Subgroup");
}

bool check_array(Module& m, const Node& n, Type& type) {
  const Type& element = m.type(n, 2);
  if (!element || element.op == Op::TypeVoid) {
    return m.fail(n, "the element must be a type other than void");
  }
  type.element = &element;
  type.innermost = element.innermost;
  contain(type, element);
  if (rarely(element.op == Op::TypeRuntimeArray) && m.vulkan) {
    return m.fail(n, Vuid{"OpTypeRuntimeArray-04680"}, "the element must not be a runtime array");
  }
  if (m.is_shader() && rarely(element.is_struct()) && m.is_block(element) &&
      m.decorations_of(n).has(Decoration::ArrayStride)) {
    return m.fail(n, "an array of blocks must not have an ArrayStride");
  }
  if (rarely(n.op != Op::TypeArray)) {
    type.holds |= kHoldsRuntimeArray | kHoldsNoNull;
    return true;
  }
  const Node& length = m.def(n, 3);
  if (!length.is_constant() || !length.result_type().is(kInt)) {
    return m.fail(n, "the length ", length, " must be an integer constant");
  }
  const std::optional<uint64_t> value = m.integer(length);
  if (value && (*value == 0 || (length.result_type().kind == kSigned && int64_t(*value) < 0))) {
    return m.fail(n, "the length must be at least 1");
  }
  type.count = saturate(value.value_or(0));
  type.holds |= value ? Holds{} : kHoldsSpecArray;
  type.locations = saturate(uint64_t{element.locations} * std::max(type.count, 1u));
  return true;
}

bool check_member(Module& m, const Node& n, const Type& type, uint32_t i) {
  const Type& member = m.member(type, i);
  if (!member || member.op == Op::TypeVoid) {
    return m.fail(n, "member ", i, " must have a type other than void");
  }
  if (rarely(member.is_struct()) && m.decorations_of(member, 0).has(Decoration::BuiltIn)) {
    return m.fail(n, member, " has built-in members, so it cannot be a member itself");
  }
  const bool block = m.decorations_of(n).has(Decoration::Block, Decoration::BufferBlock);
  if (member.contains(kHoldsBlock) && block) return m.fail(n, "a block must not contain a block");
  if (m.decorations_of(type, i).has(Decoration::BuiltIn) !=
      m.decorations_of(type, 0).has(Decoration::BuiltIn)) {
    return m.fail(n, "either all members are built-ins or none is");
  }
  if (rarely(!m.vulkan)) return true;
  if (rarely(member.op == Op::TypeRuntimeArray) && (i + 1 != type.count || !block)) {
    return m.fail(n, Vuid{"OpTypeRuntimeArray-04680"},
                  "a runtime array must be the last member of a Block or BufferBlock");
  }
  if (usually(!member.contains(kHoldsOpaque | kHoldsDescriptor))) return true;
  if (m.options.before_hlsl_legalization) return true;
  if (m.has(DescriptorHeapEXT, BindlessTextureNV)) {
    constexpr Vuid kVuid = {"DescriptorHeapEXT-11482"};
    if (member.contains(kHoldsSampledImage) && !m.has(BindlessTextureNV))
      return m.fail(n, kVuid, "member ", i, " must not be a sampled image");
    return !member.contains(kHoldsOpaque) ||
           m.strict(n, kVuid, "member ", i, " must not be opaque");
  }
  return m.fail(n, Vuid{"None-04667"}, "member ", i, " must not be opaque");
}

bool check_struct(Module& m, const Node& n, Type& type) {
  using enum Decoration;
  type.count = n.size - 2u;
  if (type.count > m.options.limits.struct_members) {
    return m.fail(n, ErrorCode::Limit, "a structure has at most ", m.options.limits.struct_members,
                  " members");
  }
  for (uint32_t i = 0; i < type.count; ++i) {
    if (!check_member(m, n, type, i)) return false;
    contain(type, m.member(type, i));
    type.locations = saturate(uint64_t{type.locations} + m.member(type, i).locations);
    const Decorations& own = m.decorations_of(type, i);
    type.holds |= own.has(Offset, MatrixStride) * kHoldsLayout |
                  own.has(Invariant) * kHoldsInvariant | own.has(Location) * kHoldsLocation;
  }
  if (m.decorations_of(n).has(Decoration::Block, BufferBlock)) type.holds |= kHoldsBlock;
  return ++type.depth <= m.options.limits.struct_depth ||
         m.fail(n, ErrorCode::Limit, "structures nest at most ", m.options.limits.struct_depth,
                " deep");
}

bool check_storage_class(Module& m, const Node& n, StorageClass storage) {
  using enum StorageClass;
  return usually(!is_any(storage, CrossWorkgroup, Generic, AtomicCounter, CodeSectionINTEL,
                         DeviceOnlyALTERA, HostOnlyALTERA)) ||
         !m.vulkan || m.fail(n, Vuid{"None-04643"}, "Vulkan has no storage class ", storage);
}

bool check_pointer(Module& m, const Node& n, Type& type) {
  if (!check_storage_class(m, n, type.storage)) return false;
  if (rarely(n.op == Op::TypeUntypedPointerKHR)) {
    using enum StorageClass;
    if (!m.vulkan) return true;
    if (type.storage == Workgroup && !m.has(WorkgroupMemoryExplicitLayoutKHR)) {
      return m.fail(n, "this needs the capability WorkgroupMemoryExplicitLayoutKHR");
    }
    if (type.storage == Image && !m.has(DescriptorHeapEXT))
      return m.fail(n, "this needs the capability DescriptorHeapEXT");
    return is_any(type.storage, Image, UniformConstant, Workgroup, StorageBuffer, Uniform,
                  PushConstant, PhysicalStorageBuffer) ||
           m.fail(n, Vuid{"OpTypeUntypedPointerKHR-11417"}, "an untyped pointer cannot be in ",
                  type.storage);
  }
  type.element = &m.type(n, 3);
  return *type.element || m.fail(n, "the pointee ", m.def(n, 3), " must be a type");
}

bool check_function_type(Module& m, const Node& n, Type& type) {
  type.element = &m.type(n, 2);
  type.count = n.size - 3u;
  if (!*type.element) return m.fail(n, "the return type ", m.def(n, 2), " must be a type");
  for (size_t word = 3; rarely(word < n.size); ++word) {
    if (m.type(n, word) && m.type(n, word).op != Op::TypeVoid) continue;
    return m.fail(n, "parameter ", word - 3, " must have a type other than void");
  }
  return type.count <= m.options.limits.function_args ||
         m.fail(n, ErrorCode::Limit, "a function has at most ", m.options.limits.function_args,
                " parameters");
}

bool summarize(Module& m, const Node& n, Type& type) {
  if (m.decorations_of(n).has(Decoration::ArrayStride) && !type.is_pointer()) {
    type.holds |= kHoldsLayout;
  }
  switch (n.op) {
    case Op::TypeBool: make_scalar(type, kBool, 0, kHoldsBool); return true;
    case Op::TypeInt: return check_int(m, n, type);
    case Op::TypeFloat: return check_float(m, n, type);
    case Op::TypeVector:
    case Op::TypeVectorIdEXT: return check_vector(m, n, type);
    case Op::TypeMatrix: return check_matrix(m, n, type);
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV: return check_cooperative_matrix(m, n, type);
    case Op::TypeArray:
    case Op::TypeRuntimeArray:
    case Op::TypeNodePayloadArrayAMDX: return check_array(m, n, type);
    case Op::TypeStruct: return check_struct(m, n, type);
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR: return check_pointer(m, n, type);
    case Op::TypeFunction: type.holds |= kHoldsNoNull; return check_function_type(m, n, type);
    case Op::TypeImage:
    case Op::TypeSampledImage:
      type.element = &m.type(n, 2);
      type.holds |=
          kHoldsDescriptor | kHoldsNoNull | (n.op == Op::TypeImage ? Holds{} : kHoldsSampledImage);
      return check_image(m, n);
    case Op::TypeTensorARM: return summarize_tensor(m, n, type);
    case Op::TypeBufferEXT:
      type.holds |= kHoldsDescriptor | kHoldsNoNull;
      return is_any(StorageClass(n.word(2)), StorageClass::Uniform, StorageClass::StorageBuffer) ||
             m.fail(n, "the storage class must be Uniform or StorageBuffer");
    case Op::TypeSampler:
    case Op::TypeAccelerationStructureKHR:
      type.holds |= kHoldsDescriptor | kHoldsNoNull;
      return true;
    case Op::TypeEvent:
    case Op::TypeDeviceEvent:
    case Op::TypeReserveId:
    case Op::TypeQueue: type.holds |= kHoldsOpaque; return true;
    case Op::TypeVoid: type.holds |= kHoldsNoNull; return true;
    case Op::TypeTensorLayoutNV:
    case Op::TypeTensorViewNV: type.holds |= kHoldsNoNull; return check_cooperative(m, n);
    default: type.holds |= kHoldsOpaque | kHoldsNoNull; return true;
  }
}

/// The first type that was entered with the same key as `type`, which may be `type` itself.
template <class Key>
const Type& intern(Module& m, const Type& type, Key key) {
  const Node& n = *type.node;
  uint64_t hash = n.data[0];
  for (size_t i = 2; i < n.size; ++i) hash = (hash ^ key(n, i)) * 0x9e3779b97f4a7c15 + (hash >> 32);
  const auto same = [&](const Node& other) {
    if (other.data[0] != n.data[0]) return false;
    size_t i = 2;
    while (i < n.size && key(n, i) == key(other, i)) ++i;
    return i == n.size;
  };
  for (size_t slot = size_t(hash ^ hash >> 32);; ++slot) {
    const Type*& entry = m.type_table[slot & (m.type_table.size() - 1)];
    if (usually(!entry)) return *(entry = &type);
    if (same(*entry->node)) return *entry;
  }
}

bool check_is_unique(Module& m, const Node& n, const Type& type) {
  if (is_any(n.op, Op::TypeArray, Op::TypeRuntimeArray, Op::TypeNodePayloadArrayAMDX,
             Op::TypeStruct, Op::TypePointer, Op::TypeUntypedPointerKHR)) {
    return true;
  }
  const Type& first =
      intern(m, type, [](const Node& node, size_t word) { return node.data[word]; });
  return usually(first == type) || m.has_extension("SPV_VALIDATOR_ignore_type_decl_unique") ||
         m.fail(n, "only aggregates and pointers may be declared twice, and this repeats ", first);
}

/// Aggregates logically match if their parts do, and their lengths are the same id.
void find_logical_classes(Module& m) {
  const auto key = [&](const Node& node, size_t word) {
    const Type& part = m.type(node, word);
    return part ? part.logical_class : node.word(word);
  };
  for (Type& type : m.types) type.logical_class = m.index(type);
  for (Type& type : m.types) {
    if ((type.op != Op::TypeArray && !type.is_struct()) || type.node->broken) continue;
    type.logical_class = intern(m, type, key).logical_class;
  }
}

}  // namespace

void prepare_types(Module& m) {
  m.type_table.assign(std::bit_ceil(2 * m.types.size()), nullptr);
  if (!m.is_shader()) return;
  m.storage_only = (m.has(Int8) ? Holds{} : kHoldsInt8) | (m.has(Int16) ? Holds{} : kHoldsInt16) |
                   (m.has(Float16) ? Holds{} : kHoldsFloat16);
}

bool check_type(Module& m, const Node& n) {
  Type& type = m.types[size_t(n.summary - m.types.data())];
  if (rarely(!summarize(m, n, type)) || rarely(!check_is_unique(m, n, type)))
    return m.sound = false;
  type.use_flags |= kRestricted * ((type.holds & m.storage_only) != 0);
  n.use_flags &= n.op == Op::TypeFunction ? ~kNoFunctionType : ~kNoDataType;
  return true;
}

bool check_forward_pointer(Module& m, const Node& n) {
  const Type& pointer = m.type(n, 1);
  if (!pointer.is_pointer()) return m.fail_hard(n, m.def(n, 1), " must be a pointer type");
  pointer.node->forward_pointer = true;
  if (pointer.storage != StorageClass(n.word(2))) {
    return m.fail_hard(n, "the storage class must be that of ", pointer, ": ", pointer.storage);
  }
  if (pointer.op == Op::TypePointer && !m.type(*pointer.node, 3).is_struct()) {
    return m.fail_hard(n, "a forward pointer must point to a structure");
  }
  return !m.vulkan || pointer.storage == StorageClass::PhysicalStorageBuffer ||
         m.fail_hard(n, Vuid{"OpTypeForwardPointer-04711"},
                     "the storage class must be PhysicalStorageBuffer");
}

bool logically_match(Module& m, const Type& a, const Type& b) {
  // Only instructions in functions ask, so the sweep has passed all types.
  if (!std::exchange(m.has_logical_classes, true)) find_logical_classes(m);
  return a.logical_class == b.logical_class;
}

}  // namespace spry::validation
