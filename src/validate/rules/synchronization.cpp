// Scopes, memory semantics, atomics, barriers and group operations.
#include <bit>

#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using enum MemorySemantics;

constexpr auto kAcquires = Acquire | AcquireRelease;
constexpr auto kReleases = Release | AcquireRelease;
constexpr auto kOrders = Acquire | kReleases | SequentiallyConsistent;
constexpr auto kVulkanStorage = UniformMemory | WorkgroupMemory | ImageMemory | OutputMemory;

/// Scopes and semantics are 32-bit integers, which a shader must give as constants.
bool check_control_word(Module& m, const Node& n, size_t word, const char* what) {
  const Node& value = m.def(n, word);
  if (!value.result_type().is32(kInt)) return m.fail(n, what, value, " must be a 32-bit integer");
  if (!m.is_shader() || m.integer(value)) return true;
  return (value.is_constant() &&
          m.has(Capability::CooperativeMatrixNV, Capability::CooperativeMatrixKHR)) ||
         m.fail(n, what, value, " must be an OpConstant");
}

bool check_vulkan_semantics(Module& m, const Node& n, uint32_t bits, size_t scope_word) {
  const bool ordered = has_bit(bits, kOrders);
  if (has_bit(bits, SequentiallyConsistent)) {
    return m.fail(n, Vuid{"MemorySemantics-10866"}, "Vulkan has no SequentiallyConsistent order");
  }

  if (ordered != has_bit(bits, kVulkanStorage)) {
    return m.fail(n, Vuid{ordered ? "MemorySemantics-10870" : "MemorySemantics-10871"},
                  "the semantics name a storage class if they acquire or release, and only then");
  }
  return !ordered || m.integer(n, scope_word) != uint32_t(Scope::Invocation) ||
         m.fail(n, Vuid{"None-04641"}, "with Invocation scope the semantics must be relaxed");
}

bool check_semantics(Module& m, const Node& n, size_t word, size_t scope_word) {
  if (!check_control_word(m, n, word, "the memory semantics ")) return false;
  const std::optional<uint64_t> value = m.integer(n, word);
  if (!value) return true;
  const auto bits = uint32_t(*value);
  if (std::popcount(bits & uint32_t(kOrders)) > 1) {
    return m.fail(n, Vuid{"MemorySemantics-10865"}, "the semantics have at most one memory order");
  }
  if (has_bit(bits, UniformMemory) && !m.is_shader()) {
    return m.fail(n, "UniformMemory needs the capability Shader");
  }
  if (has_bit(bits, OutputMemory | MakeAvailable | MakeVisible | Volatile) &&
      !m.has(Capability::VulkanMemoryModel)) {
    return m.fail(n, "these semantics need the capability VulkanMemoryModel");
  }
  if (has_bit(bits, SequentiallyConsistent) && m.memory_model == MemoryModel::Vulkan) {
    return m.fail(n, Vuid{"MemorySemantics-10866"},
                  "the Vulkan memory model has no SequentiallyConsistent order");
  }
  if (is_any(n.op, Op::AtomicStore, Op::AtomicFlagClear) && has_bit(bits, kAcquires)) {
    return m.fail(n, Vuid{"MemorySemantics-10867"}, "a store cannot acquire");
  }
  if (n.op == Op::AtomicLoad && has_bit(bits, kReleases)) {
    return m.fail(n, Vuid{"MemorySemantics-10868"}, "a load cannot release");
  }
  if (is_any(n.op, Op::ControlBarrierArriveINTEL, Op::ControlBarrierWaitINTEL) && m.vulkan) {
    const bool arrives = n.op == Op::ControlBarrierArriveINTEL;
    if (has_bit(bits & ~uint32_t(arrives ? Release : Acquire), kOrders)) {
      m.strict(n, Vuid{arrives ? "MemorySemantics-13556" : "MemorySemantics-13557"},
               "a split barrier only releases as it arrives, and only acquires as it waits");
    }
  }
  if (has_bit(bits, MakeAvailable) && !has_bit(bits, kReleases)) {
    return m.fail(n, Vuid{"MemorySemantics-10872"},
                  "MakeAvailable needs Release or AcquireRelease");
  }
  if (has_bit(bits, MakeVisible) && !has_bit(bits, kAcquires)) {
    return m.fail(n, Vuid{"MemorySemantics-10873"}, "MakeVisible needs Acquire or AcquireRelease");
  }
  if (has_bit(bits, Volatile) && n.op_class() != OpClass::Atomic) {
    return m.fail(n, Vuid{"MemorySemantics-13551"}, "only an atomic can be Volatile");
  }
  if (n.op == Op::MemoryBarrier && !has_bit(bits, kOrders) &&
      (m.vulkan || m.memory_model == MemoryModel::Vulkan)) {
    return m.fail(n, Vuid{"MemorySemantics-10869"}, "a memory barrier must acquire or release");
  }
  return !m.vulkan || check_vulkan_semantics(m, n, bits, scope_word);
}

