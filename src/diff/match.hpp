// Decides which id of one module is which id of another.
#pragma once

#include <vector>

#include "binary/parsed_module.hpp"
#include "diff/align.hpp"

namespace spry::diffing {

/// For each instruction of `after`, the index of the one in `before` that defines the same id, or
/// kUnpaired. No two get the same. A poor choice makes a diff longer, and never hides a change.
std::vector<uint32_t> match_ids(const binary::ParsedModule& before,
                                const binary::ParsedModule& after);

}  // namespace spry::diffing
