// A walk visits the blocks that surviving edges lead to, earliest first, so that a phi knows its
// edges unless they come round a loop. The rules of structured control flow shape the result:
//  - A header whose branch folds releases its construct. If a conditional break to its merge block
//    is left, that break adopts the merge block; a switch stays instead, with only a default.
//  - A conditional fall-through to what is no longer a case adopts that as its merge block.
//  - A loop keeps its back edge, unless its header leads straight to the merge block.
//  - A block that is cut off, but which a surviving header names, becomes a stub.
#include "specialize/flow.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "specialize/fold.hpp"

namespace spry::specialize {
namespace {

/// A loop phi that turns out to be constant calls for another walk.
constexpr int kMaxWalks = 8;

}  // namespace

inline void Flow::add(uint32_t begin, uint32_t end) {
  if (begin != run_end_) {
    end_run();
    run_begin_ = begin;
  }
  run_end_ = end;
}

void Flow::run(const FlatFunction& function, std::span<const KnownBytes> known,
               std::vector<Run>& runs) {
  form_ = &variant_.form();
  function_ = &function;
  known_ = known;
  runs_ = &runs;
  if (!function.entry) return add(function.begin, function.end), end_run();

  if (states_.size() < form_->blocks.size()) states_.resize(form_->blocks.size());
  int walks = 0;
  do {
    walk();
  } while (++walks < kMaxWalks && fold_late_phis());
  lay_out();
}

void Flow::walk() {
  ++walk_;
  order_.clear();
  arrivals_.resize(1);
  enqueue(function_->entry).reached = true;
  while (!queue_.empty()) {
    std::pop_heap(queue_.begin(), queue_.end(), std::greater());
    order_.push_back(queue_.back());
    queue_.pop_back();
    visit(order_.back());
  }
}

Flow::State& Flow::enqueue(uint32_t block) {
  State& state = states_[block];
  if (state.walk != walk_) {
    state = {.walk = walk_};
    queue_.push_back(block);
    std::push_heap(queue_.begin(), queue_.end(), std::greater());
  }
  return state;
}

void Flow::visit(uint32_t index) {
  const FlatBlock& block = form_->blocks[index];
  State& state = states_[index];
  state.around = states_[block.construct].inside;
  if (!state.reached) {
    state.only_target = block.stub_target;
    if (block.stub_target) follow(index, {block.stub_target});
    return;
  }

  fold_nodes(index);
  const Edge* taken = taken_edge(index);
  if (taken) state.only_target = taken->target;
  if (block.merge && function_->structured) {
    state.released = taken && (!block.continue_target || taken->target == block.merge);
    state.inside = state.released ? state.around : index;
    if (!state.released) enqueue(block.merge);
    if (!state.released && block.continue_target) enqueue(block.continue_target);
  }
  if (taken) return follow(index, *taken);
  for (uint32_t i = 0; i < block.edge_count; ++i) follow(index, form_->edges[block.first_edge + i]);
}

void Flow::fold_nodes(uint32_t index) {
  const FlatBlock& block = form_->blocks[index];
  const unsigned wanted = Node::kFolds | (known_.empty() ? 0 : Node::kFoldsIfKnown);
  if (!(block.flags & wanted)) return;
  for (uint32_t i = block.has_late_edges ? block.phi_end : block.label; i < block.tail; ++i) {
    if (!form_->nodes[i].has(wanted)) continue;
    const Node& node = variant_.now(i);
    if (node.index != i) continue;
    if (node.op == Op::Phi) {
      fold_phi(node, states_[index]);
    } else {
      fold_instruction(variant_, node, known_);
    }
  }
}

/// Gives whether one became a constant.
bool Flow::fold_late_phis() {
  bool exposed = false;
  for (const uint32_t index : order_) {
    const FlatBlock& block = form_->blocks[index];
    if (!block.has_late_edges || !states_[index].reached) continue;
    for (uint32_t i = block.label + 1; i < block.phi_end; ++i) {
      if (form_->nodes[i].op != Op::Phi || variant_.now(i).index != i) continue;
      fold_phi(form_->nodes[i], states_[index]);
      exposed |= variant_.now(i).has(Node::kConstant);
    }
  }
  return exposed;
}

void Flow::fold_phi(const Node& phi, const State& state) {
  const Node* only = nullptr;
  for (uint32_t at = state.arrivals; at; at = arrivals_[at].next) {
    if (arrivals_[at].entry == Edge::kNoEntry) continue;
    const Node& value = variant_.arg(phi, size_t{2} * arrivals_[at].entry);
    if (&value == &phi) continue;
    if (only && only != &value) return;
    only = &value;
  }
  if (only) substitute(variant_, phi, *only);
}

/// The edge that a conditional branch or a switch always takes, if it may lose the others.
const Edge* Flow::taken_edge(uint32_t index) const {
  const FlatBlock& block = form_->blocks[index];
  const Node& branch = form_->nodes[block.terminator];
  if (branch.op != Op::BranchConditional && branch.op != Op::Switch) return nullptr;
  const Edge* edges = &form_->edges[block.first_edge];
  const std::optional<uint64_t> bits = variant_.scalar_bits(variant_.arg(branch, 0));
  if (!bits && block.continue_target && branch.op == Op::BranchConditional) {
    const std::optional<uint64_t> first = first_condition(index);
    const Edge* taken = first ? &edges[*first ? 0 : 1] : nullptr;
    return taken && taken->target == block.merge ? taken : nullptr;  // a loop with no trips
  }
  if (!bits || block.keeps_cases) return nullptr;

  if (branch.op == Op::Switch) {
    const Case* first = form_->cases.data() + block.first_case;
    const Case* last = first + block.case_count;
    const Case* found = std::partition_point(first, last, [&](Case c) { return c.value < *bits; });
    return &edges[found != last && found->value == *bits ? found->edge : 0];
  }
  const Edge& taken = edges[*bits ? 0 : 1];
  const uint32_t skipped = edges[*bits ? 1 : 0].target;
  const bool is_back_edge = function_->structured && skipped <= index && skipped != taken.target;
  return is_back_edge && (skipped != index || taken.target != block.merge) ? nullptr : &taken;
}

/// A loop header's condition on entry, if it compares integers that are constant then.
std::optional<uint64_t> Flow::first_condition(uint32_t header) const {
  const FlatBlock& block = form_->blocks[header];
  const Node& test = variant_.arg(form_->nodes[block.terminator], 0);
  if (!function_->structured || states_[header].arrival_count != 1 || test.op < Op::IEqual ||
      test.op > Op::SLessThanEqual)
    return std::nullopt;
  const size_t entry = arrivals_[states_[header].arrivals].entry;
  ir::Constant sides[2];
  for (size_t i = 0; i < 2; ++i) {
    const Node* side = &variant_.arg(test, i);
    if (side->op == Op::Phi && side->index > block.label && side->index < block.phi_end)
      side = &variant_.arg(*side, 2 * entry);
    const std::optional<uint64_t> bits = variant_.scalar_bits(*side);
    if (!bits || !variant_.shape_of(variant_.type(*side), sides[i])) return std::nullopt;
    sides[i].bits[0] = *bits;
  }
  ir::Constant result = {.type = {ir::ScalarType::Bool, 1}, .lanes = 1};
  if (!ir::evaluate(test.op, sides, form_->floats, result)) return std::nullopt;
  return result.bits[0];
}

void Flow::follow(uint32_t from, Edge edge) {
  State& target = enqueue(edge.target);
  if (target.arrivals && arrivals_[target.arrivals].from == from) return;
  arrivals_.push_back({from, edge.entry, target.arrivals});
  target.arrivals = uint32_t(arrivals_.size() - 1);
  ++target.arrival_count;
  (edge.entry == Edge::kNoEntry ? target.from_stub : target.reached) = true;

  const uint32_t header = form_->blocks[edge.target].merge_of;
  if (header && header < from && edge.target > from && states_[header].released &&
      function_->structured)
    note_break(from, header);
  if (form_->blocks[edge.target].case_of) note_fall_through(from, edge.target);
}

void Flow::note_fall_through(uint32_t from, uint32_t target) {
  const uint32_t header = form_->blocks[target].case_of;
  if (from <= header || from >= target || !states_[header].only_target || sole_target(from) ||
      has_merge(from) || std::exchange(states_[target].adopted, true))
    return;
  states_[from].adopted_merge = target;
  states_[header].released = false;  // a break may now come from inside that selection
}

/// `from` branches to the merge block of a released header.
void Flow::note_break(uint32_t from, uint32_t header) {
  State& state = states_[from];
  State& released = states_[header];
  const bool chooses = !sole_target(from);
  if (form_->nodes[form_->blocks[header].terminator].op == Op::Switch) {
    if (chooses || has_merge(from) || state.around != released.inside) released.released = false;
  } else if (chooses && !has_merge(from) && !released.handed_on) {
    state.adopted_merge = form_->blocks[header].merge;
    released.handed_on = true;
    released.inside = from;
  }
}

bool Flow::has_merge(uint32_t index) const {
  const FlatBlock& block = form_->blocks[index];
  const State& state = states_[index];
  if (!block.merge || !state.reached) return false;
  if (function_->structured) return !state.released;
  // In a kernel it is only a hint.
  return !state.only_target && states_[block.merge].walk == walk_ &&
         (!block.continue_target || states_[block.continue_target].walk == walk_);
}

uint32_t Flow::sole_target(uint32_t index) const {
  const FlatBlock& block = form_->blocks[index];
  const State& state = states_[index];
  if (state.only_target || !state.reached) return state.only_target;
  return form_->nodes[block.terminator].op == Op::Branch ? form_->edges[block.first_edge].target
                                                         : 0;
}

void Flow::lay_out() {
  add(function_->begin, form_->blocks[function_->entry].label);
  uint32_t previous = 0;
  for (const uint32_t index : order_) {
    const FlatBlock& block = form_->blocks[index];
    const State& state = states_[index];
    if (previous && joins(previous, index)) {
      variant_.replace(label(index), label(previous));
    } else {
      if (previous) add_tail(previous);
      add(block.label, block.label + 1);
    }
    if (state.reached) {
      if (state.arrival_count != block.pred_count || state.from_stub) trim_phis(index);
      add(block.label + 1, block.tail);
    }
    previous = index;
  }
  add_tail(previous);
  add(function_->end - 1, function_->end);
  end_run();
}

/// Whether two neighbours in the order can be one block.
bool Flow::joins(uint32_t first, uint32_t second) const {
  const FlatBlock& block = form_->blocks[second];
  if (states_[second].arrival_count != 1 || sole_target(first) != second || has_merge(first) ||
      block.is_continue_target || states_[second].adopted)
    return false;
  if (const State& header = states_[block.merge_of];
      block.merge_of && (!function_->structured || !header.released || header.handed_on))
    return false;
  for (uint32_t i = block.label + 1; states_[second].reached && i < block.phi_end; ++i) {
    if (form_->nodes[i].op == Op::Phi && variant_.now(i).index == i) return false;
  }
  return true;
}

void Flow::trim_phis(uint32_t index) {
  const FlatBlock& block = form_->blocks[index];
  const State& state = states_[index];
  for (uint32_t i = block.label + 1; i < block.phi_end; ++i) {
    const Node& phi = form_->nodes[i];
    if (phi.op != Op::Phi || variant_.now(i).index != i) continue;
    const std::span<const Node*> args = variant_.scratch(size_t{2} * state.arrival_count);
    size_t end = args.size();
    for (uint32_t at = state.arrivals; at; at = arrivals_[at].next) {
      const Arrival& arrival = arrivals_[at];
      args[--end] = &label(arrival.from);
      // A stub never runs, so any value will do, and not every type has an undef.
      args[--end] =
          arrival.entry == Edge::kNoEntry ? &phi : &variant_.arg(phi, size_t{2} * arrival.entry);
    }
    variant_.rewrite(phi, Op::Phi, Nodes(args));
  }
}

/// Adds a block's merge instruction and terminator.
void Flow::add_tail(uint32_t index) {
  const FlatBlock& block = form_->blocks[index];
  const State& state = states_[index];
  const Node& branch = form_->nodes[block.terminator];
  if (has_merge(index)) add(block.tail, block.terminator);
  if (state.adopted_merge) add_statement(Op::SelectionMerge, {&label(state.adopted_merge)}, {0});

  if (!state.only_target && state.reached) {
    add(block.terminator, block.terminator + 1);
  } else if (!state.only_target) {
    add_statement(Op::Unreachable);
  } else if (has_merge(index) && branch.op == Op::Switch) {
    add_statement(Op::Switch, {&variant_.arg(branch, 0), &label(state.only_target)});
  } else {
    add_statement(Op::Branch, {&label(state.only_target)});
  }
}

void Flow::add_statement(Op op, Nodes args, ir::Span<uint32_t> literals) {
  end_run();
  runs_->emplace_back(&variant_.statement(op, args, literals), 1);
}

void Flow::end_run() {
  if (run_begin_ != run_end_) runs_->emplace_back(&form_->nodes[run_begin_], run_end_ - run_begin_);
  run_begin_ = run_end_;
}

}  // namespace spry::specialize
