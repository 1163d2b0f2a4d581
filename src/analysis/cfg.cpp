#include "analysis/cfg.hpp"

#include <algorithm>
#include <utility>

#include "analysis/cfg_repair.hpp"
#include "analysis/cfg_structure.hpp"
#include "analysis/dominators.hpp"

namespace spry::analysis {
namespace {

using namespace ir;
using Node = CfgNode;

/// It makes one walk to find what is reachable, one to order the blocks, one in that order for the
/// edges, constructs and dominators, and two to number the dominator tree.
class CfgBuilder {
 public:
  CfgBuilder(Module& module, Function& function, Arena& scratch)
      : module_(module), function_(function), blocks_(function.blocks), scratch_(scratch) {}

  void run() {
    function_.structured = module_.facts.shader;
    bool is_sound = analyze();
    if (is_sound && function_.structured && shares_continue_target_) {
      add_latches();
      is_sound = analyze();
    }
    if (!is_sound) {
      function_.structured = false;
      analyze();
    }
    for (const Node* node : order_) {
      if (node->has_phis) repair_phis(module_, node->block, scratch_);
    }
  }

 private:
  /// Fails if the function was taken for structured and is not.
  bool analyze() {
    make_nodes();
    find_reachable();
    if (!link_headers()) return false;
    sort_blocks();
    function_.has_loops = false;
    function_.depth = 0;
    is_nested_ = true;
    for (Node* node : order_) {
      prefetch_after(node->block);
      node->block->dom_end = 1;
      if (function_.structured) {
        if (!find_dominator(node->block) && node->index > 0) return false;
        place_successors(*node);
      }
      link_successors(*node);
    }
    if (!function_.structured) find_general_dominators(function_);
    number_dominator_tree(function_);
    return !function_.structured ||
           (is_nested_ && all_of(order_, [](const Node* node) { return is_well_formed(node); }));
  }

  /// Block::index is still the place in the old list. Only dead code names a block that has none.
  Node* node_of(const Inst* label) const {
    return &nodes_[std::min<size_t>(label->block->index, nodes_.size() - 1)];
  }

  void make_nodes() {
    nodes_ = {scratch_.uninitialized<Node>(blocks_.size()), blocks_.size()};
    edges_ = 0;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      Block* block = blocks_[i];
      prefetch_after(block);
      prefetch_after(block->terminator());
      Node& node = nodes_[i] = {.block = block};
      block->idom = block->construct = block->loop = block->merge_of = block->continue_of = nullptr;
      block->preds = {block->few_preds, 0};
      block->in_continue = false;
      block->depth = block->dom_begin = block->dom_end = 0;
      if (!block->insts.last) continue;  // it has been absorbed
      node.has_phis = block->insts.first->op == Op::Phi;
      const Insts labels = block->targets();
      node.targets = {scratch_.uninitialized<Node*>(labels.size()), labels.size()};
      for (size_t j = 0; j < labels.size(); ++j) node.targets[j] = node_of(labels[j]);
      edges_ += labels.size();
      if (!block->merge) continue;
      node.merge = node_of(block->merge->arg(0));
      if (block->is_loop_header()) node.continue_target = node_of(block->merge->arg(1));
    }
  }

  void find_reachable() {
    headers_.clear();
    headers_.reserve(nodes_.size());
    Node** const work = scratch_.uninitialized<Node*>(nodes_.size() + 1);
    Node** top = work;
    (*top++ = nodes_.data())->reachable = true;
    while (top != work) {
      Node* node = *--top;
      if (node->merge) headers_.push_back(node);
      for (Node* target : node->targets) {
        *top = target;
        top += !std::exchange(target->reachable, true);
      }
    }
  }

  void make_stub(Node& node, Node* target) {
    empty_block(module_, node.block, target ? target->block : nullptr);
    node.targets = scratch_.array<Node*>(target != nullptr, target);
    node.merge = node.continue_target = nullptr;
    node.has_phis = false;
  }

  bool link_headers() {
    for (Node* header : headers_) {
      Node* merge = header->merge;
      Node* target = header->continue_target;
      if (!function_.structured && (!merge->reachable || (target && !target->reachable))) {
        header->block->merge = nullptr;  // in a kernel it is only a hint
        continue;
      }
      Block* const other = target ? target->block->continue_of : nullptr;
      if (function_.structured && !has_own_exits(*header)) return false;
      shares_continue_target_ |= other != nullptr;
      merge->block->merge_of = header->block;
      merge->exit_of = header;
      if (!merge->reachable && !merge->block->continue_of) make_stub(*merge, nullptr);
      if (!target) continue;
      if (!other || target != header) target->block->continue_of = header->block;
      if (!target->exit_of && target != header) target->exit_of = header;
      if (!target->reachable) make_stub(*target, header);
    }
    return true;
  }

  /// Block::continue_of names one loop. So a header that is its own continue target, and an outer
  /// loop's too, gets another.
  void add_latches() {
    for (const Node* node : headers_) {
      if (node->continue_target == node && node->block->continue_of != node->block)
        add_latch(module_, node->block);
    }
  }

