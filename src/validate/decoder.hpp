// Makes the nodes from the module's words. It only notices a faulty encoding; `describe_findings`
// then has binary::ParsedModule say what the fault is.
#pragma once

#include "validate/module.hpp"

namespace spry::validation {

class Decoder {
 public:
  explicit Decoder(Module& module) : m(module) {}

  /// Makes room for the nodes, and checks that the instructions' lengths add up.
  bool begin(binary::Words words);

  /// Adds the instruction that begins at `data`. Null if its encoding is faulty.
  [[gnu::always_inline]] Node* add_node(const uint32_t* data, const OpcodeRow& row) {
    Node& n = m.nodes.emplace_back(data, row);
    if (rarely(!decode_plain(n, row)) && !decode_in_full(n)) return nullptr;
    if (!row.result_at) return &n;
    const uint32_t id = n.result = data[row.result_at];
    if (row.result_at == 2) {
      n.summary = &m.type_with_id(data[1]);
    } else if (row.role == Role::Type) {
      add_type(n);
    }
    const Node*& definition = id < m.dense_ids ? m.definitions[id] : sparse_definition(id);
    if (rarely((definition != &kNoNode) | (id == 0) | (id >= m.bound))) return nullptr;
    definition = &n;
    return &n;
  }

 private:
  [[gnu::always_inline]] bool decode_plain(Node& n, const OpcodeRow& row) const {
    const uint32_t size = n.size;
    if (rarely(size > kMaxPlainWords) || rarely(row.needs & m.unmet)) return false;
    uint32_t ids = row.ids;
    uint32_t extra = 0;  // the words of strings and parameters, which the row does not count
    for (const auto* special = row.specials; special->at && special->at + extra < size; ++special) {
      const uint32_t at = special->at + extra;
      const Extent extent = measure(n, special->kind, at);
      if (rarely(extent.words - 1 >= size - at)) return false;
      const uint32_t later = ids >> at << at;
      ids = (ids ^ later) | later << (extent.words - 1) | extent.ids << at;
      extra += extent.words - 1;
    }
    if (rarely(!(row.sizes >> (size - extra) & 1))) return false;
    n.ids = ids & ((1u << size) - 1);
    return true;
  }

  /// Of a string, or of an enumerant with its parameters. It has no words if it is not plain.
  struct Extent {
    uint32_t words = 0;
    uint32_t ids = 0;
  };

  [[gnu::always_inline]] Extent measure(Node& n, OperandKind kind, uint32_t at) const {
    if (kind == OperandKind::LiteralString) return {binary::string_words(n.words().subspan(at))};
    if (rarely(kind == OperandKind::LiteralExtInstInteger)) {
      n.ext_set = set_named_by(n);
      if (n.ext_set != grammar::ExtSet::Glsl) return {};
    }
    const EnumerantRow& row = row_of(kind, n.data[at]);
    if (rarely(!is_plain(row, n.data[at]))) return {};
    const uint32_t words = row.parameters + 1u;
    if (usually(row.parameter_kind == OperandKind::LiteralInteger)) return {words};
    if (rarely(row.parameter_kind == OperandKind::IdRef)) return {words, (1u << words) - 2};
    const EnumerantRow& inner = row_of(row.parameter_kind, n.word(at + 1));
    return {is_plain(inner, n.word(at + 1)) && !inner.parameters ? words : 0};
  }

  bool is_plain(const EnumerantRow& row, uint32_t value) const {
    return ((row.value ^ value) | (row.needs & m.unmet)) == 0;
  }

  grammar::ExtSet set_named_by(const Node& n) const {
    const Node& import = m.def(n, 3);
    return import.op == Op::ExtInstImport ? import.ext_set : grammar::ExtSet::Unknown;
  }

  void add_type(Node& n) {
    Type& type = m.types.emplace_back();
    n.summary = type.innermost = &type;
    type.node = &n;
    type.op = n.op;
    if (!type.is_pointer()) return;
    // A structure may hold a pointer that is declared after it, so the sweep is too late for these.
    type.storage = StorageClass(n.data[2]);
    const bool physical = type.storage == StorageClass::PhysicalStorageBuffer;
    type.holds = rarely(physical) ? kHoldsPhysicalPointer | kHoldsNoNull : kHoldsLogicalPointer;
    type.use_flags = kIsPointer;
    type.largest_scalar = 8;
    type.locations = 1;
  }

  bool decode_in_full(Node& n);
  [[gnu::cold]] const Node*& sparse_definition(uint32_t id);

  Module& m;
};

}  // namespace spry::validation
