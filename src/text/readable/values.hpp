// Reads the operands of the readable IL that stand for ids: names, and types and constants that
// are written in place.
#pragma once

#include <initializer_list>
#include <vector>

#include "text/readable/module.hpp"

namespace spry::text {

/// A function that gives a symbol gives zero once it has reported a mistake.
class ValueParser : protected OperandParser, Definitions {
 protected:
  ValueParser(ParseJob& job, ReadableModule& module)
      : OperandParser(job, Dialect::Readable), module_(module) {
    spelled_.reserve(32);
    spelled_index_.reset(32);
  }
  ~ValueParser() = default;

  bool id_in_place(grammar::OperandKind kind) final;
  uint32_t type();

  /// Makes the constants for the draft's literals that had no type. They wait for the end of the
  /// instruction because a later operand may give it. `first` is the first that is the draft's.
  bool resolve_literals(size_t first);

  /// Makes an OpName for each symbol that is spelled as a name.
  void make_names();

  /// Finds or makes a declaration. `words` is the instruction with any word count and result.
  uint32_t declare(std::span<uint32_t> words);

  struct Literal {
    std::string_view text;
    size_t first_part;  // in `parts_`
    size_t part_count;
    bool is_list;
  };

  struct Pending {
    Literal literal;
    uint32_t position;  // in the draft's code
    grammar::OperandKind kind;
  };

  ReadableModule& module_;
  std::vector<Pending> pending_;
  std::vector<Token> parts_;
  uint32_t return_type_ = 0;

 private:
  uint32_t type_of(uint32_t id) const override { return symbols_[id].type; }
  binary::Words declaration(uint32_t id) const override { return symbols_.declaration(id); }

  uint32_t declare(Op op, std::initializer_list<uint32_t> operands);
  bool name(uint32_t symbol, std::string_view spelling);
  uint32_t parse_type(int depth);
  uint32_t scalar_type();
  uint32_t integer_type(NumberType type);
  uint32_t array_type(int depth);
  uint32_t element_type(int depth, char closer);

  bool starts_literal() const;
  bool read_literal(Literal& literal);
  uint32_t constant(const Literal& literal, uint32_t type);
  uint32_t scalar_constant(const Token& literal, uint32_t type);

  struct SpelledType {
    std::string_view spelling;
    uint32_t symbol;
  };

  std::vector<uint32_t> composite_;
  std::vector<SpelledType> spelled_;
  HashIndex spelled_index_;
};

}  // namespace spry::text
