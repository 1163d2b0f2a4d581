// What one run has changed in a form, which itself stays as it is. Entries carry the run's epoch,
// so nothing is cleared between runs and what dies is never touched.
#pragma once

#include <optional>

#include "ir/module.hpp"
#include "specialize/form.hpp"

namespace spry::specialize {

using Nodes = ir::Span<const Node*>;

class Variant {
 public:
  /// A run's epoch is a multiple of this, which leaves it some values for `Slot::mark`.
  static constexpr uint32_t kEpochStep = 4;

  struct Slot {
    const Node* now = nullptr;
    uint32_t changed = 0;  // `now` counts if this is the epoch
    uint32_t mark = 0;     // for liveness; below the epoch at first
  };

  void begin(const Form& form);

  const Form& form() const { return *form_; }
  uint32_t epoch() const { return epoch_; }
  Slot& slot(uint32_t index) { return slots_[index]; }
  uint32_t node_count() const { return slot_count_; }
  uint64_t id_bound() const { return id_bound_; }
  /// The declarations that this run has made, each with the node that it must precede as `link`.
  std::span<Node* const> declarations() const { return declarations_; }

  /// What stands for a node: itself, its rewritten form, or another node.
  const Node& now(uint32_t index) const {
    while (slots_[index].changed == epoch_) {
      const Node& node = *slots_[index].now;
      if (node.index == index) return node;
      index = node.index;
    }
    return nodes_[index];
  }
  const Node& type(const Node& node) const { return now(node.type); }
  const Node& arg(const Node& node, size_t i) const {
    return now(i < node.ref_count ? node.refs[i].node : 0);
  }

  /// `value` must be what `now` gives for it.
  void replace(const Node& node, const Node& value) {
    slots_[node.index].now = &value;
    slots_[node.index].changed = epoch_;
  }
  /// Gives an instruction another opcode and operands, with the same result and notes.
  void rewrite(const Node& node, Op op, Nodes args, ir::Span<uint32_t> literals = {});
  /// A new root with no result.
  const Node& statement(Op op, Nodes args = {}, ir::Span<uint32_t> literals = {});

  /// Declarations that are made from here on go before this node.
  void declare_before(uint32_t index) { position_ = index; }
  /// The one declaration of this form, made if need be. `type` is null for a type.
  const Node& intern(Op op, const Node* type, Nodes args, ir::Span<uint32_t> literals = {});
  /// The first type of this run with the same operands, as they are now.
  const Node& intern_type(const Node& type);
  /// Replaces a declaration by a constant, which takes its id and notes if it is free to.
  void become(const Node& node, const Node& constant);

  // The rest is what ir::ConstantFolder asks for.
  using Value = const Node;
  static bool exists(const Node& node) { return node.index != 0; }
  static bool is_constant(const Node& node) { return node.has(Node::kConstant); }
  /// The kind, width and lanes of a scalar or vector type.
  bool shape_of(const Node& type, ir::Constant& shape) const;
  /// Zero-extended. An undef counts as zero.
  std::optional<uint64_t> scalar_bits(const Node& value) const;
  /// `type` has a shape.
  const Node& scalar(const Node& type, uint64_t bits);
  /// How many members, elements, columns or components a type has; zero if that is not known.
  uint64_t member_count(const Node& type) const;

  /// Memory that lasts for the run.
  std::span<const Node*> scratch(size_t count) { return arena_.array<const Node*>(count); }
  /// A list for the members of a constant. It is empty once aggregates have used up the run's
  /// budget, or if no instruction could hold so many.
  std::span<const Node*> members(uint64_t count);

 private:
  struct Entry {
    const Node* form;
    const Node* node;
  };

  uint32_t* allocate_words(size_t count);
  Node& make(Op op, const Node* type, uint32_t id, Nodes args, ir::Span<uint32_t> literals);
  Node& copy(const Node& node);
  void add_slot(Node& node);
  void declare(Node& node);
  /// The first node that was offered with this form, which is `node` if it is new.
  const Node& find_or_add(const Node& form, const Node& node);

  const Form* form_ = nullptr;
  const Node* nodes_ = nullptr;
  uint32_t epoch_ = 0;
  std::vector<Slot> slots_;  // the form's nodes, then those made
  uint32_t slot_count_ = 0;
  Arena arena_;

  uint64_t id_bound_ = 0;
  uint64_t budget_ = 0;
  uint32_t position_ = 0;
  std::vector<Node*> declarations_;
  HashIndex index_;  // of `entries_`
  std::vector<Entry> entries_;
};

}  // namespace spry::specialize
