// The graph that `normalize_cfg` works on, and its checks of structured control flow. A shader that
// fails one is invalid, and is safe to treat as a kernel.
#pragma once

#include "analysis/cfg.hpp"

namespace spry::analysis {

inline constexpr uint32_t kDropped = UINT32_MAX;  // in Block::index

/// A block's edges. To follow one in the IR takes five loads, each of which may miss the cache in a
/// large function, so that is done once, in a loop whose turns do not wait for each other.
struct CfgNode {
  ir::Block* block = nullptr;
  std::span<CfgNode*> targets;
  CfgNode* merge = nullptr;
  CfgNode* continue_target = nullptr;
  CfgNode* construct = nullptr;
  CfgNode* exit_of = nullptr;  // the header whose merge block it is, or else whose continue target
  uint32_t index = kDropped;
  bool reachable = false;
  bool has_phis = false;
  bool is_placed = false;

  /// For a header.
  bool contains(const CfgNode& other) const {
    return index <= other.index && other.index < merge->index;
  }
};

/// Whether no earlier header has claimed its merge block or its continue target.
inline bool has_own_exits(const CfgNode& header) {
  const CfgNode* target = header.continue_target;
  const ir::Block* other = target ? target->block->continue_of : nullptr;
  return !header.merge->block->merge_of && header.merge != target &&
         (!other || other == target->block || target == &header);
}

/// An edge must be a loop's back edge, take a structured exit, or stay `inside` its construct.
inline bool is_structured_edge(const CfgNode& from, const CfgNode& to, const CfgNode* inside) {
  if (to.index <= from.index) return to.continue_target && to.contains(from);
  return to.exit_of ? to.exit_of->contains(from) : to.construct == inside;
}

/// What structure asks of a block that only the finished graph can tell.
inline bool is_well_formed(const CfgNode* node) {
  const ir::Block* block = node->block;
  const CfgNode* around = node->construct;
  if (around && (!around->block->dominates(block) || !around->contains(*node))) return false;
  if (!node->continue_target) return true;
  const size_t count = block->preds.size();
  return count >= 1 && is_back_edge(block->preds[count - 1], block) &&
         (count == 1 || !is_back_edge(block->preds[count - 2], block)) &&
         block->dominates(block->preds[count - 1]) && node->contains(*node->continue_target);
}

}  // namespace spry::analysis
