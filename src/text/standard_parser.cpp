#include "text/standard_parser.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace spry::text {
namespace {

using grammar::OperandKind;

bool is_name_letter(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

class StandardParser final : OperandParser {
 public:
  StandardParser(ParseJob& job, StandardSyntax syntax, Code& code)
      : OperandParser(job, Dialect::Standard), syntax_(syntax), code_(code) {}

  uint32_t run() {
    while (token().kind != Token::End) {
      const char* start = token().begin();
      if (!statement()) recover(start);
    }
    // Symbols are numbered as they are met, which is how spirv-as numbers ids.
    if (!syntax_.preserve_numeric_ids) return symbols_.size();
    const uint32_t bound = symbols_.assign_numbers(dialect_, diagnostics_);
    symbols_.renumber(code_);
    return has_raw_words_ ? std::max(bound, syntax_.stated_bound) : bound;
  }

 private:
  bool statement() {
    if (starts_raw_instruction()) return raw_instruction(code_);
    if (token().kind != Token::Result && token().kind != Token::Opcode) return unexpected();
    const Token result = token().kind == Token::Result ? take() : Token{};
    const Token place = token();
    const grammar::InstructionInfo* info = opcode(result);
    if (!info) return false;
    begin(code_, Op(info->number), info->name);
    return head(*info, result) &&
           operands(info->operands.subspan(info->has_type + info->has_result)) &&
           finish(place, info);
  }

  bool id_operand(OperandKind kind) override {
    if (token().kind != Token::Id) {
      return expected(concat(kind == OperandKind::IdResultType ? "a result type" : "an id", " for ",
                             draft_.name));
    }
    const uint32_t id = symbol(token());
    code_.add_id(id);
    lexer_.advance();
    return id != 0;
  }

  uint32_t symbol(const Token& id) override {
    const uint32_t known = symbols_.size();
    const uint32_t index = symbols_.intern(id.text);
    if (index < known ||
        (id.text.size() > 1 && std::all_of(id.begin() + 1, id.end(), is_name_letter))) {
      return index;
    }
    return fail(id.text, "an id's name is made of letters, digits and underscores");
  }

  const StandardSyntax syntax_;
  Code& code_;
};

}  // namespace

uint32_t parse_standard(ParseJob& job, StandardSyntax syntax, Code& code) {
  return StandardParser(job, syntax, code).run();
}

}  // namespace spry::text
