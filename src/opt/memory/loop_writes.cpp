#include "opt/memory/loop_writes.hpp"

#include <numeric>

#include "analysis/waits.hpp"

namespace spry::opt {

using namespace ir;
using analysis::Region;

namespace {

/// A longer loop is taken to write everything. That also bounds how long a value stays in a
/// register for a load that it spares.
constexpr int kMaxLoopSize = 256;

}  // namespace

void LoopWrites::summarize(const Block* header, Summary& summary) const {
  int size = 0;
  for (size_t i = header->index; i < header->merge_block()->index; ++i) {
    for (const Inst* inst : header->function->blocks[i]->insts) {
      if (inst->is(kDebug)) continue;
      if (++size > kMaxLoopSize) return;
      if (inst->is(kTerminator) || (inst->is(kRemovable) && inst->op != Op::Load)) continue;
      if ((inst->op != Op::Load && inst->op != Op::Store) ||
          !analysis::is_plain_access(context_.module, inst))
        return;
      if (inst->op == Op::Load) continue;
      if (summary.store_count == kMaxStores) return;
      summary.stores[summary.store_count++] = inst;
    }
  }
  summary.is_complete = true;
}

bool LoopWrites::holds_wait(const Block* header) {
  if (waits_before_.empty()) {
    const Function& function = *header->function;
    waits_before_ = context_.scratch.array<uint32_t>(function.blocks.size() + 1);
    for (const Block* loop : analysis::waiting_loops(context_.module, function, context_.scratch))
      waits_before_[loop->index + 1] = 1;
    std::partial_sum(waits_before_.begin(), waits_before_.end(), waits_before_.begin());
  }
  return waits_before_[header->index] != waits_before_[header->merge_block()->index];
}

bool LoopWrites::may_change(const Block* header, Inst* pointer, Region region) {
  if (summaries_.empty())
    summaries_ = context_.scratch.array<Summary*>(header->function->blocks.size());
  Summary*& summary = summaries_[header->index];
  if (!summary) summarize(header, *(summary = context_.scratch.make<Summary>()));
  if (!summary->is_complete) return true;
  for (const Inst* store : std::span(summary->stores, summary->store_count)) {
    const Region written = analysis::region_of(store->arg(0));
    if (written >= Region::Other ||
        (written == region && analysis::may_alias(store->arg(0), pointer, region)))
      return true;
  }
  return region > Region::Private && holds_wait(header);
}

}  // namespace spry::opt
