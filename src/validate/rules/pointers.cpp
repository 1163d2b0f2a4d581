// Access chains, and what may be done with a logical pointer.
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

[[gnu::cold]] bool check_element_base(Module& m, const Node& n, const Type& base) {
  if (m.is_shader() && (!is_untyped_chain(n.op) || base.op == Op::TypePointer) &&
      (is_any(base.storage, Uniform, StorageBuffer, PhysicalStorageBuffer, PushConstant) ||
       (base.storage == Workgroup && m.has(Capability::WorkgroupMemoryExplicitLayoutKHR))) &&
      !m.decorations_of(base).has(Decoration::ArrayStride, Decoration::ArrayStrideIdEXT)) {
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

[[gnu::cold]] bool check_base_type(Module& m, const Node& n, const Type& type) {
  if (!type || type.is_pointer())
    return m.fail(n, "the base type must be a type, and not a pointer");
  const auto is_block_array = [&](const Type& t) { return t.is_array() && m.is_block(t); };
  const Node& base = m.def(n, 4);
  const Type& held = base.is_variable() ? m.data_type(base) : *base.result_type().element;
  if (held && type != held && (is_block_array(type) || is_block_array(held))) {
    return m.fail(n, "an array of blocks cannot be reinterpreted");
  }
  if (has_element(n.op) && type.is_struct() && m.is_block(type) &&
      m.integer(n, 5).value_or(0) != 0) {
    return m.fail(n, "the element must be zero, since the base type is a block");
  }
  return lay_out(m, n, type, base.result_type());
}

/// Vulkan has a capability for each kind of descriptor whose array takes a variable index.
[[gnu::noinline]] void check_descriptor_index(Module& m, const Node& n, const Type& descriptor) {
  using enum Capability;
  const auto needs = [&](Capability capability, const char* vuid) {
    if (!m.has(capability))
      m.warn(n, "a variable index into this array should come with the capability ", capability,
             Vuid{vuid});
  };
  // Front ends leave these capabilities out, and an author cannot add them.
  if (!m.vulkan || m.options.lenient || m.has(DescriptorHeapEXT)) return;
  const Node& image =
      *(descriptor.op == Op::TypeSampledImage ? *descriptor.element : descriptor).node;
  const bool storage = image.word(7) == 2;
  if (descriptor.is_struct()) {
    if (is_uniform_block(m, *n.base)) {
      needs(UniformBufferArrayDynamicIndexing, "UniformBufferArrayDynamicIndexing-10127");
    } else if (m.is_block(descriptor) &&
               is_any(n.result_type().storage, StorageClass::Uniform, StorageBuffer)) {
      needs(StorageBufferArrayDynamicIndexing, "StorageBufferArrayDynamicIndexing-10129");
    }
  } else if (!is_any(image.op, Op::TypeImage, Op::TypeSampler) ||
             n.result_type().storage != UniformConstant) {
    return;
  } else if (Dim(image.word(3)) == Dim::SubpassData) {
    needs(InputAttachmentArrayDynamicIndexing, "InputAttachmentArrayDynamicIndexing-10131");
  } else if (Dim(image.word(3)) == Dim::Buffer) {
    if (storage)
      needs(StorageTexelBufferArrayDynamicIndexing, "StorageTexelBufferArrayDynamicIndexing-10133");
    if (!storage)
      needs(UniformTexelBufferArrayDynamicIndexing, "UniformTexelBufferArrayDynamicIndexing-10132");
  } else {
    if (storage) needs(StorageImageArrayDynamicIndexing, "StorageImageArrayDynamicIndexing-10130");
    if (!storage) needs(SampledImageArrayDynamicIndexing, "SampledImageArrayDynamicIndexing-10128");
  }
}

}  // namespace

bool is_access_chain(Op op) {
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

bool lay_out(Module& m, const Node& n, const Type& type, const Type& pointer) {
  if (pointer.op != Op::TypeUntypedPointerKHR || !m.vulkan) return true;
  if (!is_any(pointer.storage, UniformConstant, Image))
    m.laid_out.push_back({&type, pointer.storage, m.has(Capability::DescriptorHeapEXT)});
  return check_layout_is_allowed(m, n, type, pointer.storage);
}

bool check_chain(Module& m, const Node& n) {
  // OpAccessChain skips `check_operation`, and only a physical one has need of it.
  if (rarely(n.result_type().storage == PhysicalStorageBuffer) && n.op == Op::AccessChain)
    check_pointer_result(m, n);
  const Type& result = n.result_type();
  const bool untyped = is_untyped_chain(n.op);
  const Op wanted = untyped ? Op::TypeUntypedPointerKHR : Op::TypePointer;
  if (result.op != wanted) return m.fail(n, "the result type must be an ", wanted);
  size_t word = untyped ? 4 : 3;
  const Type& base = m.type_of(n, word);
  if (rarely(base.op != Op::TypePointer) && !(untyped && base.is_pointer())) {
    return m.fail(n, "the base ", m.def(n, word), " must be a pointer");
  }
  n.base = m.def(n, word).base;
  n.into_matrix = m.def(n, word).into_matrix;
  n.row_major = m.def(n, word).row_major;
  if (base.storage != result.storage) {
    return m.fail(n, "the result must point into ", base.storage, ", as the base does");
  }
  const Type* type = base.element;
  if (rarely(untyped)) {
    type = &m.type(n, 3);
    if (!check_base_type(m, n, *type)) return false;
  }
  if (rarely(has_element(n.op))) {
    if (!expect(m, n, ++word, patterns::kInteger, "the element")) return false;
    if (!check_element_base(m, n, base)) return false;
  }
  if (n.size - ++word > m.options.limits.access_chain_indexes) {
    return m.fail(n, ErrorCode::Limit, "an access chain has at most ",
                  m.options.limits.access_chain_indexes, " indices");
  }
  for (; word < n.size; ++word) {
    const Node& index = m.def(n, word);
    if (!index.result_type().is(kInt)) return m.fail(n, "the index ", index, " must be an integer");
    const std::optional<uint64_t> value = m.integer(index);
    if (type->is_struct()) {
      if (!value) return m.fail(n, "the index ", index, " into a structure must be an OpConstant");
      if (*value >= type->count) return m.fail(n, *type, " has no member ", index);
      if (rarely(base.storage == PhysicalStorageBuffer))
        n.row_major = m.decorations_of(*type, uint32_t(*value)).has(Decoration::RowMajor);
      type = &m.member(*type, uint32_t(*value));
    } else if ((type->form & ~kScalar) || type->is_array() ||
               type->op == Op::TypeNodePayloadArrayAMDX) {
      if (rarely(int64_t(value.value_or(0)) < 0) && index.result_type().kind == kSigned &&
          is_logical(m, base)) {
        return m.fail(n, "the index ", index, " into a logical pointer must not be negative");
      }
      if (type->contains(kHoldsDescriptor | kHoldsBlock) && !index.is_constant())
        check_descriptor_index(m, n, *type->innermost);
      if (type->form == kMatrix) n.into_matrix = true;
      type = type->element;
    } else {
      return m.fail(n, StrictIf{m.def(n.result).op == Op::SpecConstantOp},
                    "there are too many indices: ", *type, " is not a composite");
    }
  }
  return usually(*result.element == *type) || untyped ||
         m.fail(n, "the indices select a ", *type, ", but the result points to ", *result.element);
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

bool check_pointer_result(Module& m, const Node& n) {
  if (n.op == Op::CopyObject) n.base = m.def(n, 3).base;
  const Type& pointer = n.result_type();
  n.into_matrix = n.op == Op::CopyObject && m.def(n, 3).into_matrix;
  n.row_major = n.op == Op::CopyObject && m.def(n, 3).row_major;
  if (pointer.storage == PhysicalStorageBuffer &&
      (pointer.element->innermost->is_struct() || (pointer.element->is_array() && m.vulkan)))
    m.laid_out.push_back({pointer.element, pointer.storage});
  if ((is_access_chain(n.op) && !has_element(n.op)) || n.is_variable() || !is_logical(m, pointer) ||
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
    case Op::ConstantFunctionPointerINTEL:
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
      if (n.op != Op::ConstantNull) m.variable_pointers.push_back(&n);
      return true;
    default: return m.fail(n, n.op, " cannot give a logical pointer");
  }
}

bool check_pointer_use(Module& m, const Node& n, const Node& pointer) {
  if (rarely(pointer.row_major) && pointer.into_matrix && m.vulkan &&
      !is_any(n.op, Op::Load, Op::Store) && !is_access_chain(n.op)) {
    m.strict(n, Vuid{"PhysicalStorageBuffer64-04709"}, pointer,
             " points into a RowMajor matrix, so it may only be loaded or stored");
  }
  // Everything else either takes pointers or has a signature that refuses them.
  if (!is_any(n.op, Op::CompositeConstruct, Op::CompositeInsert, Op::Bitcast, Op::ConstantComposite,
              Op::SpecConstantComposite, Op::CompositeConstructReplicateEXT)) {
    return true;
  }
  return !is_logical(m, pointer.result_type()) || m.options.relax_logical_pointer ||
         m.fail(n, n.op, " cannot take the logical pointer ", pointer);
}

}  // namespace spry::validation