bool check_unequal_semantics(Module& m, const Node& n) {
  if (!check_semantics(m, n, 6, 4)) return false;
  if (!m.integer(n, 6)) return true;
  const auto unequal = uint32_t(*m.integer(n, 6));
  if (has_bit(unequal, kReleases)) {
    return m.fail(n, Vuid{"UnequalMemorySemantics-10875"}, "the unequal semantics cannot release");
  }
  if (!m.integer(n, 5)) return true;
  const auto equal = uint32_t(*m.integer(n, 5));
  if ((has_bit(unequal, Acquire) && !has_bit(equal, kOrders)) ||
      has_bit(unequal & ~equal, SequentiallyConsistent)) {
    return m.fail(n, Vuid{"UnequalMemorySemantics-10876"},
                  "the unequal semantics must not have a stronger order than the equal ones");
  }
  if (m.vulkan && has_bit(unequal & ~equal, kVulkanStorage | MakeVisible)) {
    return m.fail(n,
                  Vuid{has_bit(unequal & ~equal, kVulkanStorage) ? "UnequalMemorySemantics-10877"
                                                                 : "UnequalMemorySemantics-10878"},
                  "the unequal semantics must not have a bit that the equal ones lack");
  }
  return !has_bit(equal ^ unequal, Volatile) ||
         m.fail(n, Vuid{"UnequalMemorySemantics-10879"}, "both semantics or neither are Volatile");
}

bool check_atomic_storage(Module& m, const Node& n, StorageClass storage) {
  using enum StorageClass;
  const bool in_vulkan = is_any(storage, Uniform, Workgroup, Image, StorageBuffer,
                                PhysicalStorageBuffer, TaskPayloadWorkgroupEXT);
  bool allowed = in_vulkan || is_any(storage, CrossWorkgroup, Generic, AtomicCounter) ||
                 (storage == Function && !m.is_shader());
  if (m.vulkan) allowed = in_vulkan;
  if (m.opencl) {
    allowed = is_any(storage, Function, Workgroup, CrossWorkgroup) ||
              (storage == Generic && m.options.environment.api_version() > 12);
  }
  return allowed || m.fail(n, Vuid{"None-04686"}, "an atomic cannot access ", storage);
}

bool check_atomic_type(Module& m, const Node& n, const Type& data) {
  using enum Capability;
  const auto needs = [&](Capability capability) {
    return m.has(capability) ||
           m.fail(n, "an atomic on ", data, " needs the capability ", capability);
  };
  if (data.form == kVector) {
    if (n.op == Op::AtomicLoad || data.kind != kFloat || data.width != 16 || data.count == 3) {
      return m.fail(n, "the result must be a scalar");
    }
    return needs(AtomicFloat16VectorNV);
  }
  const auto by_width = [&](Capability half, Capability single, Capability wide) {
    return needs(data.width == 16 ? half : data.width == 32 ? single : wide);
  };
  if (n.op == Op::AtomicFAddEXT) {
    return by_width(AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT);
  }
  if (is_any(n.op, Op::AtomicFMinEXT, Op::AtomicFMaxEXT)) {
    return by_width(AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT);
  }
  return !data.is(kInt) || data.width != 64 || needs(Int64Atomics);
}

