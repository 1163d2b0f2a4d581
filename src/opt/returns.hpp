#pragma once

#include "opt/context.hpp"

namespace spry::opt {

/// Leaves the function with at most one return, outside every construct, as inlining needs. It may
/// leave temporary variables. The CFG is valid before and after. Gives whether it changed anything.
bool unify_returns(Context& context, ir::Function& function);

/// Whether there is room for the level of nesting that this may add.
inline bool can_unify_returns(const ir::Function& function) {
  return function.depth < analysis::kMaxNesting;
}

}  // namespace spry::opt
