#include <utility>

#include "validate/rules/control_flow.hpp"

namespace spry::validation {

bool StructureChecker::check(const BlockNumbers& blocks, const Graph& flow) {
  blocks_ = &blocks;
  flow_ = &flow;
  if (!build_graph()) return false;
  constructs_.assign(1, {});
  const std::span<const uint32_t> order = graph_.postorder();
  for (auto block = order.rbegin(); block != order.rend(); ++block) {
    if (!place(*block) || !check_header(*block)) return false;
  }
  for (auto block = order.rbegin(); block != order.rend(); ++block) {
    if (!check_selection_is_declared(*block)) return false;
    for (const uint32_t target : flow.successors(*block)) {
      if (!check_branch(*block, target)) return false;
    }
    if (flow.successors(*block).empty() && constructs_[places_[*block].inner].continuing) {
      return m.fail(terminator(*block), "every path through a continue construct must reach the",
                    " loop's back-edge block");
    }
  }
  for (const uint32_t block : order) {
    if (places_[block].continue_target != kNone && !places_[block].has_back_edge) {
      return m.fail(label(block), "a loop header must be the target of a back edge");
    }
    if (terminator(block).op == Op::Switch && !check_case_order(block)) return false;
  }
  for (uint32_t block = 0; block < blocks.size() && order.size() < blocks.size(); ++block) {
    for (const uint32_t target : flow.successors(block)) {
      if (graph_.retreats(block, target) && !check_is_loop(block, target)) return false;
    }
    const uint32_t target = places_[block].continue_target;
    if (target != kNone && graph_.reachable(target) && !graph_.reachable(block)) {
      return m.fail(*blocks[block].merge,
                    "nothing reaches this loop, so nothing may reach its continue target");
    }
  }
  return true;
}

bool StructureChecker::build_graph() {
  places_.assign(blocks_->size(), {});
  graph_.clear();
  for (uint32_t block = 0; block < blocks_->size(); ++block) {
    if (const Node* merge = (*blocks_)[block].merge) {
      Place& place = places_[block];
      graph_.add_edge(place.merge = blocks_->named(*merge, 1));
      const uint32_t other = std::exchange(places_[place.merge].merge_of, block);
      if (other != kNone) {
        return m.fail(*merge, label(place.merge), " is already the merge block of ", label(other));
      }
      if (merge->op == Op::LoopMerge) {
        graph_.add_edge(place.continue_target = blocks_->named(*merge, 2));
      }
    }
    for (const uint32_t target : flow_->successors(block)) graph_.add_edge(target);
    graph_.end_vertex();
  }
  graph_.analyze();
  return true;
}

uint32_t StructureChecker::open(Sort sort, uint32_t header, uint32_t parent) {
  const auto index = uint32_t(constructs_.size());
  const Construct around = constructs_[parent];
  const bool loops = is_any(sort, Sort::Loop, Sort::Continue);
  constructs_.push_back({.sort = sort,
                         .header = header,
                         .parent = parent,
                         .depth = around.depth + (sort != Sort::Case),
                         .loop = loops ? index : around.loop,
                         .breakable = loops                  ? 0
                                      : sort == Sort::Switch ? index
                                                             : around.breakable,
                         .continuing = around.continuing || sort == Sort::Continue});
  return index;
}

/// A header has edges to its merge block, continue target and cases. So if it dominates one of
/// those, it is the immediate dominator.
bool StructureChecker::place(uint32_t block) {
  Place& place = places_[block];
  if (block != 0) {
    const uint32_t dominator = graph_.immediate_dominator(block);
    const Place& above = places_[dominator];
    if (above.merge == block) {
      place.outer = above.outer;
    } else if (above.continue_target == block) {
      place.outer = open(Sort::Continue, dominator, above.outer);
    } else if (place.case_of == dominator) {
      place.outer = open(Sort::Case, block, above.inner);
    } else {
      place.outer = above.inner;
    }
  }
  place.inner = place.outer;
  if (constructs_[place.outer].depth > m.options.limits.control_flow_nesting_depth) {
    return m.fail(label(block), ErrorCode::Limit, "control flow nests at most ",
                  m.options.limits.control_flow_nesting_depth, " deep");
  }
  if (place.merge == kNone) return true;
  const Sort sort = place.continue_target == block       ? Sort::Continue
                    : place.continue_target != kNone     ? Sort::Loop
                    : terminator(block).op == Op::Switch ? Sort::Switch
                                                         : Sort::Selection;
  place.inner = open(sort, block, place.outer);
  return true;
}

bool StructureChecker::check_header(uint32_t block) {
  const Place& place = places_[block];
  if (place.merge == kNone) return true;
  const Node& merge = *(*blocks_)[block].merge;
  const auto dominated = [&](uint32_t target, const char* what) {
    return graph_.immediate_dominator(target) == block ||
           m.fail(merge, StrictIf{target == 0 && target != place.merge}, "the header ",
                  label(block), " must strictly dominate its ", what, " ", label(target),
                  ", counting the edges that merge instructions name");
  };
  if (!dominated(place.merge, "merge block")) return false;
  if (!is_any(place.continue_target, kNone, block)) {
    return dominated(place.continue_target, "continue target");
  }
  if (terminator(block).op != Op::Switch) return true;
  for (const uint32_t target : flow_->successors(block)) {
    if (!dominated(target, "case")) return false;
    if (target != place.merge) places_[target].case_of = block;
  }
  return true;
}

/// Without an OpSelectionMerge, a branch may choose only between going on and leaving.
bool StructureChecker::check_selection_is_declared(uint32_t block) {
  const Place& place = places_[block];
  if (place.merge != kNone) places_[place.merge].announced = true;
  if (place.continue_target != kNone) places_[place.continue_target].announced = true;
  const Node& branch = terminator(block);
  if (branch.op == Op::Branch) return true;
  uint32_t new_targets = 0;
  for (const uint32_t target : flow_->successors(block)) {
    new_targets += !std::exchange(places_[target].announced, true);
  }
  const bool declared = place.merge != kNone && place.continue_target == kNone;
  return declared || (branch.op != Op::Switch && new_targets < 2) ||
         m.fail(branch, "this selection needs an OpSelectionMerge before it");
}

bool StructureChecker::check_branch(uint32_t from, uint32_t to) {
  if (graph_.retreats(from, to)) return check_back_edge(from, to);
  const uint32_t inside = places_[from].inner;
  const Construct& construct = constructs_[inside];
  const Construct& loop = constructs_[construct.loop];
  const auto leave = [&](const char* rule) {
    return m.fail(terminator(from), "the branch from ", label(from), " to ", label(to), rule);
  };
  if (construct.sort == Sort::Continue) {
    const std::span<const uint32_t> targets = flow_->successors(from);
    if (std::find(targets.begin(), targets.end(), construct.header) != targets.end()) {
      return to == places_[construct.header].merge ||
             leave(" is wrong: a back-edge block goes only to the loop's header or merge block");
    }
  }
  if (places_[to].outer == inside) return true;
  if (construct.sort == Sort::Function)
    return leave(" enters a construct other than by its header");
  if (construct.sort == Sort::Selection && to == places_[construct.header].merge) return true;
  if (construct.breakable && to == places_[constructs_[construct.breakable].header].merge) {
    return true;
  }
  if (loop.sort == Sort::Loop &&
      is_any(to, places_[loop.header].merge, places_[loop.header].continue_target)) {
    return true;
  }
  if (places_[to].case_of == from) return true;
  if (construct.sort == Sort::Case && places_[to].case_of == places_[construct.header].case_of) {
    return check_fall_through(from, to);
  }
  return m.fail(terminator(from), "the branch from ", label(from), " to ", label(to),
                " is not a structured exit from the ",
                loop.sort == Sort::Continue && &loop == &construct ? "continue " : "",
                "construct of ", label(construct.header));
}

/// Unreachable blocks must follow this rule too.
bool StructureChecker::check_is_loop(uint32_t from, uint32_t to) {
  return places_[to].continue_target != kNone ||
         m.fail(terminator(from), "the branch from ", label(from), " to ", label(to),
                " is a back edge, so its target must be a loop header");
}

bool StructureChecker::check_back_edge(uint32_t from, uint32_t to) {
  if (!check_is_loop(from, to)) return false;
  Place& header = places_[to];
  const Construct& construct = constructs_[places_[from].inner];
  if (construct.sort != Sort::Continue || construct.header != to ||
      (header.continue_target == to && from != to)) {
    return m.fail(terminator(from), "the back edge to ", label(to), " must come from the end of",
                  " the continue construct that begins at ", label(header.continue_target));
  }
  // The blocks of the continue construct itself form a chain, so there is no second back edge.
  header.has_back_edge = true;
  return true;
}

bool StructureChecker::check_fall_through(uint32_t from, uint32_t to) {
  Construct& source = constructs_[places_[from].inner];
  // A merge block that nothing reaches does not make its case fall through.
  if (source.falls_to == to || (!flow_->reachable(from) && flow_->reachable(source.header))) {
    return true;
  }
  if (std::exchange(source.falls_to, to) != kNone) {
    return m.fail(terminator(from), "the case ", label(source.header),
                  " may fall through to only one other case");
  }
  return !std::exchange(constructs_[places_[to].outer].fallen_into, true) ||
         m.fail(terminator(from), "only one case may fall through to ", label(to));
}

bool StructureChecker::check_case_order(uint32_t header) {
  const auto falls_to = [&](uint32_t target) {
    return target == places_[header].merge ? kNone : constructs_[places_[target].outer].falls_to;
  };
  const uint32_t fallback = flow_->successors(header).front();
  const std::span<const uint32_t> cases = flow_->successors(header).subspan(1);
  const bool fallback_is_listed = std::find(cases.begin(), cases.end(), fallback) != cases.end();
  for (size_t i = 0; i < cases.size(); ++i) {
    uint32_t target = falls_to(cases[i]);
    if (target == fallback && !fallback_is_listed) target = falls_to(fallback);
    const uint32_t next = i + 1 < cases.size() ? cases[i + 1] : kNone;
    if (target == kNone || is_any(next, cases[i], target)) continue;
    return m.fail(terminator(header), "the case ", label(cases[i]), " falls through to ",
                  label(target), ", so it must come just before it in the list");
  }
  return true;
}

}  // namespace spry::validation
