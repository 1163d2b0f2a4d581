// Removes the instructions that no entry point which reaches them may run: derivatives and implicit
// levels of detail without quads, and, before SPIR-V 1.3, control barriers without a workgroup.
// HLSL shares functions between stages, and counts on such code being dead.
#include "analysis/stages.hpp"
#include "grammar/grammar.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// What an entry point can do or cannot.
enum Ability : uint32_t { kDerivatives = 1, kBarriers = 2, kAllAbilities = 3 };
constexpr unsigned kLacks = 2;  // the shift to the bits of those that it lacks

/// Stands out in a debugger, and is what spirv-opt leaves.
constexpr uint64_t kMarker = 0xdeadbeefdeadbeef;

uint32_t ability_needed_by(const Inst* inst) {
  if (inst->op == Op::ControlBarrier) return kBarriers;
  const bool takes_derivatives =
      inst->is(kConvergent) && !is_glsl(inst->op) &&
      ((inst->op >= Op::DPdx && inst->op <= Op::FwidthCoarse) || inst->op == Op::ImageQueryLod ||
       grammar::name(inst->op).ends_with("ImplicitLod"));
  return takes_derivatives ? uint32_t{kDerivatives} : 0;
}

/// `has_quads` marks the functions with a derivative group.
uint32_t abilities_of(const Module& module, const Inst* entry_point, uint32_t has_quads) {
  using enum ExecutionModel;
  constexpr ExecutionModel kWithWorkgroups[] = {
      TessellationControl, GLCompute, Kernel, TaskNV, MeshNV, TaskEXT, MeshEXT};
  const ExecutionModel model = analysis::model_of(entry_point);
  uint32_t abilities = 0;
  if (model == Fragment || entry_point->arg(0)->mark == has_quads) abilities |= kDerivatives;
  if (module.at_least(3) || contains(kWithWorkgroups, model)) abilities |= kBarriers;
  return abilities;
}

/// A sparse sample gives a struct of a code and a texel.
Inst* marker_of(Module& module, Inst* type) {
  const auto plain = [&](Inst* part) {
    Inst* value = make_splat(module, part, kMarker);
    return value ? value : module.undef(part);
  };
  if (type->op != Op::TypeStruct) return plain(type);
  return module.intern(Op::ConstantComposite, type, {plain(type->arg(0)), plain(type->arg(1))});
}

}  // namespace

bool replace_invalid_opcodes(Context& context) {
  Module& module = context.module;
  const uint32_t has_quads = module.new_mark();
  for (const Inst* mode : module.execution_modes) {
    const auto kind = ExecutionMode(mode->literal(0));
    if (kind == ExecutionMode::DerivativeGroupQuadsKHR ||
        kind == ExecutionMode::DerivativeGroupLinearKHR)
      mode->arg(0)->mark = has_quads;
  }
  const std::span<uint32_t> callers = analysis::inherit_from_entry_points(
      module, context.scratch,
      [&](const Inst* entry_point) {
        const uint32_t abilities = abilities_of(module, entry_point, has_quads);
        return abilities | (abilities ^ kAllAbilities) << kLacks;
      },
      kAllAbilities);

  bool changed = false;
  for (const Function* function : module.functions) {
    const uint32_t lacked = callers[function->index] >> kLacks;
    if (!lacked) continue;
    for (Inst* inst : function->insts()) {
      const uint32_t ability = ability_needed_by(inst);
      if (!(ability & lacked)) continue;
      const Inst* subject = inst->has(kHasResult) ? inst : inst->block->label;
      if (ability & callers[function->index]) {
        context.warn(subject, grammar::name(inst->op),
                     " stays, though one of the stages that reach it cannot run it; inline first");
        continue;
      }
      context.warn(subject, grammar::name(inst->op), " is removed: its stage cannot run it");
      if (inst->has(kHasResult)) inst->replacement = marker_of(module, inst->type);
      erase(inst);
      changed = true;
    }
  }
  return changed;
}

}  // namespace spry::opt
