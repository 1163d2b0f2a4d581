// Some built-ins change while a shader runs, and Vulkan wants them marked: each load is Volatile
// under the Vulkan memory model, and the variable under any other.
#include "analysis/pointers.hpp"
#include "analysis/stages.hpp"
#include "opt/memory/access_flags.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

enum Changing : uint32_t { kHelper = 1, kRayLength = 2, kSubgroup = 4 };

uint32_t what_changes_in(const Module& module, ExecutionModel model) {
  using enum ExecutionModel;
  switch (model) {
    case Fragment: return module.at_least(6) ? uint32_t{kHelper} : 0;
    case IntersectionKHR: return kRayLength | kSubgroup;
    case RayGenerationKHR:
    case ClosestHitKHR:
    case MissKHR:
    case CallableKHR: return kSubgroup;
    default: return 0;
  }
}

/// The reader gives kCoherent to each built-in that can change in some stage.
uint32_t kind_of(const Inst* variable) {
  const Inst* built_in = find_decoration(variable, Decoration::BuiltIn);
  if (!built_in || !variable->has(kCoherent)) return 0;
  switch (BuiltIn(built_in->literal(1))) {
    case BuiltIn::HelperInvocation: return kHelper;
    case BuiltIn::RayTmaxKHR: return kRayLength;
    default: return kSubgroup;
  }
}

void decorate_volatile(Module& module, Inst* variable) {
  Inst* note = module.make(Op::Decorate, nullptr, {}, {uint32_t(Decoration::Volatile)});
  note->next = variable->annotations;
  variable->annotations = note;
  variable->set(kVolatile);
  module.facts.memory_flags |= kVolatile;
}

}  // namespace

bool mark_volatile_built_ins(Context& context) {
  Module& module = context.module;
  if (!(module.facts.memory_flags & kCoherent)) return false;
  const bool marks_loads = declares(module, Capability::VulkanMemoryModel);
  const std::span<uint32_t> changing =
      analysis::inherit_from_entry_points(module, context.scratch, [&](const Inst* entry_point) {
        return what_changes_in(module, analysis::model_of(entry_point));
      });
  bool changed = false;
  for (const Function* function : module.functions) {
    if (!changing[function->index]) continue;
    for (Inst* load : function->insts()) {
      if (load->op != Op::Load) continue;
      Inst* variable = analysis::root_of(load->arg(0));
      const bool is_marked = marks_loads
                                 ? load->literal(0) & uint32_t(MemoryAccess::Volatile)
                                 : find_decoration(variable, Decoration::Volatile) != nullptr;
      if (is_marked || !(kind_of(variable) & changing[function->index])) continue;
      if (marks_loads) {
        add_memory_access(module, load, MemoryAccess::Volatile);
      } else {
        decorate_volatile(module, variable);
      }
      changed = true;
    }
  }
  return changed;
}

}  // namespace spry::opt
