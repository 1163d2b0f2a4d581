// Loads, stores, copies, access chains, and what may be done with a logical pointer.
#include <bit>

#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using enum StorageClass;

bool is_untyped_chain(Op op) {
  return is_any(op, Op::UntypedAccessChainKHR, Op::UntypedInBoundsAccessChainKHR,
                Op::UntypedPtrAccessChainKHR, Op::UntypedInBoundsPtrAccessChainKHR);
}

bool has_element(Op op) {
  return is_any(op, Op::PtrAccessChain, Op::InBoundsPtrAccessChain, Op::UntypedPtrAccessChainKHR,
                Op::UntypedInBoundsPtrAccessChainKHR);
}

bool is_chain(Op op) {
  return is_any(op, Op::AccessChain, Op::InBoundsAccessChain) || has_element(op) ||
         is_untyped_chain(op);
}

bool is_logical(const Module& m, const Type& pointer) {
  return m.addressing == AddressingModel::Logical ||
         (m.addressing == AddressingModel::PhysicalStorageBuffer64 &&
          pointer.storage != PhysicalStorageBuffer);
}

bool may_vary(const Module& m, const Type& pointer) {
  return (pointer.storage == StorageBuffer && m.has(Capability::VariablePointersStorageBuffer)) ||
         (pointer.storage == Workgroup && m.has(Capability::VariablePointers));
}

size_t memory_operand_words(uint32_t mask) {
  using enum MemoryAccess;
  return 1 +
         size_t(std::popcount(mask & uint32_t(Aligned | MakePointerAvailable | MakePointerVisible |
                                              AliasScopeINTELMask | NoAliasINTELMask)));
}

/// Whether two structures have the same members at the same offsets. It compares one level.
bool same_layout(const Module& m, const Type& a, const Type& b) {
  if (!a.is_struct() || !logically_match(a, b)) return false;
  for (uint32_t i = 0; i < a.count; ++i) {
    const Decorations &x = m.decorations_of(a, i), &y = m.decorations_of(b, i);
    if (x.has(Decoration::Offset) && y.has(Decoration::Offset) && x.offset != y.offset)
      return false;
  }
  return true;
}

/// An untyped pointer has no type whose layout could be checked, so its accesses give one.
void note_layout(Module& m, const Type& type, const Type& pointer) {
  if (pointer.op == Op::TypeUntypedPointerKHR && m.vulkan && pointer.storage != UniformConstant) {
    m.laid_out.emplace_back(&type, pointer.storage);
  }
}

bool check_narrow_access(Module& m, const Node& n, const Type& data) {
  return !(data.holds & m.storage_only) || data.form ||
         m.fail(n, "8- or 16-bit data is moved as a scalar, a vector or a matrix");
}

bool check_load(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const Type& pointer = m.type_of(n, 3);
  if (!pointer.is_pointer()) return m.fail(n, m.def(n, 3), " must be a pointer");
  if (*pointer.element != result && pointer.op == Op::TypePointer) {
    return m.fail(n, "the result type must be ", *pointer.element, ", which ", m.def(n, 3),
                  " points to");
  }
  if ((result.holds & kHoldsRuntimeArray) && !m.options.before_hlsl_legalization) {
    return m.fail(n, "a runtime array cannot be loaded");
  }
  note_layout(m, result, pointer);
  return check_narrow_access(m, n, result) && check_memory_operands(m, n, 4, pointer, kRead);
}

bool check_writable(Module& m, const Node& n, const Node& target) {
  const StorageClass storage = target.result_type().storage;
  if (is_any(storage, UniformConstant, Input, PushConstant, ShaderRecordBufferKHR)) {
    return m.fail(n, target, " points into ", storage, ", which is read-only");
  }
  if (storage == HitAttributeKHR) {
    m.forbid(n, kAnyHit | kClosestHit, "writing a hit attribute", Vuid{"HitAttributeKHR-04703"});
  }
  if (!m.vulkan || storage != Uniform) return true;
  const Node& base = *target.base;
  return !base.is_variable() ||
         !m.decorations_of(*m.data_type(base).innermost).has(Decoration::Block) ||
         m.fail(n, Vuid{"Uniform-06925"}, base, " is a uniform block, which is read-only");
}

