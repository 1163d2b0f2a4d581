// Runs recipes and single passes on a module.
#pragma once

#include "ir/io.hpp"
#include "opt/context.hpp"

namespace spry::opt {

/// Fails only if `options.on_step` does. Every function has been through analysis::check_uses.
Result<void> run_passes(ir::Module& module, Arena& scratch, const OptimizerOptions& options);

}  // namespace spry::opt
