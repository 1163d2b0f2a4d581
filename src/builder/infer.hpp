// What follows from a module's instructions: capabilities, extensions and interfaces.
#pragma once

#include "builder/core.hpp"

namespace spry::builder {

/// Notes what an instruction needs, apart from its enumerants.
void note_needs(Core& core, const grammar::InstructionInfo& info, Id type, Operands operands);

/// Whether `note_needs` must see every instruction with this opcode, and not just the first.
inline bool needs_depend_on_type(const grammar::InstructionInfo& info) {
  return info.op_class == grammar::OpClass::Atomic;
}

/// Declares capabilities and extensions until all that was noted is met.
void declare_needs(Core& core);

/// Appends the entry points, each with the global variables that it uses added to its interface.
void write_entry_points(Core& core, std::vector<uint32_t>& out);

}  // namespace spry::builder
