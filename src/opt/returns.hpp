#pragma once

#include "opt/context.hpp"

namespace spry::opt {

/// Leaves the function with at most one return, outside every construct, as inlining needs. It may
/// leave temporary variables. The CFG is valid before and after.
void unify_returns(Context& context, ir::Function& function);

}  // namespace spry::opt
