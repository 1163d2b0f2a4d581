#include "validate/decoder.hpp"

namespace spry::validation {

bool Decoder::begin(binary::Words words) {
  size_t count = 1, at = binary::kHeaderWords;
  for (; at < words.size() && binary::length_of(words[at]); ++count) {
    at += binary::length_of(words[at]);
  }
  // Nodes and types point at each other, so neither array may move.
  m.nodes.reserve(count);
  m.types.reserve(count);
  m.definitions.assign(std::min<size_t>(m.bound, words.size()), &kNoNode);
  m.dense_ids = uint32_t(m.definitions.size());
  const bool narrow = m.opencl || m.options.environment.api() == Environment::Api::WebGpu;
  m.unmet = ~(kNever - 1) | kNarrowed * narrow | 1u << (m.version >> 8 & 0xff);
  return at == words.size();
}

bool Decoder::decode_in_full(Node& n) {
  binary::OperandContext context;
  if (n.op == Op::Switch) {
    const Node& selector = m.def(n, 1);
    const Node& type = selector.has_type ? m.def(selector, 1) : kNoNode;
    if (type.op == Op::TypeInt && type.word(2) > 32) {
      context.case_words = (type.word(2) - 1) / 32 + 1;
    }
  } else if (grammar::is_ext_inst(n.op)) {
    context.ext_set = n.ext_set = set_named_by(n);
    if (grammar::is_non_semantic(n.ext_set)) n.role = Role::NonSemantic;
  }
  n.plain = false;
  n.first_operand = uint32_t(m.decoded.size());
  const auto add = [&](binary::Operand operand) {
    m.decoded.push_back(operand);
    ++n.operand_count;
    if (operand.kind == OperandKind::IdRef && operand.offset < 32) n.ids |= 1u << operand.offset;
  };
  const bool ok = binary::decode_operands(n.words(), context, add).ok();
  if (grammar::is_ext_inst(n.op)) n.ids &= ~(1u << 3);
  return ok;
}

const Node*& Decoder::sparse_definition(uint32_t id) {
  return m.sparse_definitions.try_emplace(id, &kNoNode).first->second;
}

}  // namespace spry::validation
