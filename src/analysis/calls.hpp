// Which functions use which.
#pragma once

#include "ir/module.hpp"

namespace spry::analysis {

struct CallGraph {
  struct Node {
    std::span<ir::Function*> callees;  // once for each use
    uint32_t callers = 0;              // uses by live functions
    uint32_t size = 0;                 // instructions, without debug information
    bool is_root = false;              // an entry point, exported, or named other than by a call
    bool is_live = false;
    bool is_recursive = false;  // every cycle of calls has at least one such function
  };

  CallGraph(ir::Module& module, Arena& scratch);

  Node& operator[](const ir::Function* function) const { return nodes[function->index]; }

  std::span<Node> nodes;
  /// The live functions, callees before their callers.
  Vec<ir::Function*> bottom_up;
};

bool is_exported(const ir::Inst* inst);

/// Marks the functions and the global variables that `root` reaches.
void mark_reached(ir::Inst* root, uint32_t reached, Arena& scratch);

}  // namespace spry::analysis
