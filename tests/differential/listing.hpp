// For checking that debug information changes nothing else. Shares no code with the optimizer.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spry/result.hpp"

namespace spry::differential {

/// Drops names, lines and non-semantic instructions from a valid module. Ids keep their numbers.
std::vector<uint32_t> without_debug(std::span<const uint32_t> words);

/// Whether two valid modules have the same functions and the same bindings, whatever their debug
/// information, the numbers of their ids, the order of their globals and their unused constants.
Result<void> same_code(std::span<const uint32_t> first, std::span<const uint32_t> second);

}  // namespace spry::differential
