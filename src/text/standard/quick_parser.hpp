// A short cut for the lines of standard assembly that disassemblers print: one instruction, with
// single spaces and no comment. It makes no tokens and reports nothing. Any other line, and any
// line with a mistake, is left to the full parser, which would make the same words from these.
#pragma once

#include "text/operand_parser.hpp"

namespace spry::text {

/// Appends to `code` the instructions from `at` on, up to the first that it cannot take, and gives
/// that one's start. It notes where the ids are only if asked to.
const char* parse_quickly(ParseJob& job, const char* at, Code& code, bool note_id_positions);

}  // namespace spry::text
