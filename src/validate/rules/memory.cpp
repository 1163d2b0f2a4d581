// Loads, stores and copies.
#include <bit>
#include <set>
#include <vector>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum StorageClass;

/// Whether two structures have the same members at the same offsets.
[[gnu::cold]] bool same_layout(Module& m, const Type& first, const Type& second) {
  if (!first.is_struct() || !logically_match(m, first, second)) return false;
  std::set<std::pair<const Type*, const Type*>> seen;
  for (std::vector open = {std::pair(&first, &second)}; !open.empty();) {
    const auto [a, b] = open.back();
    open.pop_back();
    if (a == b || !a->is_struct() || !seen.emplace(a, b).second || !m.spend(a->count)) continue;
    for (uint32_t i = 0; i < a->count; ++i) {
      const Decorations &x = m.decorations_of(*a, i), &y = m.decorations_of(*b, i);
      if (x.has(Decoration::Offset) && y.has(Decoration::Offset) && x.offset != y.offset)
        return false;
      open.emplace_back(m.member(*a, i).innermost, m.member(*b, i).innermost);
    }
  }
  return true;
}

/// Whether `data` is numerical or Boolean, and `pointer` is a logical pointer to it.
bool is_plain_access(const Type& pointer, const Type& data) {
  return (pointer.op == Op::TypePointer) & (*pointer.element == data) & (data.kind != 0) &
         (pointer.storage != PhysicalStorageBuffer);
}

bool check_narrow_access(Module& m, const Node& n, const Type& data) {
  return !data.contains(m.storage_only) || data.form ||
         m.fail(n, "8- or 16-bit data is moved as a scalar, a vector or a matrix");
}

bool is_heap(const Module& m, const Node& variable, BuiltIn heap) {
  return m.decorations_of(variable).has(Decoration::BuiltIn) &&
         m.decorations_of(variable).built_in == heap;
}

[[gnu::noinline]] bool check_descriptor_source(Module& m, const Node& n) {
  const Node& base = *m.def(n, 3).base;
  const Op op = n.result_type().op;
  if (!m.has(Capability::DescriptorHeapEXT) || !base.is_variable() ||
      is_any(base.result_type().storage, Function, Private) ||
      !is_any(op, Op::TypeSampler, Op::TypeImage, Op::TypeAccelerationStructureKHR)) {
    return true;
  }
  const BuiltIn heap = op == Op::TypeSampler ? BuiltIn::SamplerHeapEXT : BuiltIn::ResourceHeapEXT;
  return is_heap(m, base, heap) || m.decorations_of(base).has(Decoration::Binding) ||
         m.fail(n,
                Vuid{op == Op::TypeSampler ? "Result-11336"
                     : op == Op::TypeImage ? "Result-11337"
                                           : "Result-11339"},
                base, " must have a binding, or be the ", heap);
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
  return !is_uniform_block(m, *target.base) ||
         m.fail(n, Vuid{"Uniform-06925"}, *target.base, " is a uniform block, which is read-only");
}

/// In bytes.
uint32_t smallest_access(const Module& m, StorageClass storage) {
  return allows_narrow(m, storage, 8) ? 1 : allows_narrow(m, storage, 16) ? 2 : 4;
}

bool check_copy_size(Module& m, const Node& n) {
  const std::optional<uint64_t> size = m.integer(n, 3);
  if (size && (*size == 0 || (m.type_of(n, 3).kind == kSigned && int64_t(*size) < 0))) {
    return m.fail(n, "the size must be positive");
  }
  if (!size || !m.is_shader()) return true;
  const uint32_t unit = std::max(smallest_access(m, m.type_of(n, 1).storage),
                                 smallest_access(m, m.type_of(n, 2).storage));
  return *size % unit == 0 ||
         m.fail(n, Vuid{"VUID-RuntimeSpirv-Size-11165"}, "the size must be a multiple of ", unit);
}

