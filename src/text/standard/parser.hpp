// The parser of standard assembly, and its fast path.
#pragma once

#include <cstdint>

#include "text/operand_parser.hpp"

namespace spry::text {

struct StandardSyntax {
  bool preserve_numeric_ids = false;
  /// The bound that the text states. Raw words may be ids, so with them it is the least bound.
  uint32_t stated_bound = 0;
};

/// Reads standard assembly from the lexer's place on, and appends it to `code` with its final ids.
/// Gives the bound.
uint32_t parse_standard(ParseJob& job, StandardSyntax syntax, Code& code);

/// Appends to `code` the instructions from `at` on, up to the first that it cannot take, and gives
/// that one's start. It notes where the ids are only if asked to.
const char* parse_quickly(ParseJob& job, const char* at, Code& code, bool note_id_positions);

}  // namespace spry::text
