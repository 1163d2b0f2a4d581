// A common subsequence of two sequences, in near-linear time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace spry::diffing {

inline constexpr uint32_t kUnpaired = UINT32_MAX;

/// A position in each of two sequences.
struct Pair {
  uint32_t a;
  uint32_t b;
};

using Keys = std::span<const uint64_t>;

/// Adds pairs of equal keys in the gaps between `pairs`, which rise in both sequences and still do
/// afterwards. It adds as many as can be, unless a long gap has many repeats of a key.
void align(Keys a, Keys b, std::vector<Pair>& pairs);

}  // namespace spry::diffing
