// Prints the operands that are not ids. Both text forms spell them alike.
#pragma once

#include <string_view>

#include "binary/parsed_module.hpp"
#include "text/numbers.hpp"
#include "text/writer.hpp"

namespace spry::text {

/// A terminal's escape codes, or nothing.
struct Palette {
  std::string_view result, id, number, string, remark, plain;
};

inline constexpr Palette kColors = {"\x1b[34m", "\x1b[33m",   "\x1b[31m",
                                    "\x1b[32m", "\x1b[1;30m", "\x1b[0m"};

/// Without the escape codes.
size_t visible_length(std::string_view line);

struct LiteralPrinter {
  const binary::ParsedModule& module;
  Writer& out;
  Dialect dialect;
  bool color;

  void paint(std::string_view Palette::*part) const {
    if (color) out.put(kColors.*part);
  }

  /// Prints nothing and fails if no spelling would give the operand's words back: a number that
  /// does not match its type, or a string with something after its end.
  bool operand(const binary::Instruction& inst, binary::Operand operand) const;

  void number(uint64_t bits, NumberType type) const;
  void string(std::string_view text) const;
  void extended_instruction(grammar::ExtSet set, uint32_t number) const;
  void enumerant(grammar::OperandKind kind, uint32_t value) const;
};

/// Whether the string's last word has only zeros after the terminator.
inline bool is_padded_with_zeros(binary::Words string) {
  const size_t used = binary::read_string(string.last(1)).size();
  return string.back() >> 8 * used == 0;
}

}  // namespace spry::text
