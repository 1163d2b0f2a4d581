// A set of passes.
#pragma once

#include <array>
#include <initializer_list>

#include "spry/optimizer.hpp"

namespace spry::opt {

/// It has room for every value that a Pass can hold. std::bitset is not yet constexpr.
class PassSet {
 public:
  constexpr PassSet() = default;
  constexpr PassSet(std::initializer_list<Pass> passes) {
    for (const Pass pass : passes) add(pass);
  }

  constexpr void add(Pass pass) { words_[unsigned(pass) / 64] |= bit(pass); }
  constexpr void remove(Pass pass) { words_[unsigned(pass) / 64] &= ~bit(pass); }
  constexpr bool has(Pass pass) const { return (words_[unsigned(pass) / 64] & bit(pass)) != 0; }
  constexpr bool has_any(const PassSet& other) const {
    uint64_t common = 0;
    for (size_t i = 0; i < words_.size(); ++i) common |= words_[i] & other.words_[i];
    return common != 0;
  }

 private:
  static constexpr uint64_t bit(Pass pass) { return uint64_t{1} << unsigned(pass) % 64; }

  std::array<uint64_t, (1 << 8 * sizeof(Pass)) / 64> words_ = {};
};

}  // namespace spry::opt
