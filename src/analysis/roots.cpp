#include "analysis/roots.hpp"

#include "analysis/calls.hpp"
#include "analysis/pointers.hpp"
#include "ir/debug.hpp"

namespace spry::analysis {
namespace {

using namespace ir;

std::optional<BuiltIn> built_in(const Inst* inst) {
  const Inst* decoration = find_decoration(inst, Decoration::BuiltIn);
  return decoration ? std::optional(BuiltIn(decoration->literal(1))) : std::nullopt;
}

/// Declaring such an input turns on shading for each sample.
bool asks_for_samples(const Inst* variable) {
  if (built_in(variable) == BuiltIn::SampleId || built_in(variable) == BuiltIn::SamplePosition)
    return true;
  for (const Inst* note = pointee_of(variable)->annotations; note; note = note->next) {
    if (note->op == Op::MemberDecorate && Decoration(note->literal(1)) == Decoration::Sample)
      return true;
  }
  return find_decoration(variable, Decoration::Sample) != nullptr;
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
  const StorageClass storage = storage_of(variable);
  return storage == StorageClass::Output ||
         (storage == StorageClass::Input && asks_for_samples(variable));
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
    const bool is_bound = find_decoration(inst, Decoration::Binding) ||
                          find_decoration(inst, Decoration::DescriptorSet);
    return is_bound ? Root::Binding : Root::No;
  }
  const grammar::Outline* info = grammar::outline(inst->op);
  if (!info || (info->op_class != grammar::OpClass::ConstantCreation && inst->op != Op::Undef) ||
      built_in(inst))
    return Root::Always;
  return find_decoration(inst, Decoration::SpecId) ? Root::SpecConstant : Root::No;
}

}  // namespace spry::analysis
