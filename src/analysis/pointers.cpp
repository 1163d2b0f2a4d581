#include "analysis/pointers.hpp"

namespace spry::analysis {

using namespace ir;

namespace {

/// An index as a value plus a constant; the value is null for a constant.
struct Index {
  const Inst* base;
  uint64_t offset;

  explicit Index(const Inst* index) : base(index), offset(0) {
    if (const std::optional<uint64_t> bits = scalar_bits(index)) {
      base = nullptr;
      offset = *bits;
    } else if (index->op == Op::IAdd && !index->has(kRelaxedPrecision) &&
               scalar_bits(index->arg(1))) {
      base = index->arg(0);
      offset = *scalar_bits(index->arg(1));
    }
  }
};

bool surely_differ(const Inst* a, const Inst* b) {
  const Index first(a);
  const Index second(b);
  return first.base == second.base && first.offset != second.offset &&
         width_of(a->type) == width_of(b->type);
}

}  // namespace

Region region_of(Inst* pointer) {
  switch (storage_of(pointer)) {
    case StorageClass::Function: return Region::Function;
    case StorageClass::Private: return Region::Private;
    case StorageClass::Output: return Region::Output;
    case StorageClass::Workgroup: return Region::Workgroup;
    case StorageClass::StorageBuffer:
    case StorageClass::PhysicalStorageBuffer:
    case StorageClass::CrossWorkgroup: return Region::Buffer;
    case StorageClass::UniformConstant:
    case StorageClass::Input:
    case StorageClass::PushConstant:
    case StorageClass::ShaderRecordBufferKHR: return Region::ReadOnly;
    case StorageClass::Uniform: {
      // With BufferBlock in place of Block it is a storage buffer.
      const Inst* root = root_of(pointer);
      const Inst* type = root->op == Op::UntypedVariableKHR ? root->arg(0) : pointee_of(root);
      return without_arrays(type)->has(kBlock) ? Region::ReadOnly : Region::Buffer;
    }
    default: return Region::Other;
  }
}

uint16_t memory_flags(const Module& module, Inst* pointer) {
  const uint16_t possible = module.facts.memory_flags;
  if (!possible) return 0;
  const Inst* root = root_of(pointer);
  if (root->op != Op::Variable) return possible;
  return (root->flags | pointee_of(root)->flags) & possible;
}

bool is_plain_access(const Module& module, const Inst* access) {
  constexpr auto kHarmless = uint32_t(MemoryAccess::Aligned | MemoryAccess::Nontemporal);
  return (access->literal(0) & ~kHarmless) == 0 && !access->has(kDecorated) &&
         !memory_flags(module, access->arg(0));
}

bool is_movable(const Module& module, const Inst* inst) {
  // All invocations in its scope must compute a cooperative matrix together.
  if (inst->type->op == Op::TypeCooperativeMatrixKHR ||
      inst->type->op == Op::TypeCooperativeMatrixNV)
    return false;
  if (inst->op == Op::Load)
    return region_of(inst->arg(0)) == Region::ReadOnly && is_plain_access(module, inst);
  return inst->is(kPure) && !inst->is(kConvergent);
}

bool is_fixed_place(const Inst* pointer) {
  if (!pointer->is(kChain)) return pointer->op == Op::Variable;
  if (pointer->arg(0)->op != Op::Variable || pointer->has(kNonUniform)) return false;
  const Inst* type = pointee_of(pointer->arg(0));
  for (const Inst* index : pointer->args().subspan(1)) {
    const std::optional<uint32_t> member = member_index(type, index);
    if (!member) return false;
    type = member_type(type, *member);
  }
  return true;
}

bool is_harmless(const Inst* inst) {
  if (inst->is(kCheap) || inst->is(kLanewise)) return true;
  if (inst->op >= Op::MatrixTimesScalar && inst->op <= Op::OuterProduct) return true;
  if (inst->op != Op::Load) return inst->is(kChain) && is_fixed_place(inst);
  const StorageClass storage = storage_of(inst->arg(0));
  // An array of inputs may be longer than the patch.
  return (storage == StorageClass::Input || storage == StorageClass::PushConstant) &&
         is_fixed_place(inst->arg(0)) && !is_array(pointee_of(root_of(inst->arg(0))));
}

bool may_alias(Inst* a, Inst* b, Region region, size_t indices) {
  Inst* root = root_of(a);
  const bool has_views =
      region == Region::Buffer || (region == Region::Workgroup && pointee_of(root)->has(kBlock));
  if (const Inst* other = root_of(b); other != root) {
    return has_views || root->op != Op::Variable || other->op != Op::Variable;
  }
  if (!a->is(kChain) || !b->is(kChain) || a->arg(0) != b->arg(0)) return true;
  // Two elements of an array of descriptors may be one buffer.
  const Inst* type = pointee_of(a->arg(0));
  const bool descriptors =
      has_views && type != without_arrays(type) && without_arrays(type)->has(kBlock | kBufferBlock);
  if (descriptors && type->arg(0) != without_arrays(type)) return true;
  for (size_t i = 1 + descriptors; i <= indices && i < a->arg_count && i < b->arg_count; ++i) {
    if (surely_differ(a->arg(i), b->arg(i))) return false;
  }
  return true;
}

}  // namespace spry::analysis
