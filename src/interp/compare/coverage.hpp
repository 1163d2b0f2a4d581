// Which blocks of a module the runs have reached, over all its entry points.
#pragma once

#include "interp/interpreter.hpp"

namespace spry::interp {

class Coverage {
 public:
  /// Counts the program's blocks, and those of them that `reached` marks. True if one is new.
  bool add(const Program& program, const std::vector<bool>& reached);
  /// Of the program's blocks, or of those that have side effects.
  uint32_t unreached(const Program& program, bool only_effects) const;

  BlockCoverage all;
  BlockCoverage with_effects;

 private:
  enum class State : uint8_t { Unknown, Counted, Reached };
  std::vector<State> states_;  // by the index of the label
};

}  // namespace spry::interp
