#include "analysis/cfg.hpp"

#include <algorithm>
#include <utility>

namespace spry::analysis {
namespace {

using namespace ir;

constexpr uint32_t kUnvisited = UINT32_MAX;

class CfgBuilder {
 public:
  CfgBuilder(Module& module, Function& function, Arena& scratch)
      : module_(module), function_(function), blocks_(function.blocks), scratch_(scratch) {}

  void run() {
    function_.structured = module_.facts.shader;
    find_reachable();
    if (function_.structured && !analyze()) {
      function_.structured = false;  // an invalid shader, which is safe to treat as a kernel
      find_reachable();
    }
    if (!function_.structured) analyze();
    for (Block* block : blocks_) {
      if (block->insts.first->op == Op::Phi) repair_phis(block);
    }
  }

 private:
  /// Fails if the function was taken for structured and is not.
  bool analyze() {
    if (!link_headers()) return false;
    sort_blocks();
    if (function_.structured) find_constructs();
    find_predecessors();
    return find_dominators() || !function_.structured;
  }

  void find_reachable() {
    for (Block* block : blocks_) {
      block->idom = block->construct = block->loop = block->merge_of = block->continue_of = nullptr;
      block->reachable = block->in_continue = false;
      block->index = kUnvisited;
    }
    Vec<Block*> work(scratch_);
    work.push_back(function_.entry())->reachable = true;
    while (!work.empty()) {
      for (const Inst* label : work.pop_back()->targets()) {
        if (!label->block->reachable) work.push_back(label->block)->reachable = true;
      }
    }
  }

  /// Leaves an unreachable block with just a branch to `target`, or OpUnreachable if that is null.
  void make_stub(Block* block, Block* target) {
    block->insts = {};
    block->merge = nullptr;
    block->insert(nullptr, target ? module_.make(Op::Branch, nullptr, {target->label})
                                  : module_.make(Op::Unreachable, nullptr));
  }

  bool link_headers() {
    for (Block* header : blocks_) {
      if (!header->reachable || !header->merge) continue;
      Block* merge = header->merge_block();
      Block* target = header->is_loop_header() ? header->continue_target() : nullptr;
      if (!function_.structured && (!merge->reachable || (target && !target->reachable))) {
        header->merge = nullptr;  // in a kernel it is only a hint
        continue;
      }
      if (function_.structured &&
          (merge->merge_of || merge == target || (target && target->continue_of)))
        return false;
      merge->merge_of = header;
      if (!merge->reachable) make_stub(merge, nullptr);
      if (!target) continue;
      target->continue_of = header;
      if (!target->reachable) make_stub(target, header);
    }
    return true;
  }

  /// Reverse postorder. Visiting a header's merge block first, then its continue target, puts them
  /// after the rest of the construct.
  void sort_blocks() {
    struct Visit {
      Block* block;
      bool expanded;
    };
    Vec<Visit> stack(scratch_);
    Vec<Block*> postorder(scratch_);
    postorder.reserve(blocks_.size());
    const auto push = [&](Block* block) {
      if (block->index == kUnvisited) stack.push_back({block, false});
    };
    for (push(function_.entry()); !stack.empty();) {
      const auto [block, expanded] = stack.pop_back();
      if (expanded) postorder.push_back(block);
      if (block->index != kUnvisited) continue;
      block->index = 0;
      stack.push_back({block, true});
      for (const Inst* label : block->targets()) push(label->block);
      if (!function_.structured || !block->merge) continue;
      if (block->is_loop_header()) push(block->continue_target());
      push(block->merge_block());
    }
    blocks_.clear();
    for (Block* block : reversed(postorder)) {
      block->index = blocks_.size();
      blocks_.push_back(block);
    }
  }

