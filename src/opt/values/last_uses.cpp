// The rewrites that need use counts: the emitter's rules for last uses, and the narrowing of a load
// from which only one member is extracted.
#include <map>
#include <set>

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

bool is_member_of_load(const Inst* inst) {
  return inst->op == Op::CompositeExtract && inst->arg(0)->op == Op::Load &&
         is_aggregate(inst->arg(0)->type);
}

/// Gives the mark of the values that something other than an extract uses.
uint32_t mark_used_whole(Module& module, const Function& function) {
  const uint32_t used_whole = module.new_mark();
  for (const Inst* inst : function.insts()) {
    if (inst->op == Op::CompositeExtract || inst->is(kDebug)) continue;
    for (Inst* arg : inst->each_arg()) arg->mark = used_whole;
  }
  return used_whole;
}

}  // namespace

bool combine_last_uses(Context& context, Function& function) {
  if (context.running == Pass::Simplify) return false;  // these rules all bring in opcodes
  if (!context.on(Pass::RemoveDeadCode)) count_uses(function);
  Emitter emitter(context.module, context.scratch, {.uses_known = true}, context.floats,
                  context.fuel, 0);
  Vec<Inst*> extracts(context.scratch);
  for (Inst* inst : function.insts()) {
    if (inst->op == Op::CompositeExtract) {
      if (is_member_of_load(inst)) extracts.push_back(inst);
    } else if (inst->is(kRepeatable) && context.on(Pass::Combine)) {
      emitter.process(inst);
    }
  }
  bool changed = emitter.changed();
  if (extracts.empty() || !context.on(Pass::NarrowLoads)) return changed;

  const uint32_t used_whole = mark_used_whole(context.module, function);
  for (Inst* extract : extracts) {
    const Inst* load = extract->arg(0);
    const bool pays =
        load->uses == 1 || uint64_t{load->uses} * kMembersPerUse <= member_count(load->type);
    changed |= load->mark != used_whole && pays && narrow_load(context, extract);
  }
  return changed;
}

bool reduce_load_size(Context& context, Function& function) {
  Vec<Inst*> extracts(context.scratch);
  std::map<const Inst*, std::set<uint32_t>> members;  // that are used, by load
  for (Inst* inst : function.insts()) {
    if (!is_member_of_load(inst) || is_own_memory(storage_of(inst->arg(0)->arg(0)))) continue;
    members[inst->arg(0)].insert(extracts.push_back(inst)->literal(0));
  }
  if (extracts.empty()) return false;

  const double threshold =
      context.setting(context.options.load_thresholds, OptimizerOptions::kDefaultLoadThreshold);
  const uint32_t used_whole = mark_used_whole(context.module, function);
  bool changed = false;
  for (Inst* extract : extracts) {
    const Inst* load = extract->arg(0);
    const uint32_t count = member_count(load->type);  // zero if it is a specialization constant
    const bool pays =
        threshold >= 1 || count == 0 || double(members[load].size()) < threshold * count;
    changed |= load->mark != used_whole && pays && narrow_load(context, extract);
  }
  return changed;
}

}  // namespace spry::opt
