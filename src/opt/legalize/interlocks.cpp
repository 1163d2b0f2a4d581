// DXC puts each access to a rasterizer-ordered view in a critical section of its own, but a shader
// must enter and leave exactly one, outside all control flow. That one begins before the outermost
// construct around the first, or around an earlier return, and ends after the outermost construct
// around the last. A call to a function that has one counts as one.
#include "analysis/calls.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// The header of the outermost construct that `block` is in, or null.
Block* outermost(Block* block) {
  Block* header = block->is_loop_header() ? block : nullptr;
  for (; block->construct; block = block->construct) header = block->construct;
  return header;
}

/// Where code runs once, as late as possible before `inst`.
Inst* once_before(Inst* inst) {
  for (Block* header = outermost(inst->block); header; header = outermost(inst->block))
    inst = (header->is_loop_header() ? header->idom : header)->terminator();
  return inst;
}

/// Where code runs once, as early as possible after `inst`; null if nothing does.
Inst* once_after(Inst* inst) {
  for (Block* header = outermost(inst->block); header; header = outermost(inst->block)) {
    if (!header->merge_block()->reachable) return nullptr;
    inst = header->merge_block()->first_non_phi();
  }
  return inst;
}

bool is_mark(const Inst* inst) {
  return inst->op == Op::BeginInvocationInterlockEXT || inst->op == Op::EndInvocationInterlockEXT;
}

bool move_out_of_callees(Context& context) {
  Module& module = context.module;
  const analysis::CallGraph graph(module, context.scratch);
  const std::span<bool> had_marks = context.scratch.array<bool>(module.functions.size());
  for (const Function* function : graph.bottom_up) {
    for (Inst* inst : function->insts()) {
      const Function* callee = inst->op == Op::FunctionCall ? function_of(inst->arg(0)) : nullptr;
      if (!is_mark(inst) && !(callee && had_marks[callee->index])) continue;
      if (graph[function].callers > 0) {
        had_marks[function->index] = true;
        if (!callee) erase(inst);
      } else if (callee) {
        module.insert(inst, Op::BeginInvocationInterlockEXT, nullptr, {});
        module.insert(inst->next, Op::EndInvocationInterlockEXT, nullptr, {});
      }
    }
  }
  return contains(had_marks, true);
}

bool merge_in(Context& context, const Function& function) {
  Vec<Inst*> marks(context.scratch);
  Inst* first = nullptr;
  for (Inst* inst : function.insts()) {
    if (is_mark(inst)) marks.push_back(inst);
    if (!first && (is_mark(inst) || inst->op == Op::Return)) first = inst;
  }
  if (marks.empty() || !function.structured) return false;
  Inst* begin = once_before(first);
  Inst* end = once_after(marks.back());
  if (marks.size() == 2 && begin == marks[0] && end == marks[1]) return false;

  Module& module = context.module;
  module.insert(begin, Op::BeginInvocationInterlockEXT, nullptr, {});
  if (end) module.insert(end, Op::EndInvocationInterlockEXT, nullptr, {});
  const uint32_t limit = end ? end->block->index : function.blocks.size();
  for (uint32_t i = begin->block->index; i < limit; ++i) {
    Inst* exit = function.blocks[i]->terminator();
    if (exit->op == Op::Return) module.insert(exit, Op::EndInvocationInterlockEXT, nullptr, {});
  }
  for (Inst* mark : marks) erase(mark);
  return true;
}

}  // namespace

bool merge_interlocks(Context& context) {
  bool changed = move_out_of_callees(context);
  for (const Inst* entry_point : context.module.entry_points) {
    if (const Function* function = function_of(entry_point->arg(0)))
      changed |= merge_in(context, *function);
  }
  return changed;
}

}  // namespace spry::opt
