// A function's control-flow graph with its dominator tree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace spry {

/// Vertices are numbered from zero, which is the entry. Memory is kept between uses.
class Graph {
 public:
  static constexpr uint32_t kNone = ~0u;

  void clear();
  /// Adds an edge from the vertex that the next `end_vertex` ends.
  void add_edge(uint32_t target) { targets_.push_back(target); }
  void end_vertex() { first_target_.push_back(uint32_t(targets_.size())); }
  /// Finds all that the functions below answer, by Lengauer and Tarjan's algorithm.
  void analyze();

  uint32_t size() const { return uint32_t(first_target_.size() - 1); }
  std::span<const uint32_t> successors(uint32_t v) const {
    return {targets_.data() + first_target_[v], targets_.data() + first_target_[v + 1]};
  }
  /// Sorted, with one entry for each edge.
  std::span<const uint32_t> predecessors(uint32_t v) const {
    return {sources_.data() + first_source_[v], sources_.data() + first_source_[v + 1]};
  }
  /// The reachable vertices.
  std::span<const uint32_t> postorder() const { return std::span(postorder_).first(reachable_); }
  bool reachable(uint32_t v) const { return vertices_[v].preorder < reachable_; }
  /// Whether this edge closes a cycle, in a search that goes on to the unreachable vertices.
  bool retreats(uint32_t from, uint32_t to) const {
    return vertices_[to].postorder >= vertices_[from].postorder;
  }
  /// kNone for the entry and for what is unreachable.
  uint32_t immediate_dominator(uint32_t v) const { return vertices_[v].dominator; }
  /// `b` must be reachable.
  bool dominates(uint32_t a, uint32_t b) const {
    return vertices_[b].tree_begin - vertices_[a].tree_begin < vertices_[a].tree_size;
  }

 private:
  struct Vertex {
    uint32_t preorder = kNone;
    uint32_t postorder = 0;
    uint32_t parent = kNone;
    uint32_t next_edge = 0;
    uint32_t semi = 0;  // the semidominator's preorder number
    uint32_t ancestor = kNone;
    uint32_t best = 0;
    uint32_t bucket = kNone;
    uint32_t next_in_bucket = kNone;
    uint32_t dominator = kNone;
    // The vertices that it dominates have the numbers from `tree_begin` on.
    uint32_t tree_begin = 0;
    uint32_t tree_size = 0;
    uint32_t tree_next = 0;
  };

  void find_predecessors();
  void search(uint32_t root);
  void find_dominators();
  uint32_t lowest_semidominator(uint32_t v);
  void number_tree();

  std::vector<uint32_t> first_target_, targets_, first_source_, sources_;
  std::vector<uint32_t> preorder_, postorder_, path_;
  std::vector<Vertex> vertices_;
  uint32_t reachable_ = 0;  // how many
};

}  // namespace spry
