// Leaves a function with one return, so that it can be inlined.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

/// Whether it has several returns, or one inside a construct.
bool returns_early(const ir::Function& function);

/// Leaves the function with at most one return, outside every construct, as inlining needs. It may
/// leave temporary variables. The CFG is valid before and after. Gives whether it changed anything.
bool unify_returns(Context& context, ir::Function& function);

inline constexpr const char* kTooDeep = "control flow would nest too deeply";

/// Why that cannot be done, or null.
const char* obstacle_to_unifying(const Context& context, const ir::Function& function);

}  // namespace spry::opt
