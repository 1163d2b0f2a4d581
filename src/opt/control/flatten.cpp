// Removes constructs that no longer choose anything. A loop that never takes its back edge becomes
// a switch with only a default. Such a switch goes, unless a nested break needs it; if the breaks
// all come from one `if`, that `if` takes over its merge block, and the rest becomes its `else`.
#include "opt/control/branches.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

bool runs_once(const Block* header) {
  const Block* target = header->continue_target();
  const auto is_in_switch = [&](const Block* pred) { return leaves_switch(pred, header); };
  if (any_of(header->merge_block()->preds, is_in_switch)) return false;
  if (!target->reachable) return true;
  const Inst* latch = header->preds.back()->terminator();
  const std::optional<uint64_t> again =
      latch->op == Op::BranchConditional ? scalar_bits(latch->arg(0)) : std::nullopt;
  if (!again || latch->arg(*again ? 1 : 2) != header->merge_block()->label) return false;
  return !has_continues(header);
}

void loop_to_switch(Module& module, Block* header) {
  Block* merge = header->merge_block();
  if (header->continue_target()->reachable) branch_to(module, header->preds.back(), merge);
  Inst* branch = header->terminator();
  begin_once(module, header,
             branch->op == Op::Branch ? branch->arg(0)->block : split_before(module, branch),
             merge);
}

/// The one selection directly in the switch that all nested breaks come from, if it can take over
/// the merge block.
Block* selection_to_extend(const Block* header) {
  Block* selection = nullptr;
  bool breaks_earlier = false;
  for (Block* pred : header->merge_block()->preds) {
    if (is_top_level(pred, header)) {
      breaks_earlier |= !selection;
      continue;
    }
    Block* inner = pred->merge ? pred : pred->construct;
    if (breaks_earlier || !inner || inner->construct != header || (selection && selection != inner))
      return nullptr;
    selection = inner;
  }
  if (!selection || !selection->merge || selection->is_loop_header() ||
      selection->terminator()->op != Op::BranchConditional)
    return nullptr;
  const std::span<Block*> joining = selection->merge_block()->preds;
  if (joining.size() > 1) return nullptr;
  return joining.empty() || joining[0] == selection || joining[0]->terminator()->op == Op::Branch
             ? selection
             : nullptr;
}

bool remove_switch(Context& context, Block* header) {
  Module& module = context.module;
  Block* body = header->targets()[0]->block;
  const Block* merge = header->merge ? header->merge_block() : nullptr;
  const bool has_nested_break =
      merge && header->function->structured &&
      !all_of(merge->preds, [&](const Block* pred) { return is_top_level(pred, header); });
  Block* selection = has_nested_break ? selection_to_extend(header) : nullptr;
  if ((has_nested_break && !selection) || !context.fuel.spend()) return false;
  if (selection) {
    selection->merge->set_arg(0, merge->label);
    header->merge = nullptr;
  } else if (merge) {
    release_merge(module, header, body);
  }
  branch_to(module, header, body);
  return true;
}

}  // namespace

bool flatten_constructs(Context& context, Function& function) {
  bool changed = false;
  const bool flattens_loops =
      function.structured && function.has_loops && !context.on(Pass::RemoveDeadBranches);
  for (size_t i = 0, count = flattens_loops ? function.blocks.size() : 0; i < count; ++i) {
    Block* header = function.blocks[i];
    if (!header->is_loop_header() || !runs_once(header) || !context.fuel.spend()) continue;
    loop_to_switch(context.module, header);
    changed = true;
  }
  context.normalize_cfg(function);
  for (Block* header : function.blocks) {
    if (header->terminator()->op == Op::Switch && header->terminator()->arg_count == 2)
      changed |= remove_switch(context, header);
  }
  return changed;
}

}  // namespace spry::opt
