// Merges equal declarations. Globals come after their operands, so one sweep in order, which looks
// each up by its opcode, operands and decorations, merges whole trees of them.
#include <map>
#include <set>
#include <utility>

#include "grammar/grammar.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Addresses stand for operands. Signatures are only looked up, so no output depends on them.
using Signature = std::vector<uintptr_t>;

Signature signature_of(const Inst* inst) {
  Signature signature = {uintptr_t(inst->op), uintptr_t(inst->type->resolved()), inst->arg_count,
                         inst->literal_count};
  for (const Inst* arg : inst->args()) signature.push_back(uintptr_t(arg));
  signature.insert(signature.end(), inst->literals().begin(), inst->literals().end());
  return signature;
}

Signature decorated_signature_of(const Inst* inst) {
  std::set<Signature> decorations;
  for (const Inst* note = inst->annotations; note; note = note->next) {
    if (!is_name(note)) decorations.insert(signature_of(note));
  }
  Signature signature = signature_of(inst);
  signature.push_back(inst->flags & kDecorationFlags);
  for (const Signature& each : decorations)
    signature.insert(signature.end(), each.begin(), each.end());
  return signature;
}

bool merge_equal(InstList& list, const InstTest& may_merge) {
  std::map<Signature, Inst*> firsts;
  bool changed = false;
  for (Inst* inst : list) {
    if (!may_merge(inst)) continue;
    const auto [first, is_new] = firsts.emplace(decorated_signature_of(inst), inst);
    if (is_new) continue;
    inst->replacement = first->second;
    list.remove(inst);
    changed = true;
  }
  return changed;
}

bool merge_globals(Module& module, const InstTest& may_merge) {
  // A pointer that is declared ahead is used before the sweep reaches it.
  const uint32_t declared_ahead = module.new_mark();
  const bool changed = merge_equal(module.globals, [&](const Inst* inst) {
    if (inst->op == Op::TypeForwardPointer) inst->arg(0)->mark = declared_ahead;
    return inst->mark != declared_ahead && may_merge(inst);
  });
  for_each_inst(module, [&](Inst* inst) {
    inst->type = inst->type->resolved();
    if (inst->op == Op::CopyLogical && inst->type == inst->arg(0)->type->resolved())
      inst->set_op(Op::CopyObject);
  });
  for (const Location& location : module.locations) {
    for (Inst* part : {location.debug_line, location.scope}) {
      if (part) part->type = part->type->resolved();
    }
  }
  module.reintern();
  return changed;
}

/// Whether its operands alone give its value.
bool is_derived_constant(const Inst* inst) {
  return inst->is(kConstant) || inst->op == Op::SpecConstantComposite ||
         inst->op == Op::SpecConstantOp;
}

}  // namespace

bool merge_equal_constants(Context& context) {
  return merge_globals(context.module, [](const Inst* inst) {
    if (inst->has(kDecorationFlags)) return false;
    return inst->is(kConstant) ||
           (inst->is(kType) && inst->op != Op::TypeStruct && !is_array(inst));
  });
}

bool remove_duplicates(Context& context) {
  if (!context.is_fully_known("remove duplicates")) return false;
  Module& module = context.module;
  bool changed = merge_equal(module.preamble, [](const Inst*) { return true; });
  for (Inst** import : {&module.glsl_import, &module.debug_import}) {
    if (*import) *import = (*import)->resolved();
  }
  changed |= merge_globals(
      module, [](const Inst* inst) { return inst->is(kType) || is_derived_constant(inst); });
  for_each_inst(module, [&](Inst* inst) {
    std::set<Signature> seen;
    changed |= remove_annotations(
        inst, [&](const Inst* note) { return !seen.insert(signature_of(note)).second; });
  });
  return changed;
}

/// The writer numbers ids afresh whenever it can.
bool compact_ids(Context& context) {
  return context.is_fully_known("renumber ids") && std::exchange(context.module.keeps_ids, false);
}

}  // namespace spry::opt
