#include "text/standard/parser.hpp"

#include <algorithm>

namespace spry::text {
namespace {

class StandardParser final : OperandParser {
 public:
  StandardParser(ParseJob& job, StandardSyntax syntax, Code& code)
      : OperandParser(job, Dialect::Standard), job_(job), syntax_(syntax), code_(code) {}

  uint32_t run() {
    for (;;) {
      const char* start = token().begin();
      if (!notes_origins_) start = parse_quickly(job_, start, code_, syntax_.preserve_numeric_ids);
      if (start != token().begin()) lexer_.jump(start);
      if (token().kind == Token::End) break;
      const uint32_t known = symbols_.size();
      if (!statement()) recover(start);
      check_names(known);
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

  void check_names(uint32_t first) {
    for (uint32_t i = first; i < symbols_.size(); ++i) {
      const std::string_view name = symbols_[i].spelling;
      if (name.size() == 1 || count_name_letters(name.data() + 1) != name.size() - 1) {
        fail(name, "an id's name is made of letters, digits and underscores");
      }
    }
  }

  ParseJob& job_;
  const StandardSyntax syntax_;
  Code& code_;
};

}  // namespace

uint32_t parse_standard(ParseJob& job, StandardSyntax syntax, Code& code) {
  return StandardParser(job, syntax, code).run();
}

}  // namespace spry::text
