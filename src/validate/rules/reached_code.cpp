// Rules about instructions that hold only under some stages or execution modes. Few modules have
// those, so this is a pass of its own, and not a part of the sweep.
#include <bit>
#include <optional>
#include <set>
#include <vector>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

uint32_t traits_of(const Module& m, const Node& n) { return m.functions[n.function].traits; }

template <class Test>
bool any_operand(const Module& m, const Node& n, Test test) {
  for (uint32_t rest = n.ids; rest; rest &= rest - 1) {
    if (test(m.def(n, size_t(std::countr_zero(rest))))) return true;
  }
  return false;
}

/// The built-in that a pointer points to or into, if its variable is one.
std::optional<BuiltIn> built_in_of(const Module& m, const Node& pointer) {
  const Decorations& own = m.decorations_of(*pointer.base);
  return own.has(Decoration::BuiltIn) ? std::optional(own.built_in) : std::nullopt;
}

void check_fast_math_default(Module& m) {
  std::set<const Node*> excluded;
  for (const Applied& a : m.applied) {
    if (a.decoration == Decoration::NoContraction ||
        (a.decoration == Decoration::FPFastMathMode && has_bit(a.value, FPFastMathMode::Fast))) {
      excluded.insert(a.target);
    }
  }
  if (excluded.empty()) return;
  for (const Node& n : m.instructions()) {
    if (!(traits_of(m, n) & kHasFastMathDefault)) continue;
    // A specialization constant's operation belongs to the functions that use it.
    const auto is_excluded = [&](const Node& operand) {
      return !operand.function && excluded.contains(&operand);
    };
    if (excluded.contains(&n) || any_operand(m, n, is_excluded))
      m.fail(n, "NoContraction and the flag Fast do not go with the mode FPFastMathDefault");
  }
}

/// Vulkan's invocation repack instructions, after which an invocation may be in another subgroup.
bool repacks(Op op) {
  using enum Op;
  return is_any(op, TraceRayKHR, TraceRayMotionNV, ReportIntersectionKHR, ExecuteCallableKHR,
                ReorderThreadWithHintNV, ReorderThreadWithHitObjectNV, ReorderThreadWithHintEXT,
                ReorderThreadWithHitObjectEXT, HitObjectTraceRayEXT, HitObjectTraceRayMotionEXT,
                HitObjectReorderExecuteShaderEXT, HitObjectTraceReorderExecuteEXT,
                HitObjectTraceMotionReorderExecuteEXT);
}

void check_repacking(Module& m) {
  for (const Node& n : m.instructions()) {
    if ((traits_of(m, n) & kReconverges) && repacks(n.op)) {
      m.strict(n, Vuid{"MaximallyReconvergesKHR-09565"}, n.op,
               " does not go with the mode MaximallyReconvergesKHR");
    }
    if (n.op != Op::Load || has_bit(n.word(4), MemoryAccess::Volatile)) continue;
    const std::optional<BuiltIn> built_in = built_in_of(m, m.def(n, 3));
    if (built_in && m.has(Capability::VulkanMemoryModel) &&
        is_volatile(*built_in, traits_of(m, n))) {
      m.strict(n, Vuid{"VulkanMemoryModel-04679"}, "in this stage, a load of ", *built_in,
               " must be Volatile");
    }
  }
}

/// A store in the first block that no call precedes surely comes before the counts are set.
void check_mesh_order(Module& m, const EntryPoint& entry) {
  const Range blocks = m.functions[entry.function->function].blocks;
  if (entry.stage != kMeshExt || blocks.size() == 0) return;
  const BasicBlock& first = m.blocks[blocks.begin];
  for (const Node* n = first.label; n != first.terminator && m.spend(1); ++n) {
    if (is_any(n->op, Op::SetMeshOutputsEXT, Op::FunctionCall)) return;
    if (n->op != Op::Store || m.type_of(*n, 1).storage != StorageClass::Output) continue;
    m.strict(*n, Vuid{"MeshEXT-07106"},
             "OpSetMeshOutputsEXT must come before any output is written");
  }
}

/// Follows ViewIndex through the values that are computed from it, but not through memory or calls.
void check_view_dependence(Module& m) {
  std::vector<bool> varies(m.nodes.size());
  const auto at = [&](const Node& n) { return n.result && varies[m.index(n)]; };
  const auto is_topology = [&](const Node& pointer) {
    const BuiltIn built_in = built_in_of(m, pointer).value_or(BuiltIn::Position);
    return built_in >= BuiltIn::PrimitivePointIndicesEXT &&
           built_in <= BuiltIn::PrimitiveTriangleIndicesEXT;
  };
  for (const Node& n : m.instructions()) {
    if (!(traits_of(m, n) & kMeshExt) || n.op == Op::FunctionCall) continue;
    const bool depends = any_operand(m, n, at) ||
                         (n.op == Op::Load && built_in_of(m, m.def(n, 3)) == BuiltIn::ViewIndex);
    varies[m.index(n)] = depends;
    if (!depends) continue;
    const auto forbid = [&](const char* vuid, const char* what) {
      m.strict(n, Vuid{vuid}, what, " must not depend on ViewIndex");
    };
    if (n.op == Op::SetMeshOutputsEXT) {
      forbid("MeshEXT-07108", "the counts");
    } else if (n.op == Op::Store && at(m.def(n, 2)) && is_topology(m.def(n, 1))) {
      forbid("MeshEXT-07110", "a primitive's indices");
    } else if (is_access_chain(n.op) && is_topology(n)) {
      forbid("MeshEXT-07109", "the index of a primitive");
    } else if (is_access_chain(n.op) &&
               is_any(n.result_type().storage, StorageClass::Workgroup, StorageClass::Private)) {
      forbid("MeshEXT-07111", "an index into Workgroup or Private");
    }
  }
}

}  // namespace

bool is_volatile(BuiltIn built_in, uint32_t stages) {
  using enum BuiltIn;
  if (built_in == RayTmaxKHR) return stages & kIntersection;
  return (stages & kRayStages & ~kAnyHit) &&
         is_any(built_in, SMIDNV, WarpIDNV, SubgroupSize, SubgroupLocalInvocationId, SubgroupEqMask,
                SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask);
}

void check_reached_code(Module& m) {
  using enum Capability;
  if (!m.has(FloatControls2, RayTracingKHR, MeshShadingEXT, SplitBarrierINTEL)) return;
  if (m.has(FloatControls2)) check_fast_math_default(m);
  if (!m.vulkan) return;
  if (m.has(RayTracingKHR) &&
      (m.has(VulkanMemoryModel) || m.has_extension("SPV_KHR_maximal_reconvergence")))
    check_repacking(m);
  if (m.has(MeshShadingEXT) && m.has(MultiView)) check_view_dependence(m);
  for (const EntryPoint& entry : m.entry_points) {
    check_mesh_order(m, entry);
    if (m.has(SplitBarrierINTEL) && entry.stage != kCompute) {
      m.strict(*entry.node, Vuid{"SplitBarrierEXT-13552"}, "split barriers are for GLCompute");
    }
  }
}

}  // namespace spry::validation
