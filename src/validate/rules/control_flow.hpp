// The rules about a function's graph: block order, dominance, phis and structured control flow.
#pragma once

#include "support/graph.hpp"
#include "validate/module.hpp"

namespace spry::validation {

/// A function's blocks, numbered from zero.
class BlockNumbers {
 public:
  BlockNumbers(const Module& module, const FunctionInfo& function)
      : m(module), range_(function.blocks) {}

  uint32_t size() const { return range_.size(); }
  const BasicBlock& operator[](uint32_t number) const { return m.blocks[range_.begin + number]; }
  uint32_t of(const Node& node) const { return node.block - range_.begin; }
  /// The block that a word of `node` names.
  uint32_t named(const Node& node, size_t word) const { return of(m.def(node, word)); }

 private:
  const Module& m;
  Range range_;
};

/// Section 2.11 of the specification. Constructs nest, so each block is given its innermost one in
/// a single walk down the structural dominator tree, and then each branch is judged on its own.
class StructureChecker {
 public:
  explicit StructureChecker(Module& module) : m(module) {}
  /// `flow` is the function's graph of branches.
  bool check(const BlockNumbers& blocks, const Graph& flow);

 private:
  static constexpr uint32_t kNone = Graph::kNone;
  enum class Sort : uint8_t { Function, Selection, Switch, Case, Loop, Continue };

  struct Construct {
    Sort sort = Sort::Function;
    uint32_t header = kNone;  // for a case, its target; for a continue construct, the loop's
    uint32_t parent = 0;
    uint32_t depth = 0;
    uint32_t loop = 0;        // the innermost loop or continue construct, which may be this one
    uint32_t breakable = 0;   // the innermost switch inside that
    bool continuing = false;  // it is, or is inside, a continue construct
    uint32_t falls_to = kNone;
    bool fallen_into = false;
  };

  struct Place {
    uint32_t merge = kNone;
    uint32_t continue_target = kNone;
    uint32_t merge_of = kNone;
    uint32_t case_of = kNone;
    uint32_t outer = 0;      // the innermost construct around the block
    uint32_t inner = 0;      // the one that it heads, or else the same
    bool announced = false;  // an earlier instruction has made it a place to go to
    bool has_back_edge = false;
  };

  bool build_graph();
  uint32_t open(Sort sort, uint32_t header, uint32_t parent);
  bool place(uint32_t block);
  bool check_header(uint32_t block);
  bool check_selection_is_declared(uint32_t block);
  bool check_branch(uint32_t from, uint32_t to);
  bool check_is_loop(uint32_t from, uint32_t to);
  bool check_back_edge(uint32_t from, uint32_t to);
  bool check_fall_through(uint32_t from, uint32_t to);
  bool check_case_order(uint32_t header);
  const Node& label(uint32_t block) const { return *(*blocks_)[block].label; }
  const Node& terminator(uint32_t block) const { return *(*blocks_)[block].terminator; }

  Module& m;
  const BlockNumbers* blocks_ = nullptr;
  const Graph* flow_ = nullptr;
  Graph graph_;  // the branches, and the edges from headers to merge blocks and continue targets
  PodVector<Place> places_;
  PodVector<Construct> constructs_;
};

class ControlFlowChecker {
 public:
  explicit ControlFlowChecker(Module& module) : m(module), structure_(module) {}
  void check(const FunctionInfo& function) {
    const BlockNumbers blocks(m, function);
    if (blocks.size() > 1 ||
        (usually(blocks.size() == 1) && rarely(blocks[0].terminator->op <= Op::Switch)))
      check_graph(blocks);
  }
  /// For a function that an entry point with MaximallyReconvergesKHR reaches.
  [[gnu::cold]] void check_reconvergence(const FunctionInfo& function);

 private:
  void check_graph(const BlockNumbers& blocks);
  void build_graph(const BlockNumbers& blocks);
  void check_phis(const BlockNumbers& blocks, uint32_t block);

  Module& m;
  Graph flow_;
  StructureChecker structure_;
  PodVector<const Node*> marks_;  // for each block, the last instruction that named it
};

}  // namespace spry::validation