[[gnu::cold]] bool check_copy(Module& m, const Node& n) {
  const Type& target = m.type_of(n, 1);
  const Type& source = m.type_of(n, 2);
  if (n.op == Op::CopyMemory) {
    const Type& data = *target.element ? *target.element : *source.element;
    if (!data || data.op == Op::TypeVoid || (*source.element && *source.element != data)) {
      return m.fail(n, "both pointers must point to the same type, which is not void");
    }
    if (data.contains(m.storage_only)) return m.fail(n, "8- or 16-bit data cannot be copied");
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

[[gnu::cold]] bool check_raw_chain(Module& m, const Node& n) {
  using enum RawAccessChainOperands;
  const Type& result = n.result_type();
  if (result.op != Op::TypePointer ||
      !is_any(result.storage, StorageBuffer, PhysicalStorageBuffer, Uniform) ||
      is_any(result.element->op, Op::TypeArray, Op::TypeMatrix, Op::TypeStruct)) {
    return m.fail(n, "the result must point to a scalar or a vector in a buffer");
  }
  const uint32_t robustness = n.word(7);
  if (robustness && (result.storage == PhysicalStorageBuffer || !std::has_single_bit(robustness))) {
    return m.fail(n, "a chain has at most one kind of robustness, and a physical one has none");
  }
  return !has_bit(robustness, RobustnessPerElementNV) || m.integer(n, 4) != 0u ||
         m.fail(n, "robustness for each element needs a stride that is not zero");
}

[[gnu::cold]] bool check_array_length(Module& m, const Node& n) {
  const bool untyped = n.op == Op::UntypedArrayLengthKHR;
  const Type& pointer = m.type_of(n, untyped ? 4 : 3);
  const Type& structure = untyped ? m.type(n, 3) : *pointer.element;
  if (!structure.is_struct() ||
      pointer.op != (untyped ? Op::TypeUntypedPointerKHR : Op::TypePointer)) {
    return m.fail(n, "the operand must point to a structure");
  }
  if (const Node& base = *m.def(n, untyped ? 4 : 3).base;
      is_logical(m, pointer) && !m.options.relax_logical_pointer &&
      is_any(base.op, Op::Select, Op::Phi, Op::Load, Op::FunctionCall)) {
    return m.fail(n, "the operand must not be a variable pointer");
  }
  const uint32_t member = n.word(n.size - 1u);
  if (member + 1 != structure.count || m.member(structure, member).op != Op::TypeRuntimeArray) {
    return m.fail(n, "the member must be the structure's last, and a runtime array");
  }
  return !m.vulkan || pointer.storage != Uniform ||
         !m.decorations_of(structure).has(Decoration::Block) ||
         m.fail(n, Vuid{"OpArrayLength-11805"}, "a uniform block's array has no known length");
}

}  // namespace

bool is_uniform_block(const Module& m, const Node& variable) {
  return variable.is_variable() && variable.result_type().storage == Uniform &&
         m.decorations_of(*m.data_type(variable).innermost).has(Decoration::Block);
}

size_t memory_operand_words(uint32_t mask) {
  using enum MemoryAccess;
  return 1 +
         size_t(std::popcount(mask & uint32_t(Aligned | MakePointerAvailable | MakePointerVisible |
                                              AliasScopeINTELMask | NoAliasINTELMask)));
}

bool check_memory_mask(Module& m, const Node& n, size_t word, const Type& pointer, int access) {
  using enum MemoryAccess;
  const uint32_t mask = n.word(word);
  const bool physical = pointer.storage == PhysicalStorageBuffer;
  if (has_bit(mask, Aligned)) {
    const uint32_t alignment = n.word(++word);
    if (!std::has_single_bit(alignment)) return m.fail(n, "the alignment must be a power of two");
    const Type& data = *pointer.element ? *pointer.element
                       : n.has_type     ? n.result_type()
                                        : m.type_of(n, 2);
    if (physical && n.op != Op::CopyMemorySized && alignment < data.largest_scalar) {
      return m.fail(n, Vuid{"PhysicalStorageBuffer64-06314"}, "the alignment must be at least ",
                    data.largest_scalar, ", the size of the largest scalar");
    }
  } else if (physical && n.op_class() == OpClass::Memory) {
    return m.fail(n, Vuid{"PhysicalStorageBuffer64-04708"},
                  "an access to PhysicalStorageBuffer needs the Aligned operand");
  }
  for (const MemoryAccess bit : {MakePointerAvailable, MakePointerVisible}) {
    if (!has_bit(mask, bit)) continue;
    const Part name(OperandKind::MemoryAccess, uint32_t(bit));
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

bool check_load(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const Type& pointer = m.type_of(n, 3);
  const bool is_plain = is_plain_access(pointer, result);
  if (usually(is_plain & (n.size == 4) & (pointer.storage != Output))) {
    return true;
  }
  if (result.is_pointer() && !check_pointer_result(m, n)) return false;
  if (!pointer.is_pointer()) return m.fail(n, m.def(n, 3), " must be a pointer");
  if (*pointer.element != result && pointer.op == Op::TypePointer) {
    return m.fail(n, "the result type must be ", *pointer.element, ", which ", m.def(n, 3),
                  " points to");
  }
  if (result.contains(kHoldsRuntimeArray) && !m.options.before_hlsl_legalization) {
    return m.fail(n, "a runtime array cannot be loaded");
  }
  if (pointer.storage == Output) m.forbid(n, kMeshExt, "reading an output", Vuid{"MeshEXT-07107"});
  if (result.contains(kHoldsDescriptor) && m.vulkan && !check_descriptor_source(m, n)) return false;
  return (pointer.op == Op::TypePointer || lay_out(m, n, result, pointer)) &&
         check_narrow_access(m, n, result) && check_memory_operands(m, n, 4, pointer, kRead);
}

bool check_store(Module& m, const Node& n) {
  const Type& pointer = m.type_of(n, 1);
  const Type& object = m.type_of(n, 2);
  const bool is_plain = is_plain_access(pointer, object);
  const bool is_writable =
      is_any(pointer.storage, Function, Private, Output, Workgroup, StorageBuffer);
  if (usually(is_plain & is_writable & (n.size == 3))) return true;
  if (!pointer.is_pointer()) return m.fail(n, m.def(n, 1), " must be a pointer");
  if (object.op == Op::TypeVoid) return m.fail(n, "void cannot be stored");
  if (*pointer.element != object && pointer.op == Op::TypePointer &&
      !(m.options.relax_struct_store && same_layout(m, *pointer.element, object))) {
    return m.fail(n, m.def(n, 1), " points to ", *pointer.element, ", but ", m.def(n, 2),
                  " has type ", object);
  }
  if (object.contains(kHoldsDescriptor) && m.vulkan && !m.options.before_hlsl_legalization &&
      !m.has(Capability::BindlessTextureNV)) {
    return m.fail(n, Vuid{"OpTypeImage-06924"},
                  "images, samplers and acceleration structures cannot be stored");
  }

  return (pointer.op == Op::TypePointer || lay_out(m, n, object, pointer)) &&
         check_writable(m, n, m.def(n, 1)) && check_narrow_access(m, n, object) &&
         check_memory_operands(m, n, 3, pointer, kWrite);
}

bool check_memory(Module& m, const Node& n) {
  switch (n.op) {
    case Op::UntypedVariableKHR: return check_variable(m, n);
    case Op::CopyMemory:
    case Op::CopyMemorySized: return check_copy(m, n);
    case Op::ArrayLength:
    case Op::UntypedArrayLengthKHR: return check_array_length(m, n);
    case Op::RawAccessChainNV: return check_raw_chain(m, n);
    case Op::PtrEqual:
    case Op::PtrNotEqual:
    case Op::PtrDiff: return check_comparison(m, n);
    case Op::ImageTexelPointer:
    case Op::UntypedImageTexelPointerEXT: return check_image(m, n);
    case Op::BufferPointerEXT:
      if (const Node& base = *m.def(n, 3).base;
          base.is_variable() && !is_heap(m, base, BuiltIn::ResourceHeapEXT)) {
        return m.fail(n, "the buffer must be in the ResourceHeapEXT");
      }
      if (m.vulkan) m.laid_out.push_back({n.result_type().element, n.result_type().storage, true});
      return is_any(n.result_type().storage, Uniform, StorageBuffer) ||
             m.fail(n, StrictIf{!m.vulkan}, "the result must point into Uniform or StorageBuffer");
    default: return is_access_chain(n.op) ? check_chain(m, n) : check_cooperative(m, n);
  }
}

}  // namespace spry::validation
