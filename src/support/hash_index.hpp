// An open-addressed hash table over things that are stored elsewhere, such as names and
// declarations. With std::unordered_multimap in its place, assembling takes 1.6 times as long.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "support/arena.hpp"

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
  /// With an arena, its memory comes from there.
  explicit HashIndex(Arena* arena) : arena_(arena) {}
  HashIndex() = default;
  HashIndex(HashIndex&&) = default;
  HashIndex& operator=(HashIndex&&) = default;

  /// Comes before any other use.
  void reset(size_t expected) {
    allocate(std::bit_ceil(std::max<size_t>(2 * expected, 16)));
    count_ = 0;
  }

  size_t size() const { return count_; }

  /// The stored value that `equal(value)` accepts, or zero.
  template <class Equal>
  [[gnu::always_inline]] uint32_t find(uint64_t hash, Equal&& equal) const {
    for (size_t at = tag_of(hash);; ++at) {
      const Slot slot = slots_[at & mask_];
      if (slot.value == 0 || (slot.tag == tag_of(hash) && equal(slot.value))) return slot.value;
    }
  }

  /// Likewise, but if there is none, stores and gives `fresh`, which may be zero to store nothing.
  template <class Equal>
  [[gnu::always_inline]] uint32_t intern(uint64_t hash, uint32_t fresh, Equal&& equal) {
    const uint32_t tag = tag_of(hash);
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

  static uint32_t tag_of(uint64_t hash) {
    return uint32_t((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32);
  }

  void allocate(size_t count) {
    if (!arena_) owned_.resize(count);
    slots_ = arena_ ? arena_->uninitialized<Slot>(count) : owned_.data();
    std::memset(slots_, 0, count * sizeof(Slot));
    mask_ = count - 1;
  }

  [[gnu::noinline]] void grow() {
    const std::vector<Slot> keeps_old_alive = std::exchange(owned_, {});
    const std::span<Slot> old(slots_, mask_ + 1);
    allocate(2 * old.size());
    for (const Slot& slot : old) {
      if (slot.value == 0) continue;
      size_t at = slot.tag & mask_;
      while (slots_[at].value) at = (at + 1) & mask_;
      slots_[at] = slot;
    }
  }

  Arena* arena_ = nullptr;
  std::vector<Slot> owned_;
  Slot* slots_ = nullptr;
  size_t mask_ = 0;
  size_t count_ = 0;
};

}  // namespace spry
