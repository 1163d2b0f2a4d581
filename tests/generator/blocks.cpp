// Blocks and edges. Starting a block makes its phis, and works out what dominates it.
#include <algorithm>

#include "generator/context.hpp"

namespace spry::generator {
namespace {

template <class T>
void keep_common_prefix(std::vector<T>& list, const std::vector<T>& other) {
  list.erase(std::mismatch(list.begin(), list.end(), other.begin(), other.end()).first, list.end());
}

}  // namespace

void Context::start_block(Id label) {
  emit_void(Op::Label, {label});
  annotate(label, Op::Label);
  function_->block = label;
}

void Context::add_edge(Target& target) {
  if (!target.edges.empty() && target.edges.back().first == function_->block) return;
  target.edges.emplace_back(function_->block, function_->state);
}

void Context::terminate(Op op, const List& operands) {
  emit_void(op, operands);
  function_->block = 0;
}

/// Does nothing if the block has ended already.
void Context::jump(Target& target) {
  if (!function_->block) return;
  add_edge(target);
  terminate(Op::Branch, {target.label});
}

void Context::branch(Id condition, Target& if_true, Target& if_false) {
  add_edge(if_true);
  add_edge(if_false);
  List operands = {condition, if_true.label, if_false.label};
  if (sometimes(Feature::Hints, 10))
    operands.insert(operands.end(), {random_.between(1, 30), random_.below(30)});
  terminate(Op::BranchConditional, operands);
}

void Context::enter(Target& target) {
  start_block(target.label);
  State& state = function_->state;
  if (target.edges.empty()) {
    state = target.fallback;
    return;
  }
  random_.shuffle(target.edges);
  state = target.edges[0].second;
  for (const auto& [block, incoming] : target.edges) {
    keep_common_prefix(state.values, incoming.values);
    keep_common_prefix(state.places, incoming.places);
  }
  for (size_t i = 0; i < state.registers.size(); ++i) {
    List operands;
    bool needed = sometimes(Feature::OddForms, 10);
    for (const auto& [block, incoming] : target.edges) {
      operands.insert(operands.end(), {incoming.registers[i], block});
      needed |= incoming.registers[i] != state.registers[i];
    }
    if (needed) state.registers[i] = emit_once(Op::Phi, type_of(operands[0]), operands);
  }
}

/// A merge block that nothing branches to either ends there, or goes on with code that never runs.
void Context::enter_merge(Target& target) {
  enter(target);
  // A continue construct has no way out but the back-edge block.
  if (target.edges.empty() && !function_->nesting.in_continue &&
      !sometimes(Feature::Unreachable, 50)) {
    terminate(Op::Unreachable, {});
  }
}

void Context::selection_merge(const Target& merge) {
  const uint32_t flatten_or_not = sometimes(Feature::Hints, 40) ? random_.between(1, 2) : 0;
  emit_void(Op::SelectionMerge, {merge.label, flatten_or_not});
}

}  // namespace spry::generator
