// Each entry point's modes, interface and resources.
#pragma once

#include "reflect/variables.hpp"

namespace spry::reflection {

/// Also notes in the module's lists what the entry points use.
void list_entry_points(Context& context, const Values& values, Types& types,
                       const ir::InstMap<Global*>& globals);

}  // namespace spry::reflection
