#include "analysis/cfg.hpp"

#include <algorithm>
#include <utility>

namespace spry::analysis {
namespace {

using namespace ir;

constexpr uint32_t kUnvisited = UINT32_MAX;  // in Block::index
constexpr uint32_t kPlaced = 1;              // in Block::dom_begin, until the tree is numbered

/// Block::targets, for a terminator whose arguments are resolved already.
Insts resolved_targets(const Block* block) {
  const Inst* branch = block->terminator();
  const bool branches = branch->op >= Op::Branch && branch->op <= Op::Switch;
  const size_t first = branch->op != Op::Branch;
  return {branch->operands + first, branches ? branch->arg_count - first : 0};
}

/// It makes one walk to find what is reachable, one to order the blocks, one in that order for the
/// edges, constructs and dominators, and two to number the dominator tree.
class CfgBuilder {
 public:
  CfgBuilder(Module& module, Function& function, Arena& scratch)
      : module_(module), function_(function), blocks_(function.blocks), scratch_(scratch) {}

  void run() {
    function_.structured = module_.facts.shader;
    if (!analyze()) {
      function_.structured = false;  // an invalid shader, which is safe to treat as a kernel
      analyze();
    }
    for (Block* block : with_phis_) repair_phis(block);
  }

 private:
  /// Fails if the function was taken for structured and is not.
  bool analyze() {
    find_reachable();
    if (!link_headers()) return false;
    sort_blocks();
    with_phis_.clear();
    function_.has_loops = false;
    function_.depth = 0;
    is_nested_ = true;
    for (Block* block : blocks_) {
      if (!find_dominator(block) && block->index > 0) return false;
      if (function_.structured) place_successors(block);
      link_successors(block);
      if (block->insts.first->op == Op::Phi) with_phis_.push_back(block);
    }
    number_dominator_tree();
    if (function_.structured)
      return is_nested_ && std::all_of(blocks_.begin(), blocks_.end(), is_well_formed);
    // Back edges matter to dominance only if the graph is irreducible.
    while (function_.has_loops && refine_dominators()) {
    }
    if (function_.has_loops) number_dominator_tree();
    return true;
  }

  void find_reachable() {
    for (Block* block : blocks_) {
      block->idom = block->construct = block->loop = block->merge_of = block->continue_of = nullptr;
      block->preds = {block->few_preds, 0};
      block->reachable = block->in_continue = false;
      block->index = kUnvisited;
      block->depth = block->dom_begin = block->dom_end = 0;
    }
    headers_.clear();
    headers_.reserve(blocks_.size());
    edges_ = 0;
    Block** const work = scratch_.uninitialized<Block*>(blocks_.size() + 1);
    Block** top = work;
    (*top++ = function_.entry())->reachable = true;
    while (top != work) {
      Block* block = *--top;
      if (block->merge) headers_.push_back(block);
      for (const Inst* label : block->targets()) {
        *top = label->block;
        top += !std::exchange(label->block->reachable, true);
        ++edges_;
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
    for (Block* header : headers_) {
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
      if (!merge->reachable && !merge->continue_of) make_stub(merge, nullptr);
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
      bool is_done;
    };
    Visit* const stack = scratch_.uninitialized<Visit>(edges_ + 3 * size_t{headers_.size()} + 2);
    Visit* top = stack;
    const auto push = [&](Block* block) {
      *top = {block, false};
      top += block->index == kUnvisited;
    };
    Block** first = blocks_.end();
    for (push(function_.entry()); top != stack;) {
      Block* block = top[-1].block;
      if (block->index != kUnvisited) {
        if ((--top)->is_done) *--first = block;
        continue;
      }
      block->index = 0;
      top[-1].is_done = true;
      for (const Inst* label : resolved_targets(block)) push(label->block);
      if (!block->merge || !function_.structured) continue;
      if (block->is_loop_header()) push(block->continue_target());
      push(block->merge_block());
    }
    uint32_t count = 0;
    for (Block* block : std::span(first, blocks_.end())) {
      block->index = count;
      blocks_[count++] = block;
    }
    blocks_.truncate(count);
  }

  /// A header comes first and places its merge block and continue target. Any other block is where
  /// its first predecessor leads. Each edge must stay in its construct or take a structured exit.
  void place_successors(Block* block) {
    const auto place = [&](Block* later, Block* construct, Block* loop, bool in_continue) {
      if (later->index <= block->index || std::exchange(later->dom_begin, kPlaced)) return;
      later->construct = construct;
      later->loop = loop;
      later->in_continue = in_continue;
    };
    if (!block->reachable && block->in_continue && !block->continue_of) lead_onwards(block);
    block->depth = block->construct ? block->construct->depth + 1 : 0;
    function_.depth = std::max(function_.depth, block->depth);
    Block* inside = block->construct;
    Block* loop = block->loop;
    if (block->merge) {
      is_nested_ &= block->merge_block()->index > block->index;
      place(block->merge_block(), inside, loop, block->in_continue);
      inside = block;
      if (block->is_loop_header()) place(block->continue_target(), block, loop = block, true);
    }
    for (const Inst* label : resolved_targets(block)) {
      Block* target = label->block;
      if (is_back_edge(block, target)) {
        is_nested_ &= target->is_loop_header() && loop_contains(target, block);
        continue;
      }
      place(target, inside, loop, block->in_continue || block->continue_of == block);
      const Block* left = target->merge_of                ? target->merge_of
                          : target->continue_of != target ? target->continue_of
                                                          : nullptr;
      is_nested_ &= left ? loop_contains(left, block) : target->construct == inside;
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

  void link_successors(Block* block) {
    for (const Inst* label : resolved_targets(block)) {
      std::span<Block*>& preds = label->block->preds;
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
      function_.has_loops |= is_back_edge(block, label->block);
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

  /// From the predecessors known so far. Fails if none comes before it.
  static bool find_dominator(Block* block) {
    block->dom_end = 1;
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

  /// One more round of Cooper, Harvey and Kennedy's iteration. Gives whether it changed anything.
  bool refine_dominators() {
    bool changed = false;
    for (Block* block : blocks_) {
      const Block* before = block->idom;
      find_dominator(block);
      changed |= block->idom != before;
    }
    return changed;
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
  static bool is_well_formed(const Block* block) {
    const Block* around = block->construct;
    if (around && (!around->dominates(block) || !loop_contains(around, block))) return false;
    if (!block->is_loop_header()) return true;
    const size_t count = block->preds.size();
    return count >= 1 && is_back_edge(block->preds[count - 1], block) &&
           (count == 1 || !is_back_edge(block->preds[count - 2], block)) &&
           block->dominates(block->preds[count - 1]) &&
           loop_contains(block, block->continue_target());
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
  Vec<Block*> headers_{scratch_};  // the reachable ones
  Vec<Block*> with_phis_{scratch_};
  size_t edges_ = 0;  // from reachable blocks
  bool is_nested_ = true;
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
