// A hash table from declarations to their ids. A lookup allocates nothing.
#pragma once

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
    const uint32_t hash = hash_of(key);
    for (size_t i = hash;; ++i) {
      const Slot& slot = slots_[i & (slots_.size() - 1)];
      if (!slot.operands) return nullptr;
      if (slot.hash == hash && slot.matches(key)) return &slot.id;
    }
  }

  /// `key` is not there yet.
  void add(const Key& key, Id id) {
    if (4 * ++size_ > slots_.size()) grow();
    // One word more, so that it is never null.
    const std::span<uint32_t> copy = arena_.array<uint32_t>(key.operands.size() + 1);
    std::copy(key.operands.begin(), key.operands.end(), copy.begin());
    place({copy.data(), uint32_t(key.operands.size()), hash_of(key), key.op, key.type, id});
  }

 private:
  static constexpr size_t kFirstSize = 512;

  struct Slot {
    const uint32_t* operands = nullptr;
    uint32_t size = 0;
    uint32_t hash = 0;
    Op op = Op::Nop;
    Id type;
    Id id;

    bool matches(const Key& key) const {
      if (op != key.op || type != key.type || size != key.operands.size()) return false;
      for (size_t i = 0; i < size; ++i) {
        if (operands[i] != key.operands[i]) return false;
      }
      return true;
    }
  };

  static uint32_t hash_of(const Key& key) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
    uint64_t hash = (uint64_t(key.op) << 20 ^ key.type.value) * kOdd;
    for (const uint32_t word : key.operands) hash = (std::rotl(hash, 29) ^ word) * kOdd;
    return uint32_t(hash >> 32 ^ hash >> 48);
  }

  void place(const Slot& slot) {
    size_t i = slot.hash;
    while (slots_[i & (slots_.size() - 1)].operands) ++i;
    slots_[i & (slots_.size() - 1)] = slot;
  }

  void grow() {
    const std::span<Slot> old = slots_;
    slots_ = arena_.array<Slot>(2 * old.size());
    for (const Slot& slot : old) {
      if (slot.operands) place(slot);
    }
  }

  Arena& arena_;
  std::span<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace spry::builder
