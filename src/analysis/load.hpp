// The one way from words to a module that passes can work on.
#pragma once

#include "ir/io.hpp"

namespace spry::analysis {

/// Does what ir::read_module does, and gives each function its CFG. It also checks that calls name
/// functions, and that definitions dominate their uses, so that no value depends on itself except
/// through a phi. It refuses constructs that nest far too deep, since some passes take time by the
/// square of the depth.
Result<void> load_module(ir::Module& module, binary::Words words, Arena& scratch,
                         uint32_t max_id_bound = UINT32_MAX);

}  // namespace spry::analysis
