// Runs recipes and single passes on a module.
#pragma once

#include "ir/io.hpp"
#include "opt/context.hpp"

namespace spry::opt {

/// Fails if `options.on_step` does, or a pass cannot apply. The module is from
/// analysis::load_module.
Result<void> run_passes(ir::Module& module, Arena& scratch, const OptimizerOptions& options);

}  // namespace spry::opt
