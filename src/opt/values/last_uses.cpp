// The rewrites that need use counts: the emitter's rules for last uses, and the narrowing of a load
// from which only one member is extracted.
#include "analysis/pointers.hpp"
#include "opt/memory/locals.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr size_t kMaxIndices = 16;
/// A load is narrowed if it has one use, or this many members for each use.
constexpr uint32_t kMembersPerUse = 8;

/// The new load goes where the old one was, since memory may change after that.
bool narrow_load(Context& context, Inst* extract) {
  Module& module = context.module;
  Inst* load = extract->arg(0);
  if (load->op != Op::Load || load->literal_count || !is_aggregate(load->type)) return false;
  if (load->uses != 1 && uint64_t{load->uses} * kMembersPerUse > member_count(load->type))
    return false;
  Inst* pointer = load->arg(0);
  if (pointer->type->op != Op::TypePointer || !analysis::is_plain_access(module, load) ||
      extract->literal_count - 1u >= kMaxIndices || !context.fuel.spend()) {
    return false;
  }
  Inst* part = module.insert(load, Op::Load, extract->type,
                             {make_chain(context, load, pointer, extract->literals())});
  part->set((load->flags | extract->flags) & (kRelaxedPrecision | kNonUniform));
  replace(extract, part);
  return true;
}

}  // namespace

bool combine_last_uses(Context& context, Function& function) {
  if (!context.on(Pass::RemoveDeadCode)) count_uses(function);
  Emitter emitter(context.module, context.scratch, {.uses_known = true}, context.floats,
                  context.fuel, 0);
  const uint32_t used_whole = context.module.new_mark();
  Vec<Inst*> extracts(context.scratch);
  for (Inst* inst : function.insts()) {
    if (inst->op == Op::CompositeExtract) {
      if (inst->arg(0)->op == Op::Load && is_aggregate(inst->arg(0)->type))
        extracts.push_back(inst);
    } else if (inst->is(kRepeatable) && context.on(Pass::Combine)) {
      emitter.process(inst);
    }
  }
  bool changed = emitter.changed();
  if (extracts.empty() || !context.on(Pass::NarrowLoads)) return changed;

  for (const Inst* inst : function.insts()) {
    if (inst->op == Op::CompositeExtract || inst->is(kDebug)) continue;
    for (Inst* arg : inst->each_arg()) arg->mark = used_whole;
  }
  for (Inst* extract : extracts)
    changed |= extract->arg(0)->mark != used_whole && narrow_load(context, extract);
  return changed;
}

}  // namespace spry::opt
