#include "validate/rules/control_flow.hpp"

#include <utility>

namespace spry::validation {
namespace {

uint32_t count_distinct(std::span<const uint32_t> sorted) {
  uint32_t count = 0;
  for (size_t i = 0; i < sorted.size(); ++i) count += i == 0 || sorted[i] != sorted[i - 1];
  return count;
}

}  // namespace

void ControlFlowChecker::build_graph(const BlockNumbers& blocks) {
  flow_.clear();
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    const Node& branch = *blocks[block].terminator;
    if (is_any(branch.op, Op::Branch, Op::BranchConditional)) {
      if (branch.op == Op::BranchConditional) flow_.add_edge(blocks.named(branch, 2));
      flow_.add_edge(blocks.named(branch, branch.op == Op::Branch ? 1 : 3));
    } else if (branch.op == Op::Switch) {
      for (const binary::Operand operand : m.operands(branch).subspan(1)) {
        if (grammar::is_id(operand.kind)) flow_.add_edge(blocks.named(branch, operand.offset));
      }
    }
    flow_.end_vertex();
  }
  flow_.analyze();
}

void ControlFlowChecker::check_phis(const BlockNumbers& blocks, uint32_t block) {
  const std::span<const uint32_t> sources = flow_.predecessors(block);
  const uint32_t expected = count_distinct(sources);
  for (const Node* phi = blocks[block].label + 1;
       is_any(phi->op, Op::Phi, Op::Line, Op::NoLine, Op::ExtInst); ++phi) {
    if (phi->op != Op::Phi) continue;
    if ((phi->size - 3u) / 2 != expected) {
      m.fail(*phi, "OpPhi needs one value for each of the block's ", expected, " predecessors");
      continue;
    }
    for (size_t word = 3; word < phi->size; word += 2) {
      const Node& value = m.def(*phi, word);
      const uint32_t parent = blocks.named(*phi, word + 1);
      const Node& label = *blocks[parent].label;
      if (!std::binary_search(sources.begin(), sources.end(), parent)) {
        m.fail(*phi, label, " is not a predecessor of ", *blocks[block].label);
      } else if (std::exchange(marks_[parent], phi) == phi) {
        m.fail(*phi, "the predecessor ", label, " appears twice");
      } else if (value.block && flow_.reachable(parent) &&
                 !flow_.dominates(blocks.of(value), parent)) {
        m.fail(*phi, "the definition of ", value, " does not dominate the predecessor ", label);
      }
    }
  }
}

void ControlFlowChecker::check_graph(const BlockNumbers& blocks) {
  build_graph(blocks);
  if (!flow_.predecessors(0).empty()) {
    m.fail(*blocks[flow_.predecessors(0)[0]].terminator,
           "no branch may go to a function's first block");
    return;
  }
  marks_.assign(blocks.size(), nullptr);
  for (uint32_t block = 1; block < blocks.size(); ++block) {
    const uint32_t dominator = flow_.immediate_dominator(block);
    if (dominator != Graph::kNone && dominator > block) {
      m.fail(*blocks[block].label, "the block must come after its dominator ",
             *blocks[dominator].label);
    }
    if (is_any(blocks[block].label[1].op, Op::Phi, Op::Line, Op::NoLine, Op::ExtInst))
      check_phis(blocks, block);
  }
  for (const auto [use, definition] : m.crossings) {
    if (!use->block || !flow_.reachable(blocks.of(*use))) continue;
    if (flow_.dominates(blocks.of(*definition), blocks.of(*use))) continue;
    m.fail(*use, "the definition of ", *definition, " in block ",
           *m.blocks[definition->block].label, " does not dominate this use in block ",
           *m.blocks[use->block].label);
  }
  if (m.is_shader()) structure_.check(blocks, flow_);
}

void ControlFlowChecker::check_reconvergence(const FunctionInfo& function) {
  const BlockNumbers blocks(m, function);
  if (blocks.size() == 0) return;
  build_graph(blocks);
  // Marks the blocks where paths may meet.
  marks_.assign(blocks.size(), nullptr);
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    const auto [label, branch, merge] = blocks[block];
    if (branch->op == Op::BranchConditional && branch->word(2) == branch->word(3)) {
      m.fail(*branch, "with MaximallyReconvergesKHR, the two labels must differ");
    }
    if (branch->op == Op::Switch) {
      for (const uint32_t target : flow_.successors(block)) marks_[target] = branch;
    }
    if (!merge) continue;
    marks_[blocks.named(*merge, 1)] = merge;
    if (merge->op == Op::LoopMerge) marks_[block] = marks_[blocks.named(*merge, 2)] = merge;
  }
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    if (marks_[block] || count_distinct(flow_.predecessors(block)) < 2) continue;
    m.fail(*blocks[block].label, "with MaximallyReconvergesKHR, only loop headers, merge blocks,",
           " continue targets and switch targets may have several predecessors");
  }
}

}  // namespace spry::validation
