// What the branches on the way to a block say about a condition.
#pragma once

#include <optional>

#include "ir/module.hpp"

namespace spry::analysis {

/// The value that `condition` must have in `block`, going by the nearest branches that dominate it.
std::optional<bool> implied_value(const ir::Inst* condition, const ir::Block* block);

}  // namespace spry::analysis