bool check_group_operation(Module& m, const Node& n) {
  using enum GroupOperation;
  const auto operation = GroupOperation(n.word(4));
  if (n.op == Op::GroupNonUniformBallotBitCount) {
    return !m.vulkan || operation <= ExclusiveScan ||
           m.fail(n, Vuid{"OpGroupNonUniformBallotBitCount-04685"},
                  "the operation must be Reduce, InclusiveScan or ExclusiveScan");
  }
  if (n.size < 7) return operation <= ExclusiveScan || m.fail(n, "this operation needs an operand");
  return operation > ClusteredReduce
             ? expect(m, n, 6, patterns::kInteger.vector(4), "the ballot")
             : expect(m, n, 6, patterns::kUint.constant(), "the cluster size");
}

bool check_async_copy(Module& m, const Node& n) {
  using enum StorageClass;
  const Type& target = m.type_of(n, 4);
  const Type& source = m.type_of(n, 5);
  if (!is_any(target.storage, Workgroup, CrossWorkgroup) ||
      source.storage != (target.storage == Workgroup ? CrossWorkgroup : Workgroup)) {
    return m.fail(n, "one pointer must be into Workgroup and the other into CrossWorkgroup");
  }
  if (target.element != source.element) return m.fail(n, "both must point to the same type");
  const uint32_t width = m.addressing == AddressingModel::Physical64 ? 64 : 32;
  return (m.type_of(n, 6).width == width && m.type_of(n, 7).width == width) ||
         m.fail(n, "the count and the stride must have ", width, " bits");
}

}  // namespace

bool check_scope(Module& m, const Node& n, size_t word) {
  if (!check_control_word(m, n, word, "the scope ")) return false;
  return m.integer(n, word).value_or(0) <= uint32_t(Scope::ShaderCallKHR) ||
         m.fail(n, m.def(n, word), " is not a scope");
}

bool check_execution_scope(Module& m, const Node& n, size_t word) {
  if (!check_scope(m, n, word)) return false;
  const auto scope = Scope(m.integer(n, word).value_or(uint32_t(Scope::Subgroup)));
  if (scope == Scope::Subgroup) return true;
  const bool non_uniform =
      n.op_class() == OpClass::NonUniform || n.op == Op::GroupNonUniformRotateKHR;
  if (non_uniform && m.vulkan_version >= 11) {
    return m.fail(n, Vuid{"None-04642"}, "the scope must be Subgroup");
  }
  if (scope != Scope::Workgroup && (m.vulkan || non_uniform)) {
    return m.fail(n, Vuid{"None-04636"}, "the execution scope must be Workgroup or Subgroup");
  }
  if (non_uniform && n.op != Op::GroupNonUniformRotateKHR)
    m.strict(n, "the scope must be Subgroup");
  if (m.vulkan) {
    m.only_in(n, kWorkgroupStages | kTessControl, "Workgroup execution scope",
              Vuid{n.op == Op::ControlBarrier ? "OpControlBarrier-04682" : "None-04637"});
  }
  return true;
}

bool check_memory_scope(Module& m, const Node& n, size_t word) {
  using enum Capability;
  if (!check_scope(m, n, word)) return false;
  if (!m.integer(n, word)) return true;
  const auto scope = Scope(*m.integer(n, word));
  if (scope == Scope::QueueFamily && !m.has(VulkanMemoryModel)) {
    return m.fail(n, "QueueFamily scope needs the capability VulkanMemoryModel");
  }
  if (scope == Scope::Device && m.has(VulkanMemoryModel) && !m.has(VulkanMemoryModelDeviceScope)) {
    return m.fail(n, "Device scope needs the capability VulkanMemoryModelDeviceScope");
  }
  if (!m.vulkan) return true;
  switch (scope) {
    case Scope::CrossDevice:
      return m.fail(n, Vuid{"None-04638"}, "Vulkan has no CrossDevice scope");
    case Scope::Subgroup:
      return m.vulkan_version > 10 || m.has(SubgroupBallotKHR, SubgroupVoteKHR, GroupNonUniform) ||
             m.fail(n, Vuid{"SubgroupVoteKHR-07951"}, "Subgroup scope needs a subgroup capability");
    case Scope::ShaderCallKHR:
      m.only_in(n, kRayStages, "ShaderCallKHR scope", Vuid{"None-04640"});
      return true;
    case Scope::Workgroup:
      m.only_in(n, kWorkgroupStages | kTessControl, "Workgroup memory scope", Vuid{"None-07321"});
      if (m.memory_model == MemoryModel::GLSL450) {
        m.forbid(n, kTessControl, "Workgroup memory scope with the GLSL450 memory model",
                 Vuid{"ExecutionModel-07320"});
      }
      return true;
    default: return true;
  }
}

