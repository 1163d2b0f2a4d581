// Tells whether a candidate is as well defined as the module that it came from.
#pragma once

#include "interp/interpreter.hpp"

namespace spry::reduce {

class DefinedCheck {
 public:
  /// Finds the generated inputs on which `original` finishes. Fails if there are none.
  Result<void> record(std::span<const uint32_t> original);

  /// Whether on those inputs the candidate ends too, without undefined behaviour, and writes
  /// undefined values only where the original wrote some.
  bool accepts(std::span<const uint32_t> candidate);

 private:
  struct Run {
    interp::Inputs inputs;
    bool writes_undefined;
  };

  interp::Interpreter interpreter_;
  std::vector<Run> runs_;
};

}  // namespace spry::reduce
