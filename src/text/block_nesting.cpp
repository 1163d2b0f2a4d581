// A depth-first walk meets a header before the blocks of its construct, so the first block that
// names another one decides where that one belongs. The walk takes merge blocks first, which puts
// them last in reverse post-order.
#include "text/block_nesting.hpp"

#include <algorithm>

namespace spry::text {

using binary::Instruction;

BlockNesting::BlockNesting(const binary::ParsedModule& module, Instructions rest)
    : module_(module) {
  size_t end = 0;
  const auto in_function = [&] {
    return end < rest.size() && rest[end].op != Op::FunctionEnd && rest[end].op != Op::Function;
  };
  while (in_function()) {
    const size_t start = end++;
    while (in_function() && rest[end].op != Op::Label) ++end;
    blocks_.push_back({rest.subspan(start, end - start)});
  }
  instructions_ = rest.first(end);

  for (Block& block : blocks_) {
    if (block.instructions.size() < 3) continue;
    const Instruction& merge = block.instructions.last(2)[0];
    if (merge.op == Op::LoopMerge) block.continue_target = find(merge.word(2));
    if (merge.op == Op::LoopMerge || merge.op == Op::SelectionMerge) {
      block.merge = find(merge.word(1));
    }
  }
  walk();
}

std::vector<binary::Operand> BlockNesting::targets(const Block& block) const {
  const Instruction& last = block.instructions.back();
  std::vector<binary::Operand> targets;
  if (last.op != Op::Branch && last.op != Op::BranchConditional && last.op != Op::Switch) return {};
  for (const binary::Operand operand : module_.operands(last).subspan(last.op != Op::Branch)) {
    if (grammar::is_id(operand.kind)) targets.push_back(operand);
  }
  return targets;
}

uint32_t BlockNesting::find(uint32_t label) const {
  const Instruction* def = module_.def(label);
  if (!def) return kNone;
  const auto at = std::partition_point(blocks_.begin(), blocks_.end(), [&](const Block& block) {
    return block.instructions.data() < def;
  });
  return at != blocks_.end() && at->instructions.data() == def ? uint32_t(at - blocks_.begin())
                                                               : kNone;
}

void BlockNesting::walk() {
  struct Step {
    uint32_t block;
    bool leaving;
  };
  std::vector<Step> stack = {{0, false}};
  blocks_[0].level = 0;
  while (!stack.empty()) {
    const Step step = stack.back();
    stack.pop_back();
    if (step.leaving) {
      order_.push_back(step.block);
    } else if (!blocks_[step.block].reached) {
      stack.push_back({step.block, true});
      for (const uint32_t next : enter(step.block)) stack.push_back({next, false});
    }
  }
  std::reverse(order_.begin(), order_.end());
  for (uint32_t index = 0; index < blocks_.size(); ++index) {
    if (blocks_[index].reached) continue;
    blocks_[index].level = 0;
    order_.push_back(index);
  }
}

/// Places the blocks that this one names, and gives them in the order that they should be listed.
std::vector<uint32_t> BlockNesting::enter(uint32_t index) {
  Block& block = blocks_[index];
  block.reached = true;
  const auto place = [&](uint32_t other, uint32_t parent, uint32_t deeper) {
    if (other == kNone || blocks_[other].level != kNone) return false;
    blocks_[other].parent = parent;
    blocks_[other].level = block.level + deeper;
    return true;
  };
  const uint32_t outside = block.starts_continue_construct ? index : block.parent;
  const uint32_t inside = block.merge != kNone ? index : outside;
  place(block.merge, outside, 0);
  if (place(block.continue_target, index, 1)) {
    blocks_[block.continue_target].starts_continue_construct = true;
  }

  const Instruction& last = block.instructions.back();
  std::vector<uint32_t> next;
  for (const binary::Operand target : targets(block)) {
    next.push_back(find(last.word(target.offset)));
    place(next.back(), inside, last.op == Op::Branch && block.merge == kNone ? 0 : 2);
  }
  next.push_back(block.continue_target);
  next.push_back(block.merge);
  std::erase(next, kNone);
  return next;
}

}  // namespace spry::text
