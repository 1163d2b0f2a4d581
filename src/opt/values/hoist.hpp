// Code hoisting, as a part of value numbering: what two branches both compute is computed once,
// before they part.
#pragma once

#include "ir/module.hpp"

namespace spry::opt {

/// `earlier` computes what `later` does, but does not dominate it. Moves it to where it does, if
/// that makes no path longer.
bool hoist_repeated(const ir::Module& module, ir::Inst* earlier, const ir::Inst* later);

}  // namespace spry::opt
