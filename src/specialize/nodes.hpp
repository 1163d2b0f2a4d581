// The first half of preparing: from words to nodes.
#pragma once

#include "binary/parsed_module.hpp"
#include "specialize/form.hpp"

namespace spry::specialize {

/// Makes a form's nodes, refs, notes and functions from its words, which ir::Writer has written.
class NodeIndex {
 public:
  explicit NodeIndex(Form& form) : form_(form) {}

  Result<void> build();
  /// Zero if only an unknown instruction can define it.
  uint32_t node_of(uint32_t id) const { return nodes_by_position_[parsed_.position(id)]; }

 private:
  void add_nodes(binary::Words module);
  void add_refs(Node& node, const binary::Instruction& inst);
  void add_possible_refs(Node& node);
  void hang_notes();

  Form& form_;
  binary::ParsedModule parsed_;
  std::vector<uint32_t> nodes_by_position_;
};

}  // namespace spry::specialize
