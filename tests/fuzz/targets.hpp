// What the fuzzer tries. A target must end on any input without a crash or a leak, and gives an
// error if it sees another promise broken.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "spry/result.hpp"

namespace spry::fuzz {

/// The header's generator word has no meaning, so targets take their options from it.
inline constexpr size_t kOptionsWord = 2;

/// It has one of the two functions.
struct Target {
  std::string_view name;
  Result<void> (*on_words)(std::span<const uint32_t> words) = nullptr;
  Result<void> (*on_text)(std::string_view text) = nullptr;
};

std::span<const Target> targets();
/// Null if there is none.
const Target* find_target(std::string_view name);

}  // namespace spry::fuzz
