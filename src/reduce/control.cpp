// Steps on control flow. They walk forwards, so that a construct goes before those inside it. They
// only cut edges: analysis::normalize_cfg and repair_uses then remove and mend what that affects.
#include "opt/control/branches.hpp"
#include "opt/steps.hpp"
#include "reduce/steps.hpp"

namespace spry::reduce {
namespace {

using namespace ir;

/// A loop needs its back edge.
bool is_latch(const Block* block) {
  const auto is_earlier = [&](const Inst* label) {
    return analysis::is_back_edge(block, label->block);
  };
  return block->function->structured && any_of(block->targets(), is_earlier);
}

void take_side(Module& module, Block* block, Block* side) {
  if (block->terminator()->op == Op::Switch && block->merge) {
    // Nested breaks may need the switch; flatten_constructs removes it where they do not.
    module.rewrite(block->terminator(), Op::Switch, {block->terminator()->arg(0), side->label});
    return block->function->invalidate_cfg();
  }
  if (block->merge && !block->is_loop_header()) opt::release_merge(module, block, side);
  opt::branch_to(module, block, side);
}

void take_sides(Module& module, Function& function, Chunk& chunk, bool first) {
  for (Block* block : function.blocks) {
    const Insts targets = block->targets();
    if (targets.size() > 1 && !is_latch(block) && chunk.take())
      take_side(module, block, (first ? targets.front() : targets.back())->block);
  }
}

/// Makes the loop one that flatten_constructs knows to run once.
void cut_back_edge(Module& module, Block* header) {
  Inst* merge = header->merge_block()->label;
  const Block* target = header->continue_target();
  if (opt::has_continues(header)) {
    for (const Block* pred : target->preds) {
      const std::span<Inst*> labels = pred->targets();
      std::replace(labels.begin(), labels.end(), target->label, merge);
    }
  } else if (target->reachable) {
    module.rewrite(header->preds.back()->terminator(), Op::BranchConditional,
                   {module.boolean(true), merge, header->label});
  }
  header->function->invalidate_cfg();
}

}  // namespace

void remove_constructs(opt::Context& context, Function& function, Chunk& chunk) {
  for (Block* header : function.blocks) {
    // An unreachable merge block holds OpUnreachable, which the construct must not lead to.
    if (!header->merge || !header->merge_block()->reachable || !chunk.take()) continue;
    opt::branch_to(context.module, header, header->merge_block());
    header->merge = nullptr;
  }
}

void take_first_sides(opt::Context& context, Function& function, Chunk& chunk) {
  take_sides(context.module, function, chunk, true);
}

void take_last_sides(opt::Context& context, Function& function, Chunk& chunk) {
  take_sides(context.module, function, chunk, false);
}

void remove_cases(opt::Context& context, Function& function, Chunk& chunk) {
  for (const Block* block : function.blocks) {
    Inst* branch = block->terminator();
    if (branch->op != Op::Switch) continue;
    const size_t cases = branch->arg_count - 2u;
    std::vector<Inst*> args = {branch->arg(0), branch->arg(1)};
    std::vector<uint32_t> values;
    for (size_t i = 0; i < cases; ++i) {
      if (chunk.take()) continue;
      const size_t width = branch->literal_count / cases;
      const Literals value = branch->literals().subspan(i * width, width);
      values.insert(values.end(), value.begin(), value.end());
      args.push_back(branch->arg(2 + i));
    }
    context.module.rewrite(branch, Op::Switch, Insts(args), Literals(values));
    function.invalidate_cfg();
  }
}

void loops_to_selections(opt::Context& context, Function& function, Chunk& chunk) {
  for (Block* header : function.blocks) {
    if (function.structured && header->is_loop_header() && chunk.take())
      cut_back_edge(context.module, header);
  }
  if (function.cfg_valid) return;
  context.normalize_cfg(function);
  repair_uses(context.module, function);
  opt::flatten_constructs(context, function);
}

void join_blocks(opt::Context& context, Function& function, Chunk& chunk) {
  // merge_blocks joins the blocks that have one predecessor, so the others are shown with none.
  for (Block* block : function.blocks) {
    if (block->preds.size() != 1) continue;
    const bool is_site = block->preds[0]->terminator()->op == Op::Branch && !block->merge_of;
    if (!is_site || !chunk.take()) block->preds = {};
  }
  opt::merge_blocks(context, function);
  function.invalidate_cfg();
}

}  // namespace spry::reduce
