// The dominator tree, as `normalize_cfg` builds it. The blocks are in reverse postorder.
#pragma once

#include "ir/module.hpp"

namespace spry::analysis {

/// For structured code, where back edges do not matter to dominance: one step of Cooper, Harvey and
/// Kennedy's algorithm, given the predecessors that come before the block. Fails if there are none.
bool find_dominator(ir::Block* block);

/// For any graph, an irreducible one too.
void find_general_dominators(const ir::Function& function);

/// Sets Block::dom_begin and Block::dom_end. The second must be 1 beforehand.
void number_dominator_tree(const ir::Function& function);

}  // namespace spry::analysis
