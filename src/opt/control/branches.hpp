// Changes to control flow that several passes make.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

/// Appends a terminator to a block that has none.
ir::Inst* end_with(ir::Module& module, ir::Block* block, Op op, ir::Span<ir::Inst*> args);

/// Makes the terminator an OpBranch to `target`.
void branch_to(ir::Module& module, ir::Block* block, ir::Block* target);

/// Makes `header`, which has a terminator, begin a construct that runs `body` once and from which
/// a branch to `merge` breaks: a switch with only a default.
void begin_once(ir::Module& module, ir::Block* header, ir::Block* body, ir::Block* merge);

/// Moves `first` and what follows into a new block, to which `block` then branches. A selection's
/// merge instruction moves along; a loop's stays with the header.
ir::Block* split_before(ir::Module& module, ir::Inst* first);

/// Moves all but the phis into a new block, which may then begin a construct. A loop's merge
/// instruction must stay in the block that the back edge reaches.
void move_out_of_loop_header(ir::Module& module, ir::Block* header);

/// Appends `second`, whose phis are gone, to `first` in place of that one's terminator.
void absorb(ir::Block* first, ir::Block* second);

/// The block that `block` is now, which may have been absorbed.
inline ir::Block* current(const ir::Block* block) { return block->label->resolved()->block; }

/// Takes the merge instruction from a header whose construct is entered only at `entry`. If a
/// conditional branch in there breaks to the merge block, the first such becomes the header.
void release_merge(ir::Module& module, ir::Block* header, ir::Block* entry);

/// Whether a branch from `from` to the merge block or continue target of `loop` leaves a switch.
bool leaves_switch(const ir::Block* from, const ir::Block* loop);

/// Whether `block` is `header`, or is directly in its construct and begins none of its own.
inline bool is_top_level(const ir::Block* block, const ir::Block* header) {
  return block == header || (block->construct == header && !block->merge);
}

/// Whether some branch to the loop's continue target is a `continue`, and not the body's one end.
bool has_continues(const ir::Block* header);

/// For the merge block of an `if`, with one edge from each arm: the place of the true arm's among
/// its predecessors. None for any other block.
std::optional<size_t> true_edge(const ir::Block* merge);

/// Whether the block has nothing but its terminator and debug information.
bool is_empty(const ir::Block* block);

/// A long phi or switch counts as several instructions.
inline uint32_t weight_of(const ir::Inst* inst) { return 1 + inst->arg_count / 8u; }

/// The weight of the block's instructions, without debug information.
uint32_t size_of(const ir::Block* block);

}  // namespace spry::opt
