// Entry points: their call graphs and their interfaces.
#pragma once

#include "validate/module.hpp"
#include "validate/rules/control_flow.hpp"

namespace spry::validation {

/// Finds the locations and components that an entry point's inputs and outputs take.
class LocationChecker {
 public:
  explicit LocationChecker(Module& module) : m(module) {}
  void begin() {
    runs_.clear();
    taken_ = 0;
    may_overlap_ = false;
  }
  bool add_variable(const EntryPoint& entry, const Node& variable);
  [[gnu::cold]] void add_tile_image(const Node& variable);
  void finish() {
    if (rarely(may_overlap_)) find_overlaps();
  }

 private:
  /// A run of locations, so that an array costs the same whatever its length.
  struct Run {
    uint32_t space;  // inputs, outputs, patches, blend indices and streams are numbered apart
    uint64_t begin, end;
    uint32_t components;  // as bits
    const Node* variable;
    uint64_t interpolation = 0;  // as in Decorations::present, of a Fragment input
  };

  static constexpr uint32_t kTileImages = ~0u;  // a space

  void add(const Node& variable, const Type& type, const Decorations& place);

  void find_overlaps();

  Module& m;
  PodVector<Run> runs_;
  // Most interfaces take a few whole locations: a bit for each of 32 inputs and 32 outputs.
  uint64_t taken_ = 0;
  bool may_overlap_ = false;
  uint32_t stage_ = 0;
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
    uint32_t shortcut = 0;  // the last function whose shortcut names it
  };

  struct Call {
    FunctionInfo* function;
    Range rest;     // the references that are still to follow
    bool is_first;  // no entry point has reached the function before
  };

  struct Name {
    ExecutionModel model;
    std::string_view text;
    const Node* node;

    bool operator<(const Name& other) const {
      if (model != other.model) return model < other.model;
      return text != other.text ? text < other.text : node < other.node;
    }
  };

  size_t collect();
  [[gnu::cold]] void check_names();
  bool check_function(const EntryPoint& entry);
  void check_interface(const EntryPoint& entry);
  void walk_calls(const EntryPoint& entry);
  void enter(const EntryPoint& entry, FunctionInfo& function);
  void check_restrictions(const EntryPoint& entry, const FunctionInfo& function);
  void make_shortcut(FunctionInfo& function);
  void check_vulkan_interface(const EntryPoint& entry);
  Marks& marks(const Node& node) { return marks_[m.index(node)]; }

  Module& m;
  ControlFlowChecker& control_flow_;
  LocationChecker locations_;
  uint32_t number_ = 0;  // of the current entry point, from 1
  uint32_t traits_ = 0;  // its Stage bits
  PodVector<Marks> marks_;
  PodVector<const Node*> variables_;  // those that it lists, and then the others that it uses
  PodVector<Call> calls_;
  PodVector<Name> names_;
};

}  // namespace spry::validation
