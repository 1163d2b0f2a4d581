// A library's entry points share their static variables, but each invocation has its own copy of
// them. Giving each entry point a variable of its own lets it become local there.
#include "analysis/calls.hpp"
#include "opt/legalize/resources.hpp"

namespace spry::opt {

using namespace ir;

bool separate_statics(Context& context) {
  struct Static {
    const Function* first_user;
    bool is_used_in_callee = false;
    const Function* copied_for = nullptr;
    Inst* copy = nullptr;
  };
  Module& module = context.module;
  const analysis::CallGraph graph(module, context.scratch);
  InstMap<Static> statics(module, context.scratch);
  for_each_in_blocks(module, [&](const Inst* inst) {
    const Function* user = inst->block->function;
    for (Inst* arg : inst->is(kDebug) ? Insts() : Insts(inst->args())) {
      if (arg->op != Op::Variable || storage_of(arg) != StorageClass::Private) continue;
      if (!statics.find(arg)) statics.set(arg, {user});
      statics.find(arg)->is_used_in_callee |=
          graph[user].callers > 0 || analysis::is_exported(user->inst);
    }
  });

  bool changed = false;
  for (const Function* function : module.functions) {
    for (const Inst* inst : function->insts()) {
      for (Inst*& arg : inst->is(kDebug) ? std::span<Inst*>() : inst->args()) {
        Static* shared = statics.find(arg);
        if (!shared || shared->is_used_in_callee || shared->first_user == function) continue;
        if (shared->copied_for != function)
          module.globals.push_back(shared->copy = module.clone(arg));
        shared->copied_for = function;
        arg = shared->copy;
        changed = true;
      }
    }
    for (const Inst* entry_point : module.entry_points) {
      if (entry_point->arg(0) != function->inst) continue;
      for (Inst*& arg : entry_point->args()) {
        const Static* shared = statics.find(arg);
        if (shared && shared->copied_for == function) arg = shared->copy;
      }
    }
  }
  return changed;
}

}  // namespace spry::opt
