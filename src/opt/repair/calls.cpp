// Two changes to calls that front ends ask for.
//
// A shader may pass only a whole variable by pointer. HLSL passes parts too, and means them to be
// copied in and out, so such an argument goes through a variable of its own.
#include <utility>

#include "analysis/pointers.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

bool needs_copy(const Inst* argument, const Inst* parameter) {
  // An access through a physical pointer would need an alignment, which is not known.
  return argument->is(kChain) && storage_of(parameter) == StorageClass::Function &&
         storage_of(argument) != StorageClass::PhysicalStorageBuffer &&
         pointee_of(argument) == pointee_of(parameter) && is_plain_data(pointee_of(argument));
}

void copy(Module& module, Inst* position, Inst* target, Inst* source) {
  Inst* value = module.insert(position, Op::Load, pointee_of(source), {source});
  module.insert(position, Op::Store, nullptr, {target, value});
}

}  // namespace

bool copy_call_arguments(Context& context) {
  Module& module = context.module;
  if (!module.facts.shader) return false;
  bool changed = false;
  for_each_in_blocks(module, [&](Inst* call) {
    const Function* callee = call->op == Op::FunctionCall ? function_of(call->arg(0)) : nullptr;
    if (!callee) return;
    Inst* const after = call->next;
    size_t place = 0;
    for (const Inst* parameter : callee->parameters) {
      Inst* part = call->arg(++place);
      if (!needs_copy(part, parameter)) continue;
      Inst* variable = module.add_variable(*call->block->function, pointee_of(part));
      variable->type = parameter->type;
      copy(module, call, variable, part);
      if (analysis::region_of(part) != analysis::Region::ReadOnly)
        copy(module, after, part, variable);
      call->set_arg(place, variable);
      changed = true;
    }
  });
  return changed;
}

bool allow_inlining(Context& context) {
  bool changed = false;
  for (const Function* function : context.module.functions) {
    uint32_t& control = function->inst->literals()[0];
    changed |= std::exchange(control, control & ~uint32_t(FunctionControl::DontInline)) != control;
  }
  return changed;
}

}  // namespace spry::opt