bool check_store(Module& m, const Node& n) {
  const Type& pointer = m.type_of(n, 1);
  const Type& object = m.type_of(n, 2);
  if (!pointer.is_pointer()) return m.fail(n, m.def(n, 1), " must be a pointer");
  if (object.op == Op::TypeVoid) return m.fail(n, "void cannot be stored");
  if (*pointer.element != object && pointer.op == Op::TypePointer &&
      !(m.options.relax_struct_store && same_layout(m, *pointer.element, object))) {
    return m.fail(n, m.def(n, 1), " points to ", *pointer.element, ", but ", m.def(n, 2),
                  " has type ", object);
  }
  if ((object.holds & kHoldsDescriptor) && m.vulkan && !m.options.before_hlsl_legalization &&
      !m.has(Capability::BindlessTextureNV)) {
    return m.fail(n, Vuid{"OpTypeImage-06924"},
                  "images, samplers and acceleration structures cannot be stored");
  }
  note_layout(m, object, pointer);
  return check_writable(m, n, m.def(n, 1)) && check_narrow_access(m, n, object) &&
         check_memory_operands(m, n, 3, pointer, kWrite);
}

bool check_copy_size(Module& m, const Node& n) {
  const std::optional<uint64_t> size = m.integer(n, 3);
  if (size && (*size == 0 || (m.type_of(n, 3).kind == kSigned && int64_t(*size) < 0))) {
    return m.fail(n, "the size must be positive");
  }
  return true;
}

bool check_copy(Module& m, const Node& n) {
  const Type& target = m.type_of(n, 1);
  const Type& source = m.type_of(n, 2);
  if (n.op == Op::CopyMemory) {
    const Type& data = *target.element ? *target.element : *source.element;
    if (!data || data.op == Op::TypeVoid || (*source.element && *source.element != data)) {
      return m.fail(n, "both pointers must point to the same type, which is not void");
    }
    if (data.holds & m.storage_only) return m.fail(n, "8- or 16-bit data cannot be copied");
  } else if (!check_copy_size(m, n)) {
    return false;
  }
  if (!check_writable(m, n, m.def(n, 1))) return false;
  const size_t first = n.op == Op::CopyMemory ? 3 : 4;
  const size_t second = first + memory_operand_words(n.word(first));
  if (second >= n.size) {
    return check_memory_operands(m, n, first, target, kRead | kWrite) &&
           check_memory_operands(m, n, first, source, kRead | kWrite);
  }
  if (m.version < 0x10400) return m.fail(n, "two memory operands need SPIR-V 1.4");
  return check_memory_operands(m, n, first, target, kWrite) &&
         check_memory_operands(m, n, second, source, kRead);
}

bool check_element_base(Module& m, const Node& n, const Type& base) {
  if (m.has(Capability::Shader) && !is_untyped_chain(n.op) &&
      (is_any(base.storage, Uniform, StorageBuffer, PhysicalStorageBuffer, PushConstant) ||
       (base.storage == Workgroup && m.has(Capability::WorkgroupMemoryExplicitLayoutKHR))) &&
      !m.decorations_of(base).has(Decoration::ArrayStride)) {
    return m.fail(n, "the base's type ", base, " needs an ArrayStride");
  }
  if (!m.vulkan || base.storage == PhysicalStorageBuffer) return true;
  if (!is_any(base.storage, Workgroup, StorageBuffer)) {
    return m.has(Capability::UntypedPointersKHR) ||
           m.fail(n, Vuid{"Base-07650"}, "the base cannot be in ", base.storage);
  }
  return may_vary(m, base) || m.has(Capability::UntypedPointersKHR) ||
         m.fail(n, Vuid{base.storage == Workgroup ? "Base-07651" : "Base-07652"}, "a base in ",
                base.storage, " needs a VariablePointers capability");
}