  void find_constructs() {
    // A header comes first and places its merge block and continue target. Any other block is where
    // its first predecessor leads.
    const std::span<bool> placed = scratch_.array<bool>(blocks_.size());
    const auto place = [&](Block* block, Block* construct, Block* loop, bool in_continue) {
      if (std::exchange(placed[block->index], true)) return;
      block->construct = construct;
      block->loop = loop;
      block->in_continue = in_continue;
    };
    for (Block* block : blocks_) {
      placed[block->index] = true;
      if (!block->reachable && block->in_continue && !block->continue_of) lead_onwards(block);
      if (block->merge)
        place(block->merge_block(), block->construct, block->loop, block->in_continue);
      if (block->is_loop_header()) place(block->continue_target(), block, block, true);
      const bool in_continue = block->in_continue || block->continue_of == block;
      for (const Inst* label : block->targets()) {
        place(label->block, block->merge ? block : block->construct, block->own_loop(),
              in_continue);
      }
    }
  }

  /// Every path through a continue construct must end at the back edge, so an unreachable merge
  /// block there cannot hold OpUnreachable.
  void lead_onwards(Block* stub) {
    Block* around = stub->construct;
    const bool is_last =
        around->is_loop_header() && stub->index >= around->continue_target()->index;
    make_stub(stub, is_last ? around : around->merge_block());
  }

  void find_predecessors() {
    // Blocks are visited in order, so a repeated edge is the one that was added last.
    const std::span<uint32_t> counts = scratch_.array<uint32_t>(blocks_.size());
    for (const Block* block : blocks_) {
      for (const Inst* label : block->targets()) ++counts[label->block->index];
    }
    for (Block* block : blocks_) {
      const uint32_t count = counts[block->index];
      block->preds =
          (count > block->preds.size() ? module_.arena.array<Block*>(count) : block->preds)
              .first(0);
    }
    for (Block* block : blocks_) {
      for (const Inst* label : block->targets()) {
        std::span<Block*>& preds = label->block->preds;
        if (!preds.empty() && preds.back() == block) continue;
        preds = {preds.data(), preds.size() + 1};
        preds.back() = block;
      }
    }
  }

  static Block* common_dominator(Block* a, Block* b) {
    while (a != b) {
      if (a->index > b->index) {
        a = a->idom;
      } else {
        b = b->idom;
      }
    }
    return a;
  }

  /// One round of Cooper, Harvey and Kennedy's iteration. Gives whether it changed anything.
  bool refine_dominators() {
    bool changed = false;
    for (Block* block : blocks_) {
      if (block->index == 0) continue;
      // Latest first: a long run of early exits then costs one step each.
      Block* idom = block->reachable  ? nullptr
                    : block->merge_of ? block->merge_of
                                      : block->continue_of;
      for (Block* pred : reversed(block->reachable ? block->preds : std::span<Block*>())) {
        if (!pred->reachable || (!pred->idom && pred->index != 0)) continue;
        idom = idom ? common_dominator(idom, pred) : pred;
      }
      if (!idom || idom->index >= block->index) return broken_ = true, false;
      changed |= std::exchange(block->idom, idom) != idom;
    }
    return changed;
  }

  void number_dominator_tree() {
    // dom_end holds the subtree's size first, then the next free number in it.
    for (Block* block : blocks_) block->dom_end = 1;
    for (Block* block : reversed(blocks_)) {
      if (block->idom) block->idom->dom_end += block->dom_end;
    }
    for (Block* block : blocks_) {
      const uint32_t size = block->dom_end;
      block->dom_begin = block->idom ? block->idom->dom_end : 0;
      if (block->idom) block->idom->dom_end += size;
      block->dom_end = block->dom_begin + 1;
    }
  }

  /// Gives whether the graph is that of a structured function.
  bool find_dominators() {
    broken_ = false;
    refine_dominators();
    if (broken_) return false;
    number_dominator_tree();

    bool reducible = true;
    bool structured = true;
    function_.has_loops = false;
    for (const Block* block : blocks_) {
      structured &= is_well_nested(block);
      for (const Block* pred : block->preds) {
        if (!is_back_edge(pred, block)) continue;
        function_.has_loops = true;
        reducible &= block->dominates(pred);
        structured &= block->is_loop_header() && loop_contains(block, pred);
      }
    }
    if (!reducible) {
      while (refine_dominators()) {
      }
      number_dominator_tree();
    }
    return reducible && structured;
  }

