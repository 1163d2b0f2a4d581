// What must stay in a module though nothing uses it.
#pragma once

#include "ir/module.hpp"

namespace spry::analysis {

enum class Root : uint8_t {
  No,
  Always,
  // These two stay if the user asks to preserve what reflection sees.
  Binding,
  SpecConstant,
};

Root root_kind(const ir::Inst* global);

/// Whether the pipeline would notice the absence of an unused interface variable.
bool stays_in_interface(const ir::Inst* variable);

}  // namespace spry::analysis
