// The IR checker, which debug builds run after each step of the optimizer. It recomputes what is
// cached by other means than the code that cached it.
#pragma once

#include "ir/module.hpp"
#include "spry/result.hpp"

namespace spry::analysis {

/// Checks the lists of instructions, the edges, all that `normalize_cfg` fills in and promises, and
/// that each operand still exists and dominates its use.
Result<void> check_function(ir::Module& module, const ir::Function& function, Arena& scratch);

/// Checks that Inst::uses counts every use by an instruction other than debug information.
Result<void> check_use_counts(ir::Module& module, const ir::Function& function, Arena& scratch);

}  // namespace spry::analysis
