// Takes from each entry point's interface the variables that its call tree never names.
#include "analysis/calls.hpp"
#include "analysis/pointers.hpp"
#include "analysis/roots.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

bool is_preserved(const Context& context, const Inst* variable) {
  if (context.options.preserve_bindings && is_bound(variable)) return true;
  const StorageClass storage = storage_of(variable);
  if (storage != StorageClass::Output && analysis::stays_in_interface(variable)) return true;
  // The recipes leave these to dead-globals, which keeps the outputs.
  return context.on(Pass::RemoveDeadGlobals) &&
         (storage == StorageClass::Input || storage == StorageClass::Output);
}

}  // namespace

bool trim_interfaces(Context& context) {
  if (context.options.preserve_interface || !context.is_fully_known("trim interfaces"))
    return false;
  bool changed = false;
  for (Inst* entry_point : context.module.entry_points) {
    if (entry_point->op != Op::EntryPoint) continue;
    const uint32_t reached = context.module.new_mark();
    analysis::mark_reached(entry_point->arg(0), reached, context.scratch);
    changed |= remove_args(entry_point, [&](const Inst* arg) {
      return is_variable(arg) && arg->mark != reached && !is_preserved(context, arg);
    });
  }
  return changed;
}

}  // namespace spry::opt
