// Walks over a whole module, which visit or remove instructions.
#pragma once

#include <functional>

#include "ir/module.hpp"

namespace spry::ir {

/// Visits the instructions in blocks, definitions before their uses. The one at hand may be erased.
template <class Visit>
void for_each_in_blocks(const Module& module, Visit visit) {
  for (const Function* function : module.functions) {
    for (Inst* inst : function->insts()) visit(inst);
  }
}

/// Visits every instruction that may have a type, a name or a decoration.
void for_each_inst(const Module& module, const std::function<void(Inst*)>& visit);

// These tell whether they removed anything.

bool remove_from(InstList& list, const auto& goes) {
  bool removed = false;
  for (Inst* inst : list) {
    if (!goes(inst)) continue;
    list.remove(inst);
    removed = true;
  }
  return removed;
}

bool remove_args(Inst* inst, const auto& goes) {
  const std::span<Inst*> args = inst->args();
  inst->arg_count = uint16_t(std::remove_if(args.begin(), args.end(), goes) - args.begin());
  return inst->arg_count != args.size();
}

using InstTest = std::function<bool(const Inst*)>;
bool remove_annotations(Inst* target, const InstTest& goes);

}  // namespace spry::ir
