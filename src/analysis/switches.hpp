// Which switches may lose their cases.
#pragma once

#include "analysis/cfg.hpp"

namespace spry::analysis {

/// Whether a conditional branch falls through into a case. It needs no merge instruction only while
/// its target is a case.
inline bool has_conditional_fall_through(const ir::Block* header) {
  for (const ir::Inst* label : header->targets()) {
    const ir::Block* loop = label->block->continue_of;
    if (label->block->merge_of || (loop && loop != label->block)) continue;
    const auto falls = [&](const ir::Block* pred) {
      return pred != header && pred->targets().size() > 1 && !is_back_edge(pred, label->block);
    };
    if (any_of(label->block->preds, falls)) return true;
  }
  return false;
}

}  // namespace spry::analysis
