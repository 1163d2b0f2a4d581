// The part of a module that one entry point needs. Decoding only that keeps the time for a module
// linear in the number of its entry points.
#pragma once

#include <map>
#include <vector>

#include "binary/parsed_module.hpp"

namespace spry::interp {

/// In the module's order.
using Slice = std::vector<const binary::Instruction*>;

/// Debug information, and the like.
bool has_no_effect(const binary::Instruction& inst);

class Slicer {
 public:
  void read(const binary::ParsedModule& module);

  /// The entry point's execution modes, the functions that it calls, and the types, constants and
  /// variables that those use, or else all of them. It lasts until the next call.
  const Slice& slice(const binary::Instruction& entry_point, bool all_globals);

 private:
  void add(const binary::Instruction& inst);
  void follow(uint32_t id);

  const binary::ParsedModule* module_ = nullptr;
  uint32_t first_function_ = 0;
  Slice roots_;  // what code uses without naming it
  /// By the id that they bear on: modes, forward pointers, and decorations that take ids.
  std::multimap<uint32_t, const binary::Instruction*> attached_;

  Slice slice_;
  std::vector<bool> in_slice_;
  std::pair<const binary::Instruction*, bool> sliced_;
};

}  // namespace spry::interp
