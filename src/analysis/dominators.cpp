#include "analysis/dominators.hpp"

#include "analysis/cfg.hpp"
#include "support/graph.hpp"

namespace spry::analysis {

using namespace ir;

void find_general_dominators(const Function& function) {
  Graph graph;
  graph.clear();
  for (const Block* block : function.blocks) {
    for (const Inst* label : block->targets()) graph.add_edge(label->block->index);
    graph.end_vertex();
  }
  graph.analyze();
  for (uint32_t i = 1; i < function.blocks.size(); ++i)
    function.blocks[i]->idom = function.blocks[graph.immediate_dominator(i)];
}

void number_dominator_tree(const Function& function) {
  // dom_end holds 1 at first, then the subtree's size, then the next free number in it.
  const std::span<Block*> others(function.blocks.data() + 1, function.blocks.size() - 1);
  for (Block* block : reversed(others)) block->idom->dom_end += block->dom_end;
  function.entry()->dom_end = 1;
  for (Block* block : others) {
    block->dom_begin = block->idom->dom_end;
    block->idom->dom_end += block->dom_end;
    block->dom_end = block->dom_begin + 1;
  }
}

std::span<Block*> dominator_order(const Function& function, Arena& scratch) {
  const std::span<Block*> order = scratch.array<Block*>(function.blocks.size());
  for (Block* block : function.blocks) order[block->dom_begin] = block;
  return order;
}

}  // namespace spry::analysis
