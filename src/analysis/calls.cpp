#include "analysis/calls.hpp"

namespace spry::analysis {

using namespace ir;

namespace {

void scan(const CallGraph& graph, const Function& function, Arena& scratch) {
  CallGraph::Node& node = graph[&function];
  Vec<Function*> callees(scratch);
  const auto visit = [&](const InstList& list, bool frozen) {
    for (const Inst* inst : list) {
      if (inst->is(kDebug)) continue;
      ++node.size;
      if (inst->traits & (kRemovable | kTerminator)) continue;
      for (const Inst* arg : inst->each_arg()) {
        Function* callee = function_of(arg);
        if (!callee) continue;
        callees.push_back(callee);
        graph[callee].is_root |= frozen || inst->op != Op::FunctionCall || arg != inst->arg(0);
      }
    }
  };
  visit(function.frozen_body, true);
  for (const Block* block : function.blocks) visit(block->insts, false);
  node.callees = {callees.data(), callees.size()};
}

}  // namespace

bool is_exported(const Inst* inst) {
  const Inst* linkage = find_decoration(inst, Decoration::LinkageAttributes);
  return linkage &&
         LinkageType(linkage->literal(linkage->literal_count - 1u)) != LinkageType::Import;
}

void mark_reached(Inst* root, uint32_t reached, Arena& scratch) {
  const Arena::Scope scope(scratch);
  Vec<Inst*> work(scratch);
  const auto reach = [&](Insts args) {
    for (Inst* arg : args) {
      if (arg->mark == reached || (arg->block && arg->op != Op::Function)) continue;
      work.push_back(arg)->mark = reached;
    }
  };
  for (reach({&root, 1}); !work.empty();) {
    const Inst* next = work.pop_back();
    reach(next->args());  // a variable may be another's initializer
    const Function* function = function_of(next);
    for (const Block* block : function ? std::span(function->blocks) : std::span<Block*>()) {
      for (const Inst* inst : block->insts) {
        if (!inst->is(kDebug)) reach(inst->args());
      }
    }
  }
}

CallGraph::CallGraph(Module& module, Arena& scratch)
    : nodes(scratch.array<Node>(module.functions.size())), bottom_up(scratch) {
  for (const InstList* list :
       {&module.entry_points, &module.execution_modes, &module.globals, &module.trailer}) {
    for (const Inst* inst : *list) {
      if (inst->traits & (kDebug | kType | kConstant)) continue;
      for (const Inst* arg : inst->each_arg()) {
        if (const Function* named = function_of(arg)) (*this)[named].is_root = true;
      }
    }
  }

  struct Visit {
    Function* function;
    uint32_t next_callee;
  };
  Vec<Visit> stack(scratch);
  const std::span<bool> on_stack = scratch.array<bool>(nodes.size());
  const auto enter = [&](Function* function) {
    Node& node = (*this)[function];
    node.is_recursive |= on_stack[function->index];
    if (node.is_live) return;
    node.is_live = on_stack[function->index] = true;
    scan(*this, *function, scratch);
    stack.push_back({function, 0});
  };
  for (Function* root : module.functions) {
    if (!((*this)[root].is_root |= root->inst->has(kPinned) || is_exported(root->inst))) continue;
    for (enter(root); !stack.empty();) {
      Visit& visit = stack.back();
      const std::span<Function*> callees = (*this)[visit.function].callees;
      if (visit.next_callee < callees.size()) {
        Function* callee = callees[visit.next_callee++];
        ++(*this)[callee].callers;
        enter(callee);
      } else {
        on_stack[visit.function->index] = false;
        bottom_up.push_back(stack.pop_back().function);
      }
    }
  }
}

}  // namespace spry::analysis