  /// Reverse postorder. Visiting a header's merge block first, then its continue target, puts them
  /// after the rest of the construct.
  void sort_blocks() {
    struct Visit {
      Node* node;
      bool is_done;
    };
    Visit* const stack = scratch_.uninitialized<Visit>(edges_ + 3 * size_t{headers_.size()} + 2);
    Visit* top = stack;
    const auto push = [&](Node* node) {
      *top = {node, false};
      top += node->index == kDropped;
    };
    Node** const end = scratch_.uninitialized<Node*>(nodes_.size()) + nodes_.size();
    Node** first = end;
    for (push(nodes_.data()); top != stack;) {
      Node* node = top[-1].node;
      if (node->index != kDropped) {
        if ((--top)->is_done) *--first = node;
        continue;
      }
      node->index = 0;
      top[-1].is_done = true;
      for (Node* target : node->targets) push(target);
      if (!node->merge || !function_.structured) continue;
      if (node->continue_target) push(node->continue_target);
      push(node->merge);
    }
    order_ = {first, end};
    blocks_.truncate(order_.size());
    for (uint32_t i = 0; i < order_.size(); ++i) {
      order_[i]->index = i;
      blocks_[i] = order_[i]->block;
    }
    for (const Node& node : nodes_) {
      node.block->index = node.index;
      node.block->reachable = node.reachable;
    }
  }

  /// A header comes first and places its merge block and continue target. Any other block is where
  /// its first predecessor leads.
  void place_successors(Node& node) {
    const auto place = [&](Node* later, Node* construct, Block* loop, bool in_continue) {
      if (later->index <= node.index || std::exchange(later->is_placed, true)) return;
      later->construct = construct;
      later->block->construct = construct ? construct->block : nullptr;
      later->block->loop = loop;
      later->block->in_continue = in_continue;
    };
    Block* block = node.block;
    if (!node.reachable && block->in_continue && !block->continue_of) lead_onwards(node);
    block->depth = block->construct ? block->construct->depth + 1 : 0;
    function_.depth = std::max(function_.depth, block->depth);
    Node* inside = node.construct;
    Block* loop = block->loop;
    if (node.merge) {
      is_nested_ &= node.merge->index > node.index;
      place(node.merge, inside, loop, block->in_continue);
      inside = &node;
      if (node.continue_target) place(node.continue_target, inside, loop = block, true);
    }
    for (Node* target : node.targets) {
      place(target, inside, loop, block->in_continue || block->continue_of == block);
      is_nested_ &= is_structured_edge(node, *target, inside);
    }
  }

  /// Every path through a continue construct must end at the back edge, so an unreachable merge
  /// block there cannot hold OpUnreachable.
  void lead_onwards(Node& stub) {
    Node* around = stub.construct;
    const bool is_last = around->continue_target && stub.index >= around->continue_target->index;
    make_stub(stub, is_last ? around : around->merge);
  }

  void link_successors(const Node& node) {
    Block* block = node.block;
    for (const Node* target : node.targets) {
      std::span<Block*>& preds = target->block->preds;
      const size_t count = preds.size();
      // Blocks are visited in order, so a repeated edge is the one that was added last.
      if (count && preds.back() == block) continue;
      Block** room = preds.data();
      if (count >= std::size(block->few_preds) && (count & (count - 1)) == 0) {
        room = module_.arena.uninitialized<Block*>(2 * count);
        std::copy(preds.begin(), preds.end(), room);
      }
      room[count] = block;
      preds = {room, count + 1};
      function_.has_loops |= target->index <= node.index;
    }
  }

  Module& module_;
  Function& function_;
  Vec<Block*>& blocks_;
  Arena& scratch_;
  std::span<Node> nodes_;  // in the old order
  std::span<Node*> order_;
  Vec<Node*> headers_{scratch_};  // the reachable ones
  size_t edges_ = 0;
  bool is_nested_ = true;
  bool shares_continue_target_ = false;
};

}  // namespace

void normalize_cfg(Module& module, Function& function, Arena& scratch) {
  if (function.cfg_valid || !function.has_body()) return;
  if (Block* entry = function.entry(); entry->targets().empty()) {
    for (Block* block : function.blocks) {
      block->reachable = false;
      block->index = kDropped;
    }
    *entry = {.label = entry->label,
              .insts = entry->insts,
              .function = &function,
              .dom_end = 1,
              .reachable = true};
    function.blocks.truncate(1);
    function.has_loops = false;
    function.depth = 0;
    function.structured = module.facts.shader;
  } else {
    const Arena::Scope scope(scratch);
    CfgBuilder(module, function, scratch).run();
  }
  function.cfg_valid = true;
}

size_t pred_index(const Block* block, const Block* pred) {
  const auto before = [&](const Block* other) { return other->index < pred->index; };
  return size_t(std::partition_point(block->preds.begin(), block->preds.end(), before) -
                block->preds.begin());
}

}  // namespace spry::analysis
