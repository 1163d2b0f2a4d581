// What the parsers of the two text forms share: opcodes, and operands by the grammar.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "grammar/grammar.hpp"
#include "text/diagnostics.hpp"
#include "text/lexer.hpp"
#include "text/name_cache.hpp"
#include "text/symbols.hpp"

namespace spry::text {

/// The state of one run of the assembler.
struct ParseJob {
  std::string_view source;  // padded
  Lexer lexer;
  Symbols symbols;
  Diagnostics diagnostics;
  NameCache names;
  bool notes_origins = false;
};

/// A `suggestion` from a table of the grammar, whose names lose their first `prefix` letters.
std::string spelling_hint(std::string_view word, std::span<const grammar::NameIndex> names,
                          size_t prefix = 0);

/// A function that gives a bool gives false once it has reported a mistake. The rest of that
/// statement is then skipped.
class OperandParser {
 protected:
  using Specs = std::span<const grammar::OperandSpec>;

  /// The instruction that is being written.
  struct Draft {
    Code* code = nullptr;
    uint32_t start = 0;
    std::string_view name;  // for messages
    uint32_t result = 0;
    bool immediates = false;  // an immediate took the rest of it away from the grammar

    binary::Words words() const { return binary::Words(code->words).subspan(start); }
  };

  OperandParser(ParseJob& job, Dialect dialect)
      : lexer_(job.lexer),
        symbols_(job.symbols),
        diagnostics_(job.diagnostics),
        names_(job.names),
        dialect_(dialect),
        notes_origins_(job.notes_origins) {}
  ~OperandParser() = default;

  /// Reads and writes an operand that stands for an id but is not written as one.
  virtual bool id_in_place(grammar::OperandKind kind) { return missing(kind); }

  uint32_t symbol(const Token& id) { return symbols_.intern(id.text); }
  bool id_operand(grammar::OperandKind kind) {
    if (token().kind != Token::Id) return id_in_place(kind);
    draft_.code->add_id(symbol(token()));
    lexer_.advance();
    return true;
  }

  const Token& token() const { return lexer_.token(); }
  Token take() {
    const Token taken = token();
    lexer_.advance();
    return taken;
  }
  bool accept(char mark) {
    if (!token().is(mark)) return false;
    lexer_.advance();
    return true;
  }
  bool expect(char mark);

  bool fail(std::string_view place, std::string message);
  /// "expected WHAT, found TOKEN".
  bool expected(std::string_view what);
  /// For a token that cannot start a statement.
  bool unexpected();
  /// Moves on to a statement after the one that starts at `failed`.
  void recover(const char* failed);

  /// Takes the opcode. `result` is the token before it, or of the kind End if there is none.
  const grammar::InstructionInfo* opcode(const Token& result);
  /// Writes the result type and the result, where the instruction has them.
  bool head(const grammar::InstructionInfo& info, const Token& result);
  bool define(uint32_t symbol, const Token& result);

  /// For the instruction that is about to be added to `code`.
  void note_origin(Code& code, const char* at) const {
    if (notes_origins_) code.origins.push_back({code.size(), at});
  }
  void begin(Code& code, Op op, std::string_view name) {
    note_origin(code, lexer_.previous_end());
    draft_ = {&code, code.size(), name};
    code.words.push_back(uint32_t(op));
  }
  void emit(uint32_t word) const { draft_.code->words.push_back(word); }
  bool operands(Specs specs);
  bool operand(grammar::OperandKind kind);
  bool immediate();
  /// Reads the remaining operands by their look alone.
  bool raw_operands();
  /// Sets the word count, and notes what later instructions need to know about this one.
  bool finish(const Token& place, const grammar::InstructionInfo* info = nullptr);

  /// An instruction that is given as OpUnknown, or starts with an immediate.
  bool starts_raw_instruction() const {
    return token().kind == Token::Immediate || token().text == "OpUnknown";
  }
  bool raw_instruction(Code& code);

  /// Takes a number of the given type.
  bool number(NumberType type, uint64_t& bits);
  bool parse(const Token& literal, NumberType type, uint64_t& bits);
  const grammar::Enumerant* enumerant(grammar::OperandKind kind);
  bool mask(grammar::OperandKind kind, uint32_t& bits);
  bool string();

  Lexer& lexer_;
  Symbols& symbols_;
  Diagnostics& diagnostics_;
  NameCache& names_;
  const Dialect dialect_;
  const bool notes_origins_;
  Draft draft_;
  /// A mistake may be only that something is defined further on.
  bool lacked_definition_ = false;
  bool has_raw_words_ = false;

 private:
  bool literal(grammar::OperandKind kind);
  bool emit_number(NumberType type);
  bool typed_number(uint32_t type);
  bool extended_instruction();
  bool spec_constant_operation();
  bool missing(grammar::OperandKind kind);
  bool unknown_name(std::string_view what, std::span<const grammar::NameIndex> names,
                    size_t prefix = 0);
  bool starts_line() const;
};

}  // namespace spry::text
