#include "analysis/cfg.hpp"

#include <algorithm>
#include <utility>

#include "support/graph.hpp"

namespace spry::analysis {
namespace {

using namespace ir;

constexpr uint32_t kDropped = UINT32_MAX;  // in Block::index

/// A block's edges. To follow one in the IR takes five loads, each of which may miss the cache in a
/// large function, so that is done once, in a loop whose turns do not wait for each other.
struct Node {
  Block* block = nullptr;
  std::span<Node*> targets;
  Node* merge = nullptr;
  Node* continue_target = nullptr;
  Node* construct = nullptr;
  Node* exit_of = nullptr;  // the header whose merge block it is, or else whose continue target
  uint32_t index = kDropped;
  bool reachable = false;
  bool has_phis = false;
  bool is_placed = false;

  /// For a header.
  bool contains(const Node& other) const {
    return index <= other.index && other.index < merge->index;
  }
};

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
      function_.structured = false;  // an invalid shader, which is safe to treat as a kernel
      analyze();
    }
    for (const Node* node : order_) {
      if (node->has_phis) repair_phis(node->block);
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
    if (!function_.structured) find_general_dominators();
    number_dominator_tree();
    return !function_.structured ||
           (is_nested_ && std::all_of(order_.begin(), order_.end(), is_well_formed));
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

  /// Leaves an unreachable block with just a branch to `target`, or OpUnreachable if that is null.
  void make_stub(Node& node, Node* target) {
    Block* block = node.block;
    block->insts = {};
    block->merge = nullptr;
    block->insert(nullptr, target ? module_.make(Op::Branch, nullptr, {target->block->label})
                                  : module_.make(Op::Unreachable, nullptr));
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
      if (function_.structured && (merge->block->merge_of || merge == target ||
                                   (other && other != target->block && target != header)))
        return false;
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
  /// loop's too, gets another: a new block on its back edge.
  void add_latches() {
    for (const Node* node : headers_) {
      Block* header = node->block;
      if (node->continue_target != node || header->continue_of == header) continue;
      const Block* last = header->preds.back();
      Block* latch = module_.add_block(function_);
      latch->insert(nullptr, module_.make(Op::Branch, nullptr, {header->label}));
      header->merge->set_arg(1, latch->label);
      const auto redirect = [&](std::span<Inst*> args, Inst* old) {
        std::replace(args.begin(), args.end(), old, latch->label);
      };
      redirect(last->terminator()->args(), header->label);
      for (Inst* phi : header->phis()) redirect(phi->args(), last->label);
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
  /// its first predecessor leads. Each edge must stay in its construct or take a structured exit.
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
      if (target->index <= node.index) {
        is_nested_ &= target->continue_target && target->contains(node);
        continue;
      }
      place(target, inside, loop, block->in_continue || block->continue_of == block);
      is_nested_ &= target->exit_of ? target->exit_of->contains(node) : target->construct == inside;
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

  /// In structured code, back edges do not matter to dominance. Fails if no predecessor comes
  /// before it.
  static bool find_dominator(Block* block) {
    if (!block->reachable) {
      block->idom = block->merge_of ? block->merge_of : block->continue_of;
      return block->idom && block->idom->index < block->index;
    }
    Block* idom = nullptr;
    // Latest first: a long run of early exits then costs one step each.
    for (Block* pred : reversed(block->preds)) {
      if (pred->reachable) idom = idom ? common_dominator(idom, pred) : pred;
    }
    return (block->idom = idom);
  }

  /// For any graph, an irreducible one too.
  void find_general_dominators() {
    Graph graph;
    graph.clear();
    for (const Node* node : order_) {
      for (const Node* target : node->targets) graph.add_edge(target->index);
      graph.end_vertex();
    }
    graph.analyze();
    for (uint32_t i = 1; i < blocks_.size(); ++i)
      blocks_[i]->idom = blocks_[graph.immediate_dominator(i)];
  }

  void number_dominator_tree() {
    // dom_end holds 1 at first, then the subtree's size, then the next free number in it.
    const std::span<Block*> others = std::span(blocks_).subspan(1);
    for (Block* block : reversed(others)) block->idom->dom_end += block->dom_end;
    function_.entry()->dom_end = 1;
    for (Block* block : others) {
      block->dom_begin = block->idom->dom_end;
      block->idom->dom_end += block->dom_end;
      block->dom_end = block->dom_begin + 1;
    }
  }

  /// What structure asks of a block that only the finished graph can tell.
  static bool is_well_formed(const Node* node) {
    const Block* block = node->block;
    const Node* around = node->construct;
    if (around && (!around->block->dominates(block) || !around->contains(*node))) return false;
    if (!node->continue_target) return true;
    const size_t count = block->preds.size();
    return count >= 1 && is_back_edge(block->preds[count - 1], block) &&
           (count == 1 || !is_back_edge(block->preds[count - 2], block)) &&
           block->dominates(block->preds[count - 1]) && node->contains(*node->continue_target);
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
        if (!args[2 * i]) args[2 * i] = module_.unread(phi->type);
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
