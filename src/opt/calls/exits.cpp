// The ways out of a function: one return in place of several, and kills that are calls.
#include "analysis/calls.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/calls/returns.hpp"
#include "opt/control/branches.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

bool is_kill(const Inst* inst) {
  return inst->op == Op::Kill || inst->op == Op::TerminateInvocation;
}

Inst* add_killer(Module& module, Op kill) {
  Inst* void_type = module.intern(Op::TypeVoid, nullptr);
  Inst* type = nullptr;
  for (Inst* global : module.globals) {
    if (global->op == Op::TypeFunction && global->arg_count == 1 && global->arg(0) == void_type)
      type = global;
  }
  if (!type) module.globals.push_back(type = module.make(Op::TypeFunction, nullptr, {void_type}));

  Function& function = module.add_function(module.make(Op::Function, void_type, {type}, {0}));
  end_with(module, module.add_block(function), kill, {});
  return function.inst;
}

/// The functions that a continue construct may call, callers first.
Vec<Function*> called_when_continuing(Context& context) {
  const analysis::CallGraph graph(context.module, context.scratch);
  const uint32_t called = context.module.new_mark();
  Vec<Function*> found(context.scratch);
  for (Function* function : reversed(graph.bottom_up)) {
    const bool is_called = function->inst->mark == called;
    if (is_called) found.push_back(function);
    for (const Block* block : function->blocks) {
      if (!is_called && !block->in_continue && block->continue_of != block) continue;
      for (const Inst* inst : block->insts) {
        if (inst->op == Op::FunctionCall) inst->arg(0)->mark = called;
      }
    }
  }
  return found;
}

}  // namespace

bool wrap_kills(Context& context) {
  Module& module = context.module;
  Inst* killers[2] = {};
  for (const Function* function : called_when_continuing(context)) {
    for (const Block* block : function->blocks) {
      Inst* kill = block->terminator();
      if (!is_kill(kill) || kill == function->entry()->insts.first) continue;
      Inst*& killer = killers[kill->op == Op::Kill];
      if (!killer) {
        killer = add_killer(module, kill->op);
        context.normalize_cfg(*function_of(killer));
      }
      module.insert(kill, Op::FunctionCall, killer->type, {killer});
      if (function->inst->type->op == Op::TypeVoid) {
        module.rewrite(kill, Op::Return, {});
      } else {
        module.rewrite(kill, Op::ReturnValue, {module.undef(function->inst->type)});
      }
    }
  }
  return killers[0] || killers[1];
}

bool merge_returns(Context& context) {
  const uint32_t before = context.module.inst_count();
  for (Function* function : context.module.functions) {
    if (!function->has_body()) continue;
    if (const char* reason = obstacle_to_unifying(context, *function)) {
      context.remark(function->inst, "returns not merged: ", reason);
      continue;
    }
    const Arena::Scope scope(context.scratch);
    unify_returns(context, *function);
    optimize_locals(context, *function);  // promotes the temporaries
  }
  return context.module.inst_count() != before;
}

}  // namespace spry::opt
