// An open-addressed hash table over things that are stored elsewhere, such as names and
// declarations. With std::unordered_multimap in its place, assembling takes 1.6 times as long.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace spry {

constexpr uint64_t hash_step(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

inline uint64_t hash_words(std::span<const uint32_t> words, uint64_t hash = 0) {
  for (const uint32_t word : words) hash = hash_step(hash, word);
  return hash;
}

class HashIndex {
 public:
  /// Comes before any other use.
  void reset(size_t expected) {
    slots_.resize(std::bit_ceil(std::max<size_t>(2 * expected, 16)));
    std::memset(slots_.data(), 0, slots_.size() * sizeof(Slot));
    mask_ = slots_.size() - 1;
    count_ = 0;
  }

  size_t size() const { return count_; }

  /// The stored value that `equal(value)` accepts. If there is none, stores and gives `fresh`,
  /// which may be zero to store nothing.
  template <class Equal>
  [[gnu::always_inline]] uint32_t intern(uint64_t hash, uint32_t fresh, Equal&& equal) {
    const auto tag = uint32_t((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32);
    for (size_t at = tag;; ++at) {
      Slot& slot = slots_[at & mask_];
      if (slot.value == 0) {
        slot = {tag, fresh};
        if (fresh && ++count_ > mask_ / 2) grow();
        return fresh;
      }
      if (slot.tag == tag && equal(slot.value)) return slot.value;
    }
  }

 private:
  struct Slot {
    uint32_t tag;
    uint32_t value;  // zero if the slot is free
  };

  [[gnu::noinline]] void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.value == 0) continue;
      size_t at = slot.tag & mask_;
      while (slots_[at].value) at = (at + 1) & mask_;
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t mask_ = 0;
  size_t count_ = 0;
};

}  // namespace spry
