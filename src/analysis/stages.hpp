// What each function inherits from the entry points that reach it.
#pragma once

#include "analysis/calls.hpp"

namespace spry::analysis {

/// For each function, by index: the union of `bits_of(entry_point)` over the entry points that
/// reach it, and of `exported` if another module may call it.
std::span<uint32_t> inherit_from_entry_points(ir::Module& module, Arena& scratch, auto bits_of,
                                              uint32_t exported = 0) {
  const std::span<uint32_t> bits = scratch.array<uint32_t>(module.functions.size());
  for (const ir::Inst* entry_point : module.entry_points) {
    const ir::Function* function = ir::function_of(entry_point->arg(0));
    if (function) bits[function->index] |= bits_of(entry_point);
  }
  const CallGraph graph(module, scratch);
  for (const ir::Function* caller : reversed(graph.bottom_up)) {
    if (is_exported(caller->inst)) bits[caller->index] |= exported;
    for (const ir::Function* callee : graph[caller].callees)
      bits[callee->index] |= bits[caller->index];
  }
  return bits;
}

inline ExecutionModel model_of(const ir::Inst* entry_point) {
  return ExecutionModel(entry_point->literal(0));
}

}  // namespace spry::analysis
