#include "ir/walk.hpp"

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

bool remove_annotations(Inst* target, const InstTest& goes) {
  bool removed = false;
  target->clear(kDecorated);
  for (Inst** link = &target->annotations; *link;) {
    Inst* note = *link;
    if (goes(note)) {
      *link = note->next;
      removed = true;
    } else {
      if (!is_name(note)) target->set(kDecorated);
      link = &note->next;
    }
  }
  return removed;
}

}  // namespace spry::ir
