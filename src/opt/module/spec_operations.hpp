// Folding OpSpecConstantOp, to the same values as the specializer does.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

/// What an OpSpecConstantOp of constants gives, or null.
ir::Inst* folded_operation(Context& context, const ir::Inst* constant);

}  // namespace spry::opt
