// Loops that may be waiting for another invocation. Such a loop has an effect though it writes
// nothing: what follows it runs later than the other's write.
#pragma once

#include "ir/module.hpp"

namespace spry::analysis {

/// The headers of the loops that read memory which others can write, and branch on what they read.
/// The function must be structured.
Vec<ir::Block*> waiting_loops(ir::Module& module, const ir::Function& function, Arena& scratch);

}  // namespace spry::analysis
