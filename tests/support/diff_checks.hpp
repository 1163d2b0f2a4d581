// What `spry::diff` promises for any two modules. An error says how a promise is broken.
#pragma once

#include <cstdint>
#include <span>

#include "spry/result.hpp"

namespace spry::test {

/// The diff's old lines are those of `before`, and its new lines assemble to `after`, up to id
/// numbers. Renumbering `after` changes nothing. Damaged modules pass if they get a located error.
Result<void> check_diff(std::span<const uint32_t> before, std::span<const uint32_t> after);

}  // namespace spry::test
