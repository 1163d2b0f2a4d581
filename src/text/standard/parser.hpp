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

}  // namespace spry::text
