// The control-flow graph: order, predecessors, dominators and constructs.
#pragma once

#include "ir/module.hpp"

namespace spry::analysis {

/// The specification's limit on the nesting of constructs, which no pass may exceed.
inline constexpr uint32_t kMaxNesting = 1023;

/// Fills in the analysis fields of the function and its blocks, unless they are still valid. It
/// also brings the function into the one shape that passes expect, so that a pass which cuts or
/// adds an edge need do nothing more:
///  - Blocks are in an order in which each comes after its dominators, and in a structured function
///    each construct is contiguous, with its merge block right after it.
///  - Unreachable blocks are gone, apart from the merge blocks and continue targets of reachable
///    headers. Those are emptied.
///  - Entry i of a phi is for `preds[i]`. An edge that had no entry brings Module::unread.
void normalize_cfg(ir::Module& module, ir::Function& function, Arena& scratch);

/// The blocks in a preorder walk of the dominator tree, children in the function's order.
std::span<ir::Block*> dominator_order(const ir::Function& function, Arena& scratch);

/// Whether the edge goes backwards in the function's order, as every cycle does somewhere.
inline bool is_back_edge(const ir::Block* from, const ir::Block* to) {
  return to->index <= from->index;
}

/// Whether `block` is the loop's header, or in its body or continue construct.
inline bool loop_contains(const ir::Block* header, const ir::Block* block) {
  return header->index <= block->index && block->index < header->merge_block()->index;
}

/// The place of `pred` in `block->preds`, and so in its phis.
size_t pred_index(const ir::Block* block, const ir::Block* pred);

}  // namespace spry::analysis
