// Each entry point's modes, interface and resources.
#pragma once

#include "reflect/uses.hpp"
#include "reflect/variables.hpp"

namespace spry::reflection {

/// Also notes in the module's lists what the entry points use.
void list_entry_points(Context& context, Values& values, Types& types, Uses& uses,
                       std::span<const Global> globals);

}  // namespace spry::reflection
