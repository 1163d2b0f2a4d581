#include "support/graph.hpp"

#include <algorithm>
#include <utility>

namespace spry {

void Graph::clear() {
  first_target_.assign(1, 0);
  targets_.clear();
}

void Graph::analyze() {
  vertices_.assign(size(), {});
  find_predecessors();
  preorder_.clear();
  postorder_.clear();
  search(0);
  reachable_ = uint32_t(preorder_.size());
  find_dominators();
  number_tree();
  // The rest, first from where nothing leads to.
  for (const bool anywhere : {false, true}) {
    for (uint32_t v = 0; v < size() && preorder_.size() < size(); ++v) {
      if (vertices_[v].preorder == kNone && (anywhere || predecessors(v).empty())) search(v);
    }
  }
}

void Graph::find_predecessors() {
  first_source_.assign(size_t{size()} + 2, 0);
  for (const uint32_t target : targets_) ++first_source_[target + 2];
  for (uint32_t v = 0; v < size(); ++v) first_source_[v + 2] += first_source_[v + 1];
  sources_.assign(targets_.size(), 0);
  for (uint32_t v = 0; v < size(); ++v) {
    for (const uint32_t target : successors(v)) sources_[first_source_[target + 1]++] = v;
  }
}

void Graph::search(uint32_t root) {
  const auto enter = [&](uint32_t v, uint32_t parent) {
    Vertex& vertex = vertices_[v];
    vertex.semi = vertex.preorder = uint32_t(preorder_.size());
    vertex.parent = parent;
    vertex.best = v;
    vertex.next_edge = first_target_[v];
    preorder_.push_back(v);
    return v;
  };
  for (uint32_t v = enter(root, kNone); v != kNone;) {
    Vertex& vertex = vertices_[v];
    if (vertex.next_edge < first_target_[v + 1]) {
      const uint32_t target = targets_[vertex.next_edge++];
      if (vertices_[target].preorder == kNone) v = enter(target, v);
    } else {
      vertex.postorder = uint32_t(postorder_.size());
      postorder_.push_back(v);
      v = vertex.parent;
    }
  }
}

/// The vertex with the lowest semidominator on the path up from the linked `v`, which it
/// compresses.
uint32_t Graph::lowest_semidominator(uint32_t v) {
  for (uint32_t at = v; vertices_[vertices_[at].ancestor].ancestor != kNone;
       at = vertices_[at].ancestor) {
    path_.push_back(at);
  }
  for (; !path_.empty(); path_.pop_back()) {
    Vertex& vertex = vertices_[path_.back()];
    const Vertex& above = vertices_[vertex.ancestor];
    if (vertices_[above.best].semi < vertices_[vertex.best].semi) vertex.best = above.best;
    vertex.ancestor = above.ancestor;
  }
  return vertices_[v].best;
}

void Graph::find_dominators() {
  for (size_t i = preorder_.size(); --i > 0;) {
    const uint32_t v = preorder_[i];
    Vertex& vertex = vertices_[v];
    for (const uint32_t source : predecessors(v)) {
      // A source that is not linked yet is its own lowest. An unreachable one has no number.
      const Vertex& from = vertices_[source];
      const uint32_t lowest =
          from.ancestor == kNone ? from.preorder : vertices_[lowest_semidominator(source)].semi;
      vertex.semi = std::min(vertex.semi, lowest);
    }
    if (preorder_[vertex.semi] == vertex.parent) {
      vertex.dominator = vertex.parent;
    } else {
      vertex.next_in_bucket = std::exchange(vertices_[preorder_[vertex.semi]].bucket, v);
    }
    vertex.ancestor = vertex.parent;
    for (uint32_t w = std::exchange(vertices_[vertex.parent].bucket, kNone); w != kNone;
         w = vertices_[w].next_in_bucket) {
      const uint32_t lowest = lowest_semidominator(w);
      vertices_[w].dominator = vertices_[lowest].semi < vertices_[w].semi ? lowest : vertex.parent;
    }
  }
  for (const uint32_t v : std::span(preorder_).subspan(1)) {
    Vertex& vertex = vertices_[v];
    if (vertex.dominator != preorder_[vertex.semi]) {
      vertex.dominator = vertices_[vertex.dominator].dominator;
    }
  }
}

void Graph::number_tree() {
  for (const uint32_t v : postorder_) {
    Vertex& vertex = vertices_[v];
    ++vertex.tree_size;
    if (v != 0) vertices_[vertex.dominator].tree_size += vertex.tree_size;
  }
  for (const uint32_t v : preorder_) {
    Vertex& vertex = vertices_[v];
    if (v != 0) {
      vertex.tree_begin = vertices_[vertex.dominator].tree_next;
      vertices_[vertex.dominator].tree_next += vertex.tree_size;
    }
    vertex.tree_next = vertex.tree_begin + 1;
  }
}

}  // namespace spry
