// The IR keeps ids and literals apart, and has opcodes of its own. This shows its instructions as
// they are in SPIR-V.
#pragma once

#include "ir/module.hpp"

namespace spry::edit {

/// An id, or else one word.
struct Item {
  ir::Inst* definition = nullptr;
  uint32_t word = 0;
};
using Items = std::vector<Item>;

Op opcode_of(const ir::Inst* inst);
size_t item_count(const ir::Inst* inst);
/// `index` is below the count.
Item item_at(const ir::Module& module, const ir::Inst* inst, size_t index);
Items items_of(const ir::Module& module, const ir::Inst* inst);

/// Why the operands do not fit the opcode; empty if they do.
std::string fault_in_items(Op op, std::span<const Item> items);
/// Gives `inst` an opcode and operands that fit it.
void assign(ir::Module& module, ir::Inst* inst, Op op, std::span<const Item> items);

}  // namespace spry::edit
