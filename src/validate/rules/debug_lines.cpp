// The line numbers in debug information, against the source text that the module embeds.
#include <unordered_map>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum grammar::ShaderDebugInfoOp;
using DebugOp = grammar::ShaderDebugInfoOp;

/// A source, or one of the strings that it is made of.
struct Text {
  uint64_t newlines = 0;
  bool ends_mid_line = false;
  bool is_renumbered = false;

  void append(const Text& next) {
    if (next.lines()) ends_mid_line = next.ends_mid_line;
    newlines += next.newlines;
    is_renumbered |= next.is_renumbered;
  }
  uint64_t lines() const { return newlines + ends_mid_line; }
};

Text measure(std::string_view text) {
  Text result = {uint64_t(std::count(text.begin(), text.end(), '\n')),
                 !text.empty() && text.back() != '\n'};
  // glslang puts lines of its own before the source, and then "#line 1", which raises no number.
  for (size_t at = 0; (at = text.find("#line", at)) != text.npos; ++at) {
    result.is_renumbered |= !text.substr(at).starts_with("#line 1\n");
  }
  return result;
}

/// The word that names the DebugSource, or zero. The line is in the next.
size_t source_word(DebugOp op) {
  switch (op) {
    case DebugLine:
    case DebugLexicalBlock: return 5;
    case DebugTypedef:
    case DebugTypeEnum:
    case DebugTypeComposite:
    case DebugTypeMember:
    case DebugGlobalVariable:
    case DebugFunctionDeclaration:
    case DebugFunction:
    case DebugLocalVariable: return 7;
    case DebugTypeTemplateParameter: return 8;
    default: return 0;
  }
}

}  // namespace

void check_debug_lines(Module& m) {
  std::unordered_map<uint32_t, Text> texts;  // by the id of an OpString or a DebugSource
  Text* source = nullptr;
  for (const Node& n : m.instructions()) {
    if (n.op == Op::String) {
      texts[n.result] = measure(binary::read_string(n.words().subspan(2)));
    }
    if (!grammar::is_ext_inst(n.op) ||
        !is_any(n.ext_set, grammar::ExtSet::ShaderDebugInfo, grammar::ExtSet::OpenClDebugInfo))
      continue;
    const auto op = DebugOp(n.word(4));
    if (op == DebugSource) source = &texts[n.result];
    if (source && is_any(op, DebugSource, DebugSourceContinued)) {
      source->append(texts[n.word(op == DebugSource ? 6 : 5)]);
    }
    const size_t word = source_word(op);
    if (!word) continue;
    const Text& text = texts[n.word(word)];
    const size_t at = word + (op == DebugLine ? 2 : 1);
    const uint64_t line = n.role == Role::NonSemantic ? m.integer(n, at).value_or(0) : n.word(at);
    if (line <= text.lines() || !text.lines() || text.is_renumbered) continue;
    m.fail(n, "line ", line, " is past the end of ", m.def(n, word), ", at line ", text.lines());
  }
}

}  // namespace spry::validation
