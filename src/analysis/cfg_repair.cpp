#include "analysis/cfg_repair.hpp"

#include <algorithm>

#include "analysis/cfg.hpp"

namespace spry::analysis {

using namespace ir;

void empty_block(Module& module, Block* block, const Block* target) {
  block->insts = {};
  block->merge = nullptr;
  block->insert(nullptr, target ? module.make(Op::Branch, nullptr, {target->label})
                                : module.make(Op::Unreachable, nullptr));
}

void add_latch(Module& module, Block* header) {
  const Block* last = header->preds.back();
  Block* latch = module.add_block(*header->function);
  latch->insert(nullptr, module.make(Op::Branch, nullptr, {header->label}));
  header->merge->set_arg(1, latch->label);
  const auto redirect = [&](std::span<Inst*> args, Inst* old) {
    std::replace(args.begin(), args.end(), old, latch->label);
  };
  redirect(last->terminator()->args(), header->label);
  for (Inst* phi : header->phis()) redirect(phi->args(), last->label);
}

void repair_phis(Module& module, Block* block, Arena& scratch) {
  const std::span<Block*> preds = block->preds;
  for (Inst* phi : block->phis()) {
    bool matches = phi->arg_count == 2 * preds.size();
    for (size_t i = 0; matches && i < preds.size(); ++i) {
      matches = phi->arg(2 * i + 1) == preds[i]->label &&
                (preds[i]->reachable || phi->arg(2 * i)->op == Op::Undef);
    }
    if (matches) continue;

    const Arena::Scope scope(scratch);
    const std::span<Inst*> args = scratch.array<Inst*>(2 * preds.size());
    for (size_t i = 0; i + 1 < phi->arg_count; i += 2) {
      const Inst* label = phi->arg(i + 1);
      if (label->op != Op::Label || !label->block->reachable) continue;
      const size_t place = pred_index(block, label->block);
      if (place < preds.size() && preds[place] == label->block) args[2 * place] = phi->arg(i);
    }
    for (size_t i = 0; i < preds.size(); ++i) {
      if (!args[2 * i]) args[2 * i] = module.unread(phi->type);
      args[2 * i + 1] = preds[i]->label;
    }
    // If it is cut short it is still too long, and the writer says so.
    module.set_args(phi, Insts(args.first(std::min<size_t>(args.size(), UINT16_MAX - 1))));
  }
}

}  // namespace spry::analysis
