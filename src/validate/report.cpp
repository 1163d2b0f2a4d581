// Turns findings into errors for people: with friendly names, and the line of the shader's source.
#include <charconv>

#include "support/strings.hpp"
#include "text/standard/instruction_printer.hpp"
#include "validate/rules.hpp"

namespace spry {
namespace validation {
namespace {

using DebugOp = grammar::ShaderDebugInfoOp;

constexpr size_t kMaxQuoted = 200;

/// Cuts what would flood a terminal, and replaces what would control it.
std::string quotable(std::string_view text) {
  std::string out(text.substr(0, kMaxQuoted));
  std::replace_if(
      out.begin(), out.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text.size() > kMaxQuoted ? out + " ..." : out;
}

std::string with_names(std::string_view message, text::InstructionPrinter& printer) {
  std::string out;
  for (size_t at; (at = message.find('%')) != message.npos;) {
    uint32_t id = 0;
    const char* end =
        std::from_chars(message.data() + at + 1, message.data() + message.size(), id).ptr;
    append(out, message.substr(0, at), quotable(printer.name(id)));
    message.remove_prefix(size_t(end - message.data()));
  }
  return out.append(message);
}

bool is_debug(const Node& n, DebugOp op) {
  return n.op == Op::ExtInst && n.ext_set == grammar::ExtSet::ShaderDebugInfo &&
         DebugOp(n.word(4)) == op;
}

class SourceFinder {
 public:
  explicit SourceFinder(const Module& module) : m(module) {}

  /// A line instruction applies until the next one, or the end of its block.
  void locate(const Node& n, ValidationError& error) const {
    for (const Node* at = &n; at != m.nodes.data(); --at) {
      if (at->op == Op::Line) {
        error.source_line = at->word(2);
        return quote(at->word(1), source_of(at->word(1)), error);
      }
      if (is_debug(*at, DebugOp::DebugLine) && is_debug(m.def(*at, 5), DebugOp::DebugSource)) {
        error.source_line = m.def(*at, 6).word(3);
        return quote(m.def(*at, 5).word(5), debug_source(m.def(*at, 5)), error);
      }
      if (at->op == Op::NoLine || is_debug(*at, DebugOp::DebugNoLine) ||
          (at != &n && grammar::is_terminator(at->op))) {
        return;
      }
    }
  }

 private:
  std::string_view string(uint32_t id) const {
    return m.def(id).op == Op::String ? binary::read_string(m.def(id).words().subspan(2)) : "";
  }

  std::string source_of(uint32_t file) const {
    std::string text;
    for (const Node& n : m.instructions()) {
      if (!text.empty() && n.op != Op::SourceContinued) break;
      if (!text.empty()) text += binary::read_string(n.words().subspan(1));
      if (n.op == Op::Source && n.word(3) == file) text = binary::read_string(n.words().subspan(4));
    }
    return text;
  }

  std::string debug_source(const Node& source) const {
    std::string text(string(source.word(6)));
    for (const Node& n : m.instructions().subspan(m.index(source))) {
      if (!is_debug(n, DebugOp::DebugSourceContinued)) break;
      text += string(n.word(5));
    }
    return text;
  }

  void quote(uint32_t file, std::string_view text, ValidationError& error) const {
    error.source_file = quotable(string(file));
    for (uint32_t number = 1; !text.empty(); ++number) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      // glslang puts lines of its own before the source, and then restarts the count.
      uint32_t next = 0;
      if (line.starts_with("#line "))
        std::from_chars(line.data() + 6, line.data() + line.size(), next);
      if (next) {
        number = next - 1;
      } else if (number == error.source_line) {
        error.source_text = quotable(line.substr(0, line.find_last_not_of("\r ") + 1));
      }
    }
  }

  const Module& m;
};

std::vector<std::string> brief_warnings(const Module& m, binary::Words words) {
  std::vector<std::string> warnings;
  for (const Finding& finding : m.findings) {
    ValidationError warning = {{finding.message, size_t(finding.node->data - words.data())}};
    warning.vuid = finding.vuid;
    SourceFinder(m).locate(*finding.node, warning);
    warnings.push_back(warning.to_string());
  }
  return warnings;
}

}  // namespace

Validation describe_findings(const Module& m, binary::Words words) {
  // Naming the ids takes several times as long as validating, which a mere warning is not worth.
  if (m.findings.size() == m.reported[size_t(Severity::Warning)])
    return {.warnings = brief_warnings(m, words)};
  binary::ParsedModule parsed;
  if (const Result<void> encoding = parsed.parse(words); !encoding) return {{{encoding.error()}}};
  Validation result{.truncated = m.truncated};
  text::InstructionPrinter printer(parsed);
  size_t room = m.options.max_errors - m.reported[size_t(Severity::Error)];  // for strict errors
  for (const Finding& finding : m.findings) {
    ValidationError error;
    error.message = with_names(finding.message, printer);
    error.vuid = finding.vuid;
    error.code = finding.code;
    error.strict = finding.severity == Severity::Strict;
    if (finding.node) {
      // An instruction gets one error at most.
      if (error.strict && finding.node->broken) continue;
      const binary::Instruction& inst = parsed.instructions()[m.index(*finding.node) - 1];
      error.word_offset = parsed.offset(inst);
      error.instruction = quotable(printer.print(inst));
      SourceFinder(m).locate(*finding.node, error);
    }
    if (finding.severity == Severity::Warning || (error.strict && m.options.lenient)) {
      result.warnings.push_back(error.to_string());
    } else if (error.strict && !room) {
      result.truncated = true;
    } else {
      room -= error.strict;
      result.errors.push_back(std::move(error));
    }
  }
  std::stable_sort(result.errors.begin(), result.errors.end(),
                   [](const Error& a, const Error& b) { return a.word_offset < b.word_offset; });
  return result;
}

}  // namespace validation

std::string ValidationError::to_string() const {
  std::string out = Error::to_string();
  if (!vuid.empty()) append(out, " [", vuid, "]");
  if (strict) out += " [strict]";
  if (!instruction.empty()) append(out, "\n  ", instruction);
  if (source_line) append(out, "\n  at ", source_file, ":", source_line);
  if (!source_text.empty()) append(out, ": ", source_text);
  return out;
}

std::string Validation::to_string() const {
  std::string out;
  for (const ValidationError& error : errors)
    append(out, out.empty() ? "" : "\n", error.to_string());
  return truncated ? out + "\nand more errors" : out;
}

}  // namespace spry
