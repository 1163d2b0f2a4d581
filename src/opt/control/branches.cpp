#include "opt/control/branches.hpp"

#include <utility>

namespace spry::opt {
namespace {

using namespace ir;

/// What follows `block` in its own construct, which ends at `merge`; null if nothing does.
Block* next_in_path(const Block* block, const Block* merge) {
  if (block->merge) return block->merge_block();
  for (const Inst* label : block->targets()) {
    if (label->block->index > block->index && label->block->index < merge->index)
      return label->block;
  }
  return nullptr;
}

}  // namespace

Inst* end_with(Module& module, Block* block, Op op, Span<Inst*> args) {
  Inst* terminator = module.make(op, nullptr, args);
  if (block->insts.last) terminator->location = block->insts.last->location;
  return block->insert(nullptr, terminator);
}

void branch_to(Module& module, Block* block, Block* target) {
  module.rewrite(block->terminator(), Op::Branch, {target->label});
  block->function->invalidate_cfg();
}

void begin_once(Module& module, Block* header, Block* body, Block* merge) {
  header->merge = module.make(Op::SelectionMerge, nullptr, {merge->label}, {0});
  module.rewrite(header->terminator(), Op::Switch, {module.uint_constant(0), body->label});
  header->function->invalidate_cfg();
}

Block* split_before(Module& module, Inst* first) {
  Block* block = first->block;
  Block* rest = module.add_block(*block->function);
  rest->reachable = true;
  rest->in_continue = block->in_continue;
  rest->loop = block->own_loop();
  rest->depth = block->depth + block->is_loop_header();
  if (!block->is_loop_header()) rest->merge = std::exchange(block->merge, nullptr);
  for (Inst* inst : InstList{first, block->insts.last}) {
    erase(inst);
    rest->insert(nullptr, inst);
  }
  end_with(module, block, Op::Branch, {rest->label})->location = first->location;

  for (const Inst* label : rest->targets()) {
    for (const Inst* phi : label->block->phis()) {
      for (size_t i = 1; i < phi->arg_count; i += 2) {
        if (phi->arg(i) == block->label) phi->set_arg(i, rest->label);
      }
    }
  }
  return rest;
}

void move_out_of_loop_header(Module& module, Block* header) {
  const bool is_own_target = header->continue_target() == header;
  Block* body = split_before(module, header->first_non_phi());
  body->in_continue |= is_own_target;
  if (is_own_target && contains(body->targets(), header->label)) {
    header->merge->set_arg(1, split_before(module, body->terminator())->label);
  }
}

void absorb(Block* first, Block* second) {
  erase(first->terminator());
  for (Inst* inst : std::exchange(second->insts, {})) first->insert(nullptr, inst);
  if (second->merge) first->merge = std::exchange(second->merge, nullptr);
  second->label->replacement = first->label;
  first->function->invalidate_cfg();
}

void release_merge(Module& module, Block* header, Block* entry) {
  const Block* merge = header->merge_block();
  header->merge = nullptr;
  header->function->invalidate_cfg();
  if (entry == merge || !header->function->structured) return;
  // Apart from the constructs in it, an arm is one path. It may run into the other arm.
  for (Block* block = entry; block && block->index > header->index && block->index < merge->index;
       block = next_in_path(block, merge)) {
    const Inst* branch = block->terminator();
    if (block->merge || branch->op != Op::BranchConditional) continue;
    if (branch->arg(1) != merge->label && branch->arg(2) != merge->label) continue;
    block->merge = module.make(Op::SelectionMerge, nullptr, {merge->label}, {0});
    return;
  }
}

bool leaves_switch(const Block* from, const Block* loop) {
  for (; from && from != loop; from = from->construct) {
    if (from->terminator()->op == Op::Switch) return true;
  }
  return false;
}

bool has_continues(const Block* header) {
  const Block* target = header->continue_target();
  if (target == header || target->preds.empty()) return false;
  if (target->preds.size() > 1 || !is_top_level(target->preds[0], header)) return true;
  return any_of(target->preds[0]->targets(), [&](const Inst* label) {
    return label != target->label && label->block != header->merge_block();
  });
}

std::optional<size_t> true_edge(const Block* merge) {
  const Block* header = merge->merge_of;
  if (!header || header->is_loop_header() || merge->preds.size() != 2 ||
      header->terminator()->op != Op::BranchConditional)
    return std::nullopt;
  const auto comes_from = [&](size_t edge, size_t arm) {
    const Block* start = header->terminator()->arg(arm)->block;
    const Block* pred = merge->preds[edge];
    return start == merge ? pred == header
                          : start->preds.size() == 1 && pred->reachable && start->dominates(pred);
  };
  for (size_t edge = 0; edge < 2 && header->targets()[0] != header->targets()[1]; ++edge) {
    if (comes_from(edge, 1) && comes_from(1 - edge, 2)) return edge;
  }
  return std::nullopt;
}

bool is_empty(const Block* block) {
  const Inst* inst = block->insts.first;
  while (inst->is(kDebug)) inst = inst->next;
  return inst == block->terminator();
}

uint32_t size_of(const Block* block) {
  uint32_t size = 1 + (block->merge != nullptr);
  for (const Inst* inst : block->insts) size += inst->is(kDebug) ? 0 : weight_of(inst);
  return size;
}

}  // namespace spry::opt
