// A hash set of instructions by what they compute. It interns globals and numbers values.
#pragma once

#include <algorithm>
#include <bit>

#include "ir/inst.hpp"

namespace spry::ir {

/// An instruction's identity, which need not exist as an instruction yet.
struct Key {
  Op op;
  Inst* type;
  Insts args;
  Literals literals;

  static Key of(const Inst* inst) { return {inst->op, inst->type, inst->args(), inst->literals()}; }

  uint32_t hash() const {
    const auto mix = [](uint64_t x) { return (x ^ x >> 29) * 0x9e3779b97f4a7c15; };
    const auto bits = [](const Inst* inst) { return uint64_t(reinterpret_cast<uintptr_t>(inst)); };
    uint64_t h = bits(type) + uint64_t(op);
    size_t i = 0;
    if (is_commutative()) {
      h += mix(bits(args[0])) + mix(bits(args[1]));
      i = 2;
    }
    for (; i < args.size(); ++i) h = mix(h) + bits(args[i]);
    for (uint32_t literal : literals) h = mix(h) + literal;
    return uint32_t(mix(h) >> 32);
  }

  bool matches(const Inst* inst) const {
    if (inst->op != op || inst->type != type || inst->arg_count != args.size() ||
        inst->literal_count != literals.size()) {
      return false;
    }
    size_t i = is_commutative() && inst->arg(0) == args[1] && inst->arg(1) == args[0] ? 2 : 0;
    for (; i < args.size(); ++i) {
      if (inst->arg(i) != args[i]) return false;
    }
    for (i = 0; i < literals.size(); ++i) {
      if (inst->literals()[i] != literals[i]) return false;
    }
    return true;
  }

  bool is_commutative() const { return (traits_of(op) & kCommutative) && args.size() >= 2; }
};

/// Hashes are of addresses, so the set is never iterated: output does not depend on them.
class InstSet {
 public:
  InstSet(Arena& arena, size_t expected)
      : arena_(&arena), slots_(arena.array<Slot>(std::bit_ceil(2 * expected + 16))) {}

  /// The member that matches `key` and has the decoration flags `flags`. If that is null, the
  /// caller may store one there, before the next lookup.
  Inst*& lookup(const Key& key, unsigned flags = 0) {
    if (2 * size_ >= slots_.size()) grow();
    const uint32_t hash = key.hash();
    for (size_t i = hash;; ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (!slot.inst) {
        ++size_;
        slot.hash = hash;
        return slot.inst;
      }
      if (slot.hash == hash && (slot.inst->flags & kDecorationFlags) == flags &&
          key.matches(slot.inst)) {
        return slot.inst;
      }
    }
  }

 private:
  struct Slot {
    Inst* inst = nullptr;
    uint32_t hash = 0;
  };

  void grow() {
    const std::span<Slot> old = slots_;
    slots_ = arena_->array<Slot>(2 * old.size());
    for (const Slot& slot : old) {
      if (!slot.inst) continue;
      size_t i = slot.hash;
      while (slots_[i & (slots_.size() - 1)].inst) ++i;
      slots_[i & (slots_.size() - 1)] = slot;
    }
  }

  Arena* arena_;
  std::span<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace spry::ir
