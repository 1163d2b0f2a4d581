// Which instructions go where, and which are interned. The builder and the editable IR share this.
#pragma once

#include "grammar/sections.hpp"
#include "spry/operands.hpp"

namespace spry::builder {

using grammar::kSectionCount;
using grammar::Section;

/// `operands` are those after the result, and fit the grammar. `set` is that of an OpExtInst.
Section section_of(const grammar::InstructionInfo& info, Operands operands, grammar::ExtSet set);

/// Whether a second instruction with the same operands would say nothing new.
bool is_interned(const grammar::InstructionInfo& info);

/// The member of the OpDecorate family that carries this decoration.
Op decorating_op(Decoration kind, bool on_member);

/// Why the opcode cannot come with a result type, or without one; null if it can.
const char* fault_in_result_type(const grammar::InstructionInfo& info, bool given, bool is_type);

}  // namespace spry::builder
