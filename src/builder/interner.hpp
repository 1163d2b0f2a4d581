// A hash table from declarations to their ids. A lookup allocates nothing.
#pragma once

#include <algorithm>

#include "spry/operands.hpp"
#include "support/arena.hpp"

namespace spry::builder {

class Interner {
 public:
  struct Key {
    Op op;
    Id type;
    Operands operands;
  };

  explicit Interner(Arena& arena) : arena_(arena), slots_(arena.array<Slot>(kFirstSize)) {}

  /// Null if it is not there. The id is zero for an instruction with no result.
  [[gnu::always_inline]] const Id* find(const Key& key) const {
    const Summary summary = summary_of(key);
    for (size_t i = hash_of(summary, key.operands);; ++i) {
      const Slot& slot = slots_[i & (slots_.size() - 1)];
      if (slot.summary == summary && (key.operands.size() <= 2 || slot.has(key.operands)))
        return &slot.id;
      if (slot.is_empty()) return nullptr;
    }
  }

  /// `key` is not there yet.
  void add(const Key& key, Id id) {
    if (4 * ++size_ > slots_.size()) grow();
    Slot slot = {.summary = summary_of(key), .id = id};
    if (key.operands.size() > 2) {
      slot.size = uint32_t(key.operands.size());
      slot.operands = arena_.array<uint32_t>(slot.size).data();
      std::copy(key.operands.begin(), key.operands.end(), slot.operands);
    }
    place(slot);
  }

 private:
  static constexpr size_t kFirstSize = 512;

  /// All of a key that has at most two operands, as most do.
  struct Summary {
    uint64_t head = 0;   // the type, the opcode, and the number of operands up to three
    uint64_t first = 0;  // two operands
    bool operator==(const Summary&) const = default;
  };

  struct Slot {
    Summary summary;
    Id id;
    // Only for a longer key.
    uint32_t size = 0;
    uint32_t* operands = nullptr;

    bool is_empty() const { return summary.head == 0; }
    bool has(Operands words) const {
      return std::equal(words.begin(), words.end(), operands, operands + size);
    }
  };

  static Summary summary_of(const Key& key) {
    const size_t size = key.operands.size();
    const auto operand = [&](size_t i) -> uint64_t { return i < size ? key.operands[i] : 0; };
    return {uint64_t{key.type.value} << 32 | uint32_t(key.op) << 2 | std::min<size_t>(size, 3),
            operand(1) << 32 | operand(0)};
  }

  static size_t hash_of(Summary summary, Operands operands) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
    uint64_t hash = (summary.head * kOdd ^ summary.first) * kOdd;
    for (size_t i = 2; i < operands.size(); ++i) hash = (std::rotl(hash, 29) ^ operands[i]) * kOdd;
    return size_t(hash >> 32 ^ hash >> 48);
  }

  void place(const Slot& slot) {
    size_t i = hash_of(slot.summary, {slot.operands, slot.size});
    while (!slots_[i & (slots_.size() - 1)].is_empty()) ++i;
    slots_[i & (slots_.size() - 1)] = slot;
  }

  void grow() {
    const std::span<Slot> old = slots_;
    slots_ = arena_.array<Slot>(2 * old.size());
    for (const Slot& slot : old) {
      if (!slot.is_empty()) place(slot);
    }
  }

  Arena& arena_;
  std::span<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace spry::builder
