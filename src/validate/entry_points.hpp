// Entry points: their call graphs and their interfaces.
#pragma once

#include "validate/control_flow.hpp"
#include "validate/module.hpp"

namespace spry::validation {

/// Finds the locations and components that an entry point's inputs and outputs take.
class LocationChecker {
 public:
  explicit LocationChecker(Module& module) : m(module) {}
  void check(const EntryPoint& entry, std::span<const Node* const> interface);

 private:
  /// A run of locations, so that an array costs the same whatever its length.
  struct Run {
    uint32_t space;  // inputs, outputs, patches, blend indices and streams are numbered apart
    uint64_t begin, end;
    uint32_t components;  // as bits
    const Node* variable;
  };

  bool add_variable(const EntryPoint& entry, const Node& variable);
  void add(const Node& variable, const Type& type, const Decorations& place);

  Module& m;
  std::vector<Run> runs_;
};

class EntryPointChecker {
 public:
  EntryPointChecker(Module& module, ControlFlowChecker& control_flow)
      : m(module), control_flow_(control_flow), locations_(module) {}
  void check();

 private:
  /// The number of the last entry point that listed, and that reached, a variable or function.
  struct Marks {
    uint32_t listed = 0;
    uint32_t reached = 0;
  };

  void collect();
  void check_names();
  bool check_function(const EntryPoint& entry);
  void check_interface(const EntryPoint& entry);
  void walk_calls(const EntryPoint& entry);
  void visit(const EntryPoint& entry, const FunctionInfo& function);
  void check_vulkan_interface(const EntryPoint& entry);
  Marks& marks(const Node& node) { return marks_[m.index(node)]; }

  Module& m;
  ControlFlowChecker& control_flow_;
  LocationChecker locations_;
  uint32_t number_ = 0;  // of the current entry point, from 1
  uint32_t traits_ = 0;  // its Stage bits
  std::vector<Marks> marks_;
  std::vector<const Node*> variables_;  // those that it lists, and then the others that it uses
  size_t listed_ = 0;
  std::vector<std::pair<const FunctionInfo*, uint32_t>>
      calls_;  // with the next reference to follow
  std::vector<std::pair<ExecutionModel, std::pair<std::string_view, const Node*>>> names_;
};

}  // namespace spry::validation
