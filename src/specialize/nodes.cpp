#include "specialize/nodes.hpp"

#include <algorithm>
#include <utility>

#include "support/strings.hpp"

namespace spry::specialize {
namespace {

constexpr uint32_t kNoWords[] = {binary::first_word(Op::Nop, 0)};

/// Whether it says something about its first operand, and lives only as long as that does.
bool is_note(Op op) {
  return op == Op::Name || op == Op::MemberName || op == Op::TypeForwardPointer ||
         grammar::outline(op)->op_class == grammar::OpClass::Annotation;
}

}  // namespace

Result<void> NodeIndex::build(bool has_unknown) {
  const binary::Words words = binary::Words(form_.words).first(form_.words.size() - kShortWords);
  size_t count = 1;
  for (size_t at = binary::kHeaderWords; at < words.size(); at += binary::length_of(words[at]))
    ++count;
  // Neither moves again: a ref takes a word, other than an instruction's first.
  form_.nodes.resize(count);
  form_.refs.reset(next_ref_ = new Ref[words.size() - count]);
  form_.nodes[0].words = kNoWords;
  form_.functions.emplace_back();
  dense_.resize(std::min<size_t>(form_.header.bound, words.size()));

  const uint32_t* at = words.data() + binary::kHeaderWords;
  for (uint32_t index = 1; index < count; ++index, at += binary::length_of(*at)) {
    Node& node = form_.nodes[index];
    node.words = at;
    node.refs = next_ref_;
    node.index = index;
    node.op = binary::opcode_of(*at);
    if (!decode_by_outline(node, has_unknown)) {
      if (Result<void> decoded = decode_by_grammar(node); !decoded) return decoded;
    }
    node.ref_count = uint16_t(next_ref_ - node.refs);
    if (node.id && !define(node))
      return make_error(ErrorCode::Malformed, "%", node.id, " is defined twice");
    if (node.op == Op::Function || node.op == Op::FunctionEnd) note_function(node);
  }
  if (!form_.declarations) {
    // With no functions, the declarations end where the graphs begin.
    const auto graphs = std::find_if(form_.nodes.begin(), form_.nodes.end(), [](const Node& node) {
      return node.op == Op::GraphARM || node.op == Op::GraphEntryPointARM;
    });
    form_.declarations = form_.trailer = uint32_t(graphs - form_.nodes.begin());
  }
  resolve_ids();
  hang_notes();
  return {};
}

inline bool NodeIndex::decode_by_outline(Node& node, bool has_unknown) {
  using grammar::Outline;
  const Outline* outline = grammar::outline(node.op);
  const uint32_t length = node.length();
  if (!outline || !outline->length || length < outline->length) return false;
  // An enumerant may have parameters.
  const bool has_enumerant = outline->enumerant != grammar::OperandKind::LiteralInteger;
  if (length > outline->length && (outline->tail == Outline::None || has_enumerant)) return false;
  if (has_enumerant && has_unknown) return false;

  if (outline->first_operand > 1) node.id = node.words[outline->first_operand - 1];
  if (outline->first_operand > 2) node.type = node.words[1];
  if (outline->op_class == grammar::OpClass::Debug) node.set(Node::kDebug);
  const bool has_literals = outline->literals || outline->tail > Outline::Ids;
  uint32_t i = outline->first_operand;
  for (; i < (has_literals ? outline->literals_at : length); ++i) *next_ref_++ = {node.words[i], i};
  if (outline->tail > Outline::Ids) return true;
  for (i += outline->literals; i < length; ++i) *next_ref_++ = {node.words[i], i};
  return true;
}

Result<void> NodeIndex::decode_by_grammar(Node& node) {
  using grammar::OperandKind;
  const binary::Words words(node.words, node.length());
  const binary::OperandContext context = context_of(node);
  Ref* const first_ref = next_ref_;
  const binary::DecodeStatus status =
      binary::decode_operands(words, context, [&](binary::Operand operand) {
        if (operand.kind == OperandKind::IdResultType) {
          node.type = words[operand.offset];
        } else if (operand.kind == OperandKind::IdResult) {
          node.id = words[operand.offset];
        } else if (grammar::is_id(operand.kind)) {
          *next_ref_++ = {words[operand.offset], operand.offset};
        }
      });
  if (status.unknown()) {
    node.id = node.type = 0;
    node.set(Node::kUnknown);
    next_ref_ = first_ref;
    for (uint32_t i = 1; i < words.size(); ++i) *next_ref_++ = {words[i], i};
    return {};
  }
  if (!status.ok()) return Error{binary::describe(status, words), {}, status.code()};
  if (grammar::is_ext_inst(node.op)
          ? grammar::is_debug_info(context.ext_set)
          : grammar::outline(node.op)->op_class == grammar::OpClass::Debug)
    node.set(Node::kDebug);
  return {};
}

binary::OperandContext NodeIndex::context_of(const Node& node) {
  const auto definition = [&](uint32_t id) -> const Node& { return form_.nodes[node_of(id)]; };
  if (node.op == Op::Switch) {
    const Node& type = definition(definition(node.word(1)).type);
    const bool is_wide = type.op == Op::TypeInt && type.word(2) > 32;
    return {.case_words = is_wide ? (type.word(2) - 1) / 32 + 1 : 1};
  }
  if (!grammar::is_ext_inst(node.op)) return {};
  const Node& import = definition(node.word(3));
  if (import.op != Op::ExtInstImport) return {};
  if (std::exchange(last_import_, &import) != &import)
    last_set_ = grammar::ext_set(binary::read_string({import.words + 2, import.length() - 2}));
  return {.ext_set = last_set_};
}

/// Whether its id is new.
inline bool NodeIndex::define(const Node& node) {
  return !std::exchange(node.id < dense_.size() ? dense_[node.id] : sparse_[node.id], node.index);
}

uint32_t NodeIndex::sparse_node(uint32_t id) const {
  const auto found = sparse_.find(id);
  return found == sparse_.end() ? 0 : found->second;
}

void NodeIndex::note_function(Node& node) {
  if (node.op == Op::FunctionEnd) {
    form_.trailer = form_.functions.back().end = node.index + 1;
    return;
  }
  if (!form_.declarations) form_.declarations = form_.trailer = node.index;
  node.link = uint32_t(form_.functions.size());
  form_.functions.push_back({.begin = form_.trailer});
}

void NodeIndex::resolve_ids() {
  Ref* refs = form_.refs.get();
  for (Node& node : form_.nodes) {
    const std::span<Ref> own(refs, node.ref_count);
    refs += own.size();
    node.type = node_of(node.type);
    for (Ref& ref : own) ref.node = node_of(ref.node);
    if (node.has(Node::kUnknown)) keep_possible_refs(node, own);
  }
}

void NodeIndex::keep_possible_refs(Node& node, std::span<Ref> refs) {
  node.ref_count = 0;
  for (const Ref ref : refs) {
    Node& named = form_.nodes[ref.node];
    // If it does use something in a function, the reader has frozen that, and all of it stays.
    if (!named.index || (named.index >= form_.declarations && named.op != Op::Function)) continue;
    named.set(Node::kKeepsId);
    refs[node.ref_count++] = ref;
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
