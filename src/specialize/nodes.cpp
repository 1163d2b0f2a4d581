#include "specialize/nodes.hpp"

namespace spry::specialize {
namespace {

constexpr uint32_t kNoWords[] = {binary::first_word(Op::Nop, 0)};

/// Whether it says something about its first operand, and lives only as long as that does.
bool is_note(Op op) {
  return op == Op::Name || op == Op::MemberName || op == Op::TypeForwardPointer ||
         grammar::find(op)->op_class == grammar::OpClass::Annotation;
}

bool is_debug_only(const binary::Instruction& inst) {
  if (grammar::is_ext_inst(inst.op)) return grammar::is_debug_info(inst.ext_set);
  return grammar::find(inst.op)->op_class == grammar::OpClass::Debug;
}

}  // namespace

Result<void> NodeIndex::build() {
  const binary::Words words = binary::Words(form_.words).first(form_.words.size() - kShortWords);
  std::vector<binary::Damage> damage;
  if (Result<void> parsed = parsed_.salvage(words, damage); !parsed)
    return Error{parsed.error().message};
  for (const binary::Damage& fault : damage) {
    if (!fault.unknown) return Error{fault.error.message};
  }
  add_nodes(words);

  // A ref takes a word, so they never move.
  form_.refs.reserve(form_.words.size());
  const binary::Instruction* inst = parsed_.instructions().data();
  for (Node& node : std::span(form_.nodes).subspan(1)) {
    node.refs = form_.refs.data() + form_.refs.size();
    if (node.has(Node::kUnknown)) {
      add_possible_refs(node);
    } else {
      add_refs(node, *inst++);
    }
    node.ref_count = uint16_t(form_.refs.data() + form_.refs.size() - node.refs);
  }
  hang_notes();
  return {};
}

void NodeIndex::add_nodes(binary::Words module) {
  const std::span<const binary::Instruction> known = parsed_.instructions();
  std::vector<Node>& nodes = form_.nodes;
  nodes.reserve(known.size() + 1);
  nodes.push_back({.words = kNoWords});
  nodes_by_position_.reserve(known.size() + 1);
  nodes_by_position_.push_back(0);
  form_.functions.emplace_back();

  for (size_t at = binary::kHeaderWords; at < module.size(); at += nodes.back().length()) {
    const auto index = uint32_t(nodes.size());
    const uint32_t* words = &module[at];
    Node& node = nodes.emplace_back(Node{.words = words, .index = index});
    node.op = binary::opcode_of(*words);
    const size_t next = nodes_by_position_.size() - 1;
    if (next < known.size() && known[next].data == words) {
      nodes_by_position_.push_back(index);
    } else {
      node.set(Node::kUnknown);
    }
    if (node.op == Op::Function) {
      if (!form_.declarations) form_.declarations = form_.trailer = index;
      node.link = uint32_t(form_.functions.size());
      form_.functions.push_back({.begin = form_.trailer});
    } else if (node.op == Op::FunctionEnd) {
      form_.trailer = form_.functions.back().end = index + 1;
    }
  }
  if (!form_.declarations) form_.declarations = form_.trailer = uint32_t(nodes.size());
}

void NodeIndex::add_refs(Node& node, const binary::Instruction& inst) {
  node.id = inst.result;
  node.type = node_of(inst.type);
  if (is_debug_only(inst)) node.set(Node::kDebug);
  for (const binary::Operand operand : parsed_.operands(inst)) {
    if (operand.kind == grammar::OperandKind::IdResultType ||
        operand.kind == grammar::OperandKind::IdResult || !grammar::is_id(operand.kind))
      continue;
    form_.refs.push_back({node_of(inst.data[operand.offset]), operand.offset});
  }
}

void NodeIndex::add_possible_refs(Node& node) {
  for (uint32_t i = 1; i < node.length(); ++i) {
    Node& named = form_.nodes[node_of(node.words[i])];
    // If it does use something in a function, the reader has frozen that, and all of it stays.
    if (!named.index || (named.index >= form_.declarations && named.op != Op::Function)) continue;
    named.set(Node::kKeepsId);
    form_.refs.push_back({named.index, i});
  }
}

void NodeIndex::hang_notes() {
  for (Node& node : std::span(form_.nodes).first(form_.declarations)) {
    if (node.has(Node::kUnknown) || !node.ref_count || !node.refs[0].node || !is_note(node.op))
      continue;
    Node& target = form_.nodes[node.refs[0].node];
    ++node.refs;
    --node.ref_count;
    node.link = target.notes;
    target.notes = node.index;
    // Until the roots are listed, this tells a note from them.
    node.set(Node::kWaits);
    if (node.op == Op::Decorate && Decoration(node.word(2)) == Decoration::SpecId) {
      node.set(Node::kSpecId);
    } else if (!node.has(Node::kDebug)) {
      target.set(Node::kDecorated);
    }
  }
}

}  // namespace spry::specialize