bool check_chain(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const bool untyped = is_untyped_chain(n.op);
  const Op wanted = untyped ? Op::TypeUntypedPointerKHR : Op::TypePointer;
  if (result.op != wanted) return m.fail(n, "the result type must be an ", wanted);
  size_t word = untyped ? 4 : 3;
  const Type& base = m.type_of(n, word);
  if (!(untyped ? base.is_pointer() : base.op == wanted)) {
    return m.fail(n, "the base ", m.def(n, word), " must be a pointer");
  }
  n.base = m.def(n, word).base;
  if (base.storage != result.storage) {
    return m.fail(n, "the result must point into ", base.storage, ", as the base does");
  }
  const Type* type = untyped ? &m.type(n, 3) : base.element;
  if (untyped && (!*type || type->is_pointer())) {
    return m.fail(n, "the base type must be a type, and not a pointer");
  }
  if (untyped) note_layout(m, *type, base);
  if (has_element(n.op)) {
    if (!expect(m, n, ++word, patterns::kInteger, "the element")) return false;
    if (!check_element_base(m, n, base)) return false;
  }
  if (n.size - ++word > m.options.limits.access_chain_indexes) {
    return m.fail(n, "an access chain has at most ", m.options.limits.access_chain_indexes,
                  " indices");
  }
  for (; word < n.size; ++word) {
    const Node& index = m.def(n, word);
    if (!index.result_type().is(kInt)) return m.fail(n, "the index ", index, " must be an integer");
    const std::optional<uint64_t> value = m.integer(index);
    if (type->is_struct()) {
      if (!value) return m.fail(n, "the index ", index, " into a structure must be an OpConstant");
      if (*value >= type->count) return m.fail(n, *type, " has no member ", index);
      type = &m.member(*type, uint32_t(*value));
    } else if ((type->form & ~kScalar) || type->is_array() ||
               type->op == Op::TypeNodePayloadArrayAMDX) {
      if (value && int64_t(*value) < 0 && index.result_type().kind == kSigned &&
          is_logical(m, base)) {
        return m.fail(n, "the index ", index, " into a logical pointer must not be negative");
      }
      type = type->element;
    } else {
      return m.fail(n, "there are too many indices: ", *type, " is not a composite");
    }
  }
  return untyped || *result.element == *type ||
         m.fail(n, "the indices select a ", *type, ", but the result points to ", *result.element);
}

bool check_array_length(Module& m, const Node& n) {
  const bool untyped = n.op == Op::UntypedArrayLengthKHR;
  const Type& pointer = m.type_of(n, untyped ? 4 : 3);
  const Type& structure = untyped ? m.type(n, 3) : *pointer.element;
  if (!structure.is_struct() ||
      pointer.op != (untyped ? Op::TypeUntypedPointerKHR : Op::TypePointer)) {
    return m.fail(n, "the operand must point to a structure");
  }
  const uint32_t member = n.word(n.size - 1u);
  if (member + 1 != structure.count || m.member(structure, member).op != Op::TypeRuntimeArray) {
    return m.fail(n, "the member must be the structure's last, and a runtime array");
  }
  return !m.vulkan || pointer.storage != Uniform ||
         !m.decorations_of(structure).has(Decoration::Block) ||
         m.fail(n, Vuid{"OpArrayLength-11805"}, "a uniform block's array has no known length");
}

bool check_comparison(Module& m, const Node& n) {
  const Type& a = m.type_of(n, 3);
  const Type& b = m.type_of(n, 4);
  const bool typed = n.op == Op::PtrDiff || (a.op == Op::TypePointer && b.op == Op::TypePointer);
  if (typed ? a != b : a.storage != b.storage) {
    return m.fail(n, "both pointers must have the same type");
  }
  if (m.addressing != AddressingModel::Logical) {
    return a.storage != PhysicalStorageBuffer ||
           m.fail(n, "pointers into PhysicalStorageBuffer cannot be compared");
  }
  return may_vary(m, a) || m.fail(n, "comparing logical pointers needs variable pointers into ",
                                  "StorageBuffer or Workgroup");
}

}  // namespace

