// A hash table over things that are stored elsewhere, such as names and declarations.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace spry::text {

constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

/// Reads up to eight bytes past the end of `name`.
inline uint64_t hash_padded(std::string_view name) {
  uint64_t hash = name.size();
  for (size_t at = 0;; at += 8) {
    uint64_t block;
    std::memcpy(&block, name.data() + at, 8);
    const size_t left = name.size() - at;
    if (left < 8) return mix(hash, block & ((1ull << 8 * left) - 1));
    hash = mix(hash, block);
  }
}

inline uint64_t hash_words(std::span<const uint32_t> words, uint64_t hash = 0) {
  for (const uint32_t word : words) hash = mix(hash, word);
  return hash;
}

class HashIndex {
 public:
  void reset(size_t expected) {
    slots_.assign(std::bit_ceil(std::max<size_t>(2 * expected, 16)), Slot{});
    count_ = 0;
  }

  /// Gives the stored value that `equal(value)` accepts. If there is none, stores and gives
  /// `fresh`, which is not zero.
  template <class Equal>
  uint32_t intern(uint64_t hash, uint32_t fresh, Equal&& equal) {
    if (2 * count_ >= slots_.size()) grow();
    const auto tag = uint32_t(mix(hash, 0) >> 32);
    for (size_t at = tag;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.value == 0) {
        slot = {tag, fresh};
        ++count_;
        return fresh;
      }
      if (slot.tag == tag && equal(slot.value)) return slot.value;
    }
  }

 private:
  struct Slot {
    uint32_t tag = 0;
    uint32_t value = 0;
  };

  void grow() {
    std::vector<Slot> old(std::max<size_t>(2 * slots_.size(), 16));
    old.swap(slots_);
    const size_t mask = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.value == 0) continue;
      size_t at = slot.tag & mask;
      while (slots_[at].value) at = (at + 1) & mask;
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace spry::text
