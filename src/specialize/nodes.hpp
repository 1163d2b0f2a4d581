// The first half of preparing: from words to nodes.
#pragma once

#include <unordered_map>

#include "binary/operands.hpp"
#include "specialize/form.hpp"

namespace spry::specialize {

/// Makes a form's nodes, refs, notes and functions from its words, which ir::Writer has written.
class NodeIndex {
 public:
  explicit NodeIndex(Form& form) : form_(form) {}

  /// `has_unknown` is whether the reader met something that the grammar lacks.
  Result<void> build(bool has_unknown);
  /// Zero if only an unknown instruction can define it.
  uint32_t node_of(uint32_t id) const { return id < dense_.size() ? dense_[id] : sparse_node(id); }

 private:
  // These leave ids in `type` and in the refs, since a use may come before its definition.
  bool decode_by_outline(Node& node, bool has_unknown);
  Result<void> decode_by_grammar(Node& node);
  binary::OperandContext context_of(const Node& node);

  bool define(const Node& node);
  uint32_t sparse_node(uint32_t id) const;
  void note_function(Node& node);
  void resolve_ids();
  void keep_possible_refs(Node& node, std::span<Ref> refs);
  void hang_notes();

  Form& form_;
  Ref* next_ref_ = nullptr;
  // Nodes by id. Ids beyond the module's length in words go in the map.
  std::vector<uint32_t> dense_;
  std::unordered_map<uint32_t, uint32_t> sparse_;
  const Node* last_import_ = nullptr;
  grammar::ExtSet last_set_ = grammar::ExtSet::Unknown;
};

}  // namespace spry::specialize
