// Which switches may lose their cases.
#pragma once

#include <algorithm>

#include "analysis/cfg.hpp"

namespace spry::analysis {

/// Whether a conditional branch falls through into a case. It needs no merge instruction only while
/// its target is a case.
inline bool has_conditional_fall_through(const ir::Block* header) {
  for (const ir::Inst* label : header->targets()) {
    const std::span<ir::Block*> preds = label->block->preds;
    const ir::Block* loop = label->block->continue_of;
    if (label->block->merge_of || (loop && loop != label->block)) continue;
    const auto falls = [&](const ir::Block* pred) {
      return pred != header && pred->targets().size() > 1 && !is_back_edge(pred, label->block);
    };
    if (std::any_of(preds.begin(), preds.end(), falls)) return true;
  }
  return false;
}

}  // namespace spry::analysis