bool check_atomic(Module& m, const Node& n) {
  const size_t word = n.has_type ? 3 : 1;
  const Type& pointer = m.type_of(n, word);
  if (!is_any(n.op, Op::AtomicFlagTestAndSet, Op::AtomicFlagClear)) {
    const Type& data = n.has_type ? n.result_type() : m.type_of(n, 4);
    if (pointer.op == Op::TypePointer && *pointer.element != data) {
      return m.fail(n, m.def(n, word), " must point to ", data, ", not ", *pointer.element);
    }
    if (!check_atomic_type(m, n, data)) return false;
  } else if (pointer.op != Op::TypePointer) {
    return m.fail(n, "the pointer must be typed");
  }
  if (n.op != Op::AtomicLoad && m.vulkan && is_uniform_block(m, *m.def(n, word).base)) {
    m.strict(n, Vuid{"Uniform-06925"}, *m.def(n, word).base,
             " is a uniform block, which is read-only");
  }
  return check_atomic_storage(m, n, pointer.storage) && check_memory_scope(m, n, word + 1) &&
         check_semantics(m, n, word + 2, word + 1) &&
         (!is_any(n.op, Op::AtomicCompareExchange, Op::AtomicCompareExchangeWeak) ||
          check_unequal_semantics(m, n));
}

bool check_barrier(Module& m, const Node& n) {
  if (n.op == Op::NamedBarrierInitialize) return true;
  if (n.op == Op::ControlBarrier && m.version < 0x10300) {
    m.only_in(n, kTessControl | kCompute | kKernel | kTaskNv | kMeshNv,
              "before SPIR-V 1.3, OpControlBarrier");
  }
  if (!is_any(n.op, Op::MemoryBarrier, Op::MemoryNamedBarrier) && !check_execution_scope(m, n, 1)) {
    return false;
  }
  return check_memory_scope(m, n, n.size - 2u) && check_semantics(m, n, n.size - 1u, n.size - 2u);
}

bool check_group(Module& m, const Node& n) {
  const std::span<const binary::Operand> operands = m.operands(n);
  const size_t first = n.has_type ? 2 : 0;
  if (operands.size() > first && operands[first].kind == OperandKind::IdScope &&
      !check_execution_scope(m, n, first + 1)) {
    return false;
  }
  switch (n.op) {
    case Op::GroupBroadcast:
      return m.type_of(n, 5).is(kInt, kScalarOrVector) ||
             m.strict(n, "the invocation must be made of integers");
    case Op::GroupAsyncCopy: return check_async_copy(m, n);
    case Op::GroupNonUniformBroadcast:
    case Op::GroupNonUniformQuadBroadcast:
      return m.version >= 0x10500 || m.def(n, 5).is_constant() ||
             m.fail(n, "before SPIR-V 1.5, the invocation must be a constant");
    case Op::GroupNonUniformQuadSwap:
      return (m.def(n, 5).is_constant() && m.integer(n, 5).value_or(0) <= 2) ||
             m.fail(n, StrictIf{m.def(n, 5).is_constant()},
                    "the direction must be the constant 0, 1 or 2");
    case Op::GroupNonUniformRotateKHR:
      return std::has_single_bit(m.integer(n, 6).value_or(1)) ||
             m.fail(n, "the cluster size must be a power of two");
    default:
      return n.op_class() != OpClass::NonUniform || operands.size() < 4 ||
             operands[3].kind != OperandKind::GroupOperation || check_group_operation(m, n);
  }
}

}  // namespace spry::validation
