// What the steps of reflection share.
#pragma once

#include <algorithm>

#include "reflect/index.hpp"
#include "spry/reflection.hpp"

namespace spry::reflection {

using Size = Reflection::Size;

struct Context {
  Index& index;
  Arena& memory;  // for the IR, if that is needed
  Arena& scratch;
  Reflection& out;
  /// Entry points may share functions, modes and blocks, and each lists them, so the result may be
  /// larger than the module. This bounds it, in steps of about one item or one letter.
  uint64_t steps_left;

  /// False once the steps have run out, which fails the run.
  bool spend(uint64_t steps) { return (steps_left -= std::min(steps, steps_left)) > 0; }
};

}  // namespace spry::reflection
