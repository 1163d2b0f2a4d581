#include "analysis/waits.hpp"

#include <utility>

#include "analysis/pointers.hpp"

namespace spry::analysis {
namespace {

using namespace ir;

/// The memory whose changes the instruction sees.
Region region_read_by(const Inst* inst) {
  if (inst->is(kRepeatable) || inst->is(kDebug) || inst->is(kTerminator)) return Region::ReadOnly;
  if (inst->op == Op::CopyMemory) return region_of(inst->arg(1));
  if (inst->op == Op::Store || !inst->is(kRemovable)) return Region::ReadOnly;
  if (is_pointer(inst->arg(0)->type) && inst->op != Op::Phi) return region_of(inst->arg(0));
  return is_image(inst->arg(0)->type) ? Region::Other : Region::ReadOnly;
}

bool is_shared(Region region) { return region > Region::Private && region != Region::ReadOnly; }

}  // namespace

Vec<Block*> waiting_loops(Module& module, const Function& function, Arena& scratch) {
  // By header, for the loops inside it too.
  const std::span<bool> reads_shared = scratch.array<bool>(function.blocks.size());
  Vec<const Inst*> work(scratch);
  for (Block* block : reversed(function.blocks)) {
    const Block* loop = block->own_loop();
    if (!loop) continue;
    for (const Inst* inst : block->insts)
      reads_shared[loop->index] |= is_shared(region_read_by(inst));
    if (block->loop) reads_shared[block->loop->index] |= reads_shared[loop->index];
    if (block->targets().size() > 1) work.push_back(block->terminator());
  }

  // What was read may reach a branch through a variable, so a load of any of those counts.
  Vec<Block*> waiting(scratch);
  const uint32_t steers = module.new_mark();
  while (!work.empty()) {
    for (Inst* value : work.pop_back()->each_arg()) {
      Block* loop = value->block ? value->block->own_loop() : nullptr;
      if (!loop || std::exchange(value->mark, steers) == steers) continue;
      work.push_back(value);
      if (reads_shared[loop->index] && region_read_by(value) != Region::ReadOnly)
        waiting.push_back(loop);
    }
  }
  return waiting;
}

}  // namespace spry::analysis
