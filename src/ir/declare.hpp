// Adds what a pass's new instructions need a module to declare. Each does nothing if it is there.
#pragma once

#include "ir/module.hpp"

namespace spry::ir {

void declare_capability(Module& module, Capability capability);
/// Tells whether it was new.
bool declare_extension(Module& module, std::string_view name);
/// Imports GLSL.std.450.
void declare_glsl(Module& module);

/// The OpMemoryModel; none in a malformed module.
Inst* memory_model_of(Module& module);

}  // namespace spry::ir
