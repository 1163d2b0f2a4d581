// The dominator tree, as `normalize_cfg` builds it. The blocks are in reverse postorder.
#pragma once

#include "ir/module.hpp"

namespace spry::analysis {

inline ir::Block* common_dominator(ir::Block* a, ir::Block* b) {
  while (a != b) {
    if (a->index > b->index) {
      a = a->idom;
    } else {
      b = b->idom;
    }
  }
  return a;
}

/// For structured code, where back edges do not matter to dominance: one step of Cooper, Harvey and
/// Kennedy's algorithm, given the predecessors that come before the block. Fails if there are none.
inline bool find_dominator(ir::Block* block) {
  if (!block->reachable) {
    block->idom = block->merge_of ? block->merge_of : block->continue_of;
    return block->idom && block->idom->index < block->index;
  }
  ir::Block* idom = nullptr;
  // Latest first: a long run of early exits then costs one step each.
  for (ir::Block* pred : reversed(block->preds)) {
    if (pred->reachable) idom = idom ? common_dominator(idom, pred) : pred;
  }
  return (block->idom = idom);
}

/// For any graph, an irreducible one too.
void find_general_dominators(const ir::Function& function);

/// Sets Block::dom_begin and Block::dom_end. The second must be 1 beforehand.
void number_dominator_tree(const ir::Function& function);

}  // namespace spry::analysis