  /// Whether its edges stay in its construct or leave by a structured exit, and so on.
  static bool is_well_nested(const Block* block) {
    if (block->merge && block->merge_block()->index <= block->index) return false;
    if (block->is_loop_header()) {
      const auto back_edges =
          std::count_if(block->preds.begin(), block->preds.end(),
                        [&](const Block* pred) { return is_back_edge(pred, block); });
      if (back_edges != 1 || !loop_contains(block, block->continue_target())) return false;
    }
    if (block->construct && !block->construct->dominates(block)) return false;
    if (block->construct && block->index >= block->construct->merge_block()->index) return false;
    const Block* inside = block->merge ? block : block->construct;
    for (const Inst* label : block->targets()) {
      const Block* target = label->block;
      const Block* left = target->merge_of                ? target->merge_of
                          : target->continue_of != target ? target->continue_of
                                                          : nullptr;
      if (is_back_edge(block, target)) continue;
      if (left ? !loop_contains(left, block) : target->construct != inside) return false;
    }
    return true;
  }

  void repair_phis(Block* block) {
    const std::span<Block*> preds = block->preds;
    for (Inst* phi : block->phis()) {
      bool matches = phi->arg_count == 2 * preds.size();
      for (size_t i = 0; matches && i < preds.size(); ++i) {
        matches = phi->arg(2 * i + 1) == preds[i]->label &&
                  (preds[i]->reachable || phi->arg(2 * i)->op == Op::Undef);
      }
      if (matches) continue;

      const Arena::Scope scope(scratch_);
      const std::span<Inst*> args = scratch_.array<Inst*>(2 * preds.size());
      for (size_t i = 0; i + 1 < phi->arg_count; i += 2) {
        const Inst* label = phi->arg(i + 1);
        if (label->op != Op::Label || !label->block->reachable) continue;
        const size_t place = pred_index(block, label->block);
        if (place < preds.size() && preds[place] == label->block) args[2 * place] = phi->arg(i);
      }
      for (size_t i = 0; i < preds.size(); ++i) {
        if (!args[2 * i]) args[2 * i] = module_.undef(phi->type);
        args[2 * i + 1] = preds[i]->label;
      }
      // If it is cut short it is still too long, and the writer says so.
      module_.set_args(phi, Insts(args.first(std::min<size_t>(args.size(), UINT16_MAX - 1))));
    }
  }

  Module& module_;
  Function& function_;
  Vec<Block*>& blocks_;
  Arena& scratch_;
  bool broken_ = false;  // some block comes before all of its predecessors
};

}  // namespace

void update_cfg(Module& module, Function& function, Arena& scratch) {
  if (function.cfg_valid || !function.has_body()) return;
  if (Block* entry = function.entry(); entry->targets().empty()) {
    for (Block* block : function.blocks) block->reachable = false;
    *entry = {.label = entry->label,
              .insts = entry->insts,
              .function = &function,
              .dom_end = 1,
              .reachable = true};
    function.blocks.truncate(1);
    function.has_loops = false;
    function.structured = module.facts.shader;
  } else {
    const Arena::Scope scope(scratch);
    CfgBuilder(module, function, scratch).run();
  }
  function.cfg_valid = true;
}

std::span<Block*> dominator_order(const Function& function, Arena& scratch) {
  const std::span<Block*> order = scratch.array<Block*>(function.blocks.size());
  for (Block* block : function.blocks) order[block->dom_begin] = block;
  return order;
}

size_t pred_index(const Block* block, const Block* pred) {
  const auto before = [&](const Block* other) { return other->index < pred->index; };
  return size_t(std::partition_point(block->preds.begin(), block->preds.end(), before) -
                block->preds.begin());
}

}  // namespace spry::analysis