bool check_memory_operands(Module& m, const Node& n, size_t word, const Type& pointer, int access) {
  using enum MemoryAccess;
  const uint32_t mask = n.word(word);
  const bool physical = pointer.storage == PhysicalStorageBuffer;
  if (!mask && !physical) return true;
  if (has_bit(mask, Aligned)) {
    const uint32_t alignment = n.word(++word);
    if (!std::has_single_bit(alignment)) return m.fail(n, "the alignment must be a power of two");
    if (physical && m.vulkan && alignment < pointer.element->largest_scalar) {
      return m.fail(n, Vuid{"PhysicalStorageBuffer64-06314"}, "the alignment must be at least ",
                    pointer.element->largest_scalar, ", the size of the largest scalar");
    }
  } else if (physical && n.info->op_class == grammar::OpClass::Memory) {
    return m.fail(n, Vuid{"PhysicalStorageBuffer64-04708"},
                  "an access to PhysicalStorageBuffer needs the Aligned operand");
  }
  for (const MemoryAccess bit : {MakePointerAvailable, MakePointerVisible}) {
    if (!has_bit(mask, bit)) continue;
    const Part name(grammar::OperandKind::MemoryAccess, uint32_t(bit));
    if (!(access & (bit == MakePointerAvailable ? kWrite : kRead))) {
      return m.fail(n, name, " is not for a ", access == kRead ? "read" : "write");
    }
    if (!has_bit(mask, NonPrivatePointer)) return m.fail(n, name, " needs NonPrivatePointer");
    if (!check_memory_scope(m, n, ++word)) return false;
  }
  return !has_bit(mask, NonPrivatePointer) ||
         is_any(pointer.storage, Uniform, Workgroup, CrossWorkgroup, Generic, Image, StorageBuffer,
                PhysicalStorageBuffer, TaskPayloadWorkgroupEXT) ||
         m.fail(n, "NonPrivatePointer is not for a pointer into ", pointer.storage);
}

bool check_pointer_result(Module& m, const Node& n) {
  n.base = n.op == Op::CopyObject ? m.def(n, 3).base : &n;
  const Type& pointer = n.result_type();
  if ((is_chain(n.op) && !has_element(n.op)) || n.is_variable() || !is_logical(m, pointer) ||
      m.options.relax_logical_pointer) {
    return true;
  }
  switch (n.op) {
    case Op::FunctionParameter:
    case Op::CopyObject:
    case Op::Undef:
    case Op::ImageTexelPointer:
    case Op::UntypedImageTexelPointerEXT:
    case Op::BufferPointerEXT:
    case Op::RawAccessChainNV:
    case Op::AllocateNodePayloadsAMDX:
    case Op::SpecConstantOp: return true;
    case Op::UntypedPtrAccessChainKHR:
    case Op::PtrAccessChain:
    case Op::Select:
    case Op::Phi:
    case Op::FunctionCall:
    case Op::Load:
    case Op::ConstantNull:
      if (!may_vary(m, pointer)) {
        return m.fail(n, n.op, " gives a logical pointer only into StorageBuffer or Workgroup, and",
                      " with the matching VariablePointers capability");
      }
      return n.op == Op::ConstantNull || !(pointer.element->holds & kHoldsMatrix) ||
             m.fail(n, "a variable pointer must not point to a matrix, or to what holds one");
    default: return m.fail(n, n.op, " cannot give a logical pointer");
  }
}

bool check_pointer_use(Module& m, const Node& n, const Node& pointer) {
  // Everything else either takes pointers or has a signature that refuses them.
  if (!is_any(n.op, Op::CompositeConstruct, Op::CompositeInsert, Op::Bitcast, Op::ConstantComposite,
              Op::SpecConstantComposite, Op::CompositeConstructReplicateEXT)) {
    return true;
  }
  return !is_logical(m, pointer.result_type()) || m.options.relax_logical_pointer ||
         m.fail(n, n.op, " cannot take the logical pointer ", pointer);
}

bool check_memory(Module& m, const Node& n) {
  switch (n.op) {
    case Op::Load: return check_load(m, n);
    case Op::Store: return check_store(m, n);
    case Op::Variable:
    case Op::UntypedVariableKHR: return check_variable(m, n);
    case Op::CopyMemory:
    case Op::CopyMemorySized: return check_copy(m, n);
    case Op::ArrayLength:
    case Op::UntypedArrayLengthKHR: return check_array_length(m, n);
    case Op::PtrEqual:
    case Op::PtrNotEqual:
    case Op::PtrDiff: return check_comparison(m, n);
    case Op::ImageTexelPointer:
    case Op::UntypedImageTexelPointerEXT: return check_image(m, n);
    case Op::BufferPointerEXT:
      return is_any(n.result_type().storage, Uniform, StorageBuffer) ||
             m.fail(n, "the result must point into Uniform or StorageBuffer");
    default: return is_chain(n.op) ? check_chain(m, n) : check_special(m, n);
  }
}

}  // namespace spry::validation
