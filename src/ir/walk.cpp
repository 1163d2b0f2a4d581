#include "ir/walk.hpp"

#include <algorithm>

namespace spry::ir {

void for_each_inst(const Module& module, const std::function<void(Inst*)>& visit) {
  for (const InstList* list :
       {&module.preamble, &module.sources, &module.globals, &module.trailer}) {
    for (Inst* inst : *list) visit(inst);
  }
  for (const Function* function : module.functions) {
    visit(function->inst);
    for (Inst* parameter : function->parameters) visit(parameter);
    for (const Block* block : function->blocks) {
      visit(block->label);
      for (Inst* inst : block->insts) visit(inst);
    }
  }
}

bool remove_from(InstList& list, const InstTest& goes) {
  bool removed = false;
  for (Inst* inst : list) {
    if (!goes(inst)) continue;
    list.remove(inst);
    removed = true;
  }
  return removed;
}

bool remove_annotations(Inst* target, const InstTest& goes) {
  bool removed = false;
  target->clear(kDecorated);
  for (Inst** link = &target->annotations; *link;) {
    Inst* note = *link;
    if (goes(note)) {
      *link = note->next;
      removed = true;
    } else {
      if (note->op != Op::Name && note->op != Op::MemberName) target->set(kDecorated);
      link = &note->next;
    }
  }
  return removed;
}

bool remove_args(Inst* inst, const InstTest& goes) {
  const std::span<Inst*> args = inst->args();
  inst->arg_count = uint16_t(std::remove_if(args.begin(), args.end(), goes) - args.begin());
  return inst->arg_count != args.size();
}

}  // namespace spry::ir
