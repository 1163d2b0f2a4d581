#include "analysis/roots.hpp"

#include "analysis/calls.hpp"
#include "analysis/pointers.hpp"
#include "ir/debug.hpp"

namespace spry::analysis {
namespace {

using namespace ir;

/// Such a decoration turns on shading for each sample, or makes the input an output too.
bool acts_when_declared(const Inst* note) {
  if (is_name(note)) return false;
  const size_t at = is_on_member(note);
  const auto kind = Decoration(note->literal(at));
  const auto which = BuiltIn(note->literal(at + 1));
  return kind == Decoration::Sample || kind == Decoration::PassthroughNV ||
         (kind == Decoration::BuiltIn &&
          (which == BuiltIn::SampleId || which == BuiltIn::SamplePosition));
}

bool acts_when_declared(const Inst* variable, const Inst* type) {
  for (const Inst* target : {variable, type}) {
    for (const Inst* note = target->annotations; note; note = note->next) {
      if (acts_when_declared(note)) return true;
    }
  }
  return false;
}

/// Debug instructions that only describe what names them.
bool is_debug_detail(const Inst* inst) {
  const auto op = DebugOp(inst->literal(0));
  return op == DebugOp::DebugInfoNone ||
         (op >= DebugOp::DebugTypeBasic && op <= DebugOp::DebugTypeTemplateParameterPack) ||
         (op >= DebugOp::DebugFunctionDeclaration && op <= DebugOp::DebugExpression) ||
         op == DebugOp::DebugTypeMatrix;
}

Root always_if(bool condition) { return condition ? Root::Always : Root::No; }

}  // namespace

bool stays_in_interface(const Inst* variable) {
  const bool is_untyped = variable->op == Op::UntypedVariableKHR;
  const Inst* type = is_untyped ? variable->arg(0) : pointee_of(variable);
  switch (storage_of(variable)) {
    case StorageClass::Output: return true;
    case StorageClass::Input: return acts_when_declared(variable, without_arrays(type));
    // Blocks are views of the same memory, so one's initializer fills the others.
    case StorageClass::Workgroup: return type->has(kBlock) && variable->arg_count > is_untyped;
    default: return false;
  }
}

Root root_kind(const Inst* inst) {
  if (inst->has(kPinned)) return Root::Always;
  if (inst->traits & (kType | kRemovable | kConstant) && !inst->has(kDecorated)) return Root::No;
  if (inst->is(kDebug)) return always_if(!is_debug_detail(inst));
  if (inst->is(kType) || inst->op == Op::TypeForwardPointer) return Root::No;
  if (is_exported(inst)) return Root::Always;
  if (is_variable(inst)) {
    // Old ray-tracing instructions name a payload by its location.
    const StorageClass storage = storage_of(inst);
    if (storage == StorageClass::RayPayloadKHR || storage == StorageClass::CallableDataKHR)
      return always_if(find_decoration(inst, Decoration::Location));
    return is_bound(inst) ? Root::Binding : Root::No;
  }
  const grammar::Outline* info = grammar::outline(inst->op);
  if (!info || (info->op_class != grammar::OpClass::ConstantCreation && inst->op != Op::Undef) ||
      find_decoration(inst, Decoration::BuiltIn))
    return Root::Always;
  return find_decoration(inst, Decoration::SpecId) ? Root::SpecConstant : Root::No;
}

}  // namespace spry::analysis
