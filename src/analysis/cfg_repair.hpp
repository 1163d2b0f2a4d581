// The changes that `normalize_cfg` makes to instructions, after a pass has cut or added edges.
#pragma once

#include "ir/module.hpp"

namespace spry::analysis {

/// Leaves an unreachable block with just a branch to `target`, or OpUnreachable if that is null.
void empty_block(ir::Module& module, ir::Block* block, const ir::Block* target);

/// Gives a loop header that is its own continue target another: a new block on its back edge.
void add_latch(ir::Module& module, ir::Block* header);

/// Gives each phi one entry for each predecessor, in their order.
void repair_phis(ir::Module& module, ir::Block* block, Arena& scratch);

}  // namespace spry::analysis
