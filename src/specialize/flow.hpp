// Finds what is left of one function's control flow, and folds its instructions on the way.
#pragma once

#include "specialize/variant.hpp"

namespace spry::specialize {

/// Nodes that follow one another in the output, if they are live.
using Run = std::span<const Node>;

/// Keeps its memory between functions.
class Flow {
 public:
  explicit Flow(Variant& variant) : variant_(variant) {}

  /// Appends the function's surviving nodes to `runs`.
  void run(const FlatFunction& function, std::span<const KnownBytes> known, std::vector<Run>& runs);

 private:
  /// An edge that survives, in a list for its target.
  struct Arrival {
    uint32_t from;
    uint32_t entry;
    uint32_t next;
  };

  struct State {
    uint64_t walk = 0;  // the rest counts if this is the current one
    uint32_t arrivals = 0;
    uint32_t arrival_count = 0;
    uint32_t only_target = 0;  // of a stub, or of a branch that has folded
    uint32_t adopted_merge = 0;
    // The header of the innermost surviving construct around it, and around its own construct's
    // next block.
    uint32_t around = 0;
    uint32_t inside = 0;
    bool reached = false;
    bool adopted = false;    // a case that has become a merge block
    bool from_stub = false;  // some arrival is
    bool released = false;   // a header whose construct is gone
    bool handed_on = false;  // and whose merge block another block has adopted
  };

  void walk();
  State& enqueue(uint32_t block);
  void visit(uint32_t index);
  void fold_nodes(uint32_t index);
  bool fold_late_phis();
  void fold_phi(const Node& phi, const State& state);
  const Edge* taken_edge(uint32_t index) const;
  std::optional<uint64_t> first_condition(uint32_t header) const;
  void follow(uint32_t from, Edge edge);
  void note_break(uint32_t from, uint32_t header);
  void note_fall_through(uint32_t from, uint32_t target);

  void lay_out();
  bool joins(uint32_t first, uint32_t second) const;
  void trim_phis(uint32_t index);
  void add_tail(uint32_t index);
  void add(uint32_t begin, uint32_t end);
  void add_statement(Op op, Nodes args = {}, ir::Span<uint32_t> literals = {});
  void end_run();

  bool has_merge(uint32_t index) const;
  /// The one block that it branches to now, if it does not choose.
  uint32_t sole_target(uint32_t index) const;
  const Node& label(uint32_t block) const { return variant_.now(form_->blocks[block].label); }

  Variant& variant_;
  const Form* form_ = nullptr;
  const FlatFunction* function_ = nullptr;
  std::span<const KnownBytes> known_;
  std::vector<Run>* runs_ = nullptr;
  // The run that is being extended.
  uint32_t run_begin_ = 0;
  uint32_t run_end_ = 0;

  uint64_t walk_ = 0;
  std::vector<State> states_;    // by block
  std::vector<uint32_t> queue_;  // a heap with the earliest block on top
  std::vector<uint32_t> order_;  // the surviving blocks
  std::vector<Arrival> arrivals_;
};

}  // namespace spry::specialize
