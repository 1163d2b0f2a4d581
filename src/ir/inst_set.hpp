// A hash set of instructions by what they compute. It interns globals and numbers values.
#pragma once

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

  /// The order of the first two arguments makes no difference, since they may commute.
  uint32_t hash() const {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
    const auto mix = [](uint64_t x) { return std::rotl(x, 23) * kOdd; };
    const auto bits = [](const Inst* inst) { return uint64_t(reinterpret_cast<uintptr_t>(inst)); };
    uint64_t h = bits(type) + uint64_t(op);
    if (!args.empty()) h += (bits(args[0]) ^ kOdd) * (bits(args[args.size() > 1]) ^ kOdd);
    for (size_t i = 2; i < args.size(); ++i) h = mix(h) + bits(args[i]);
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
/// Built on HashIndex, which has more to clear, it makes -O run 3% more instructions.
class InstSet {
 public:
  InstSet(Arena& arena, size_t expected) : arena_(&arena) {
    allocate(std::bit_ceil(kSlotsPerMember * expected + 16));
  }

  /// The member that matches `key` and, unless it is a type, has the kIdentityFlags `flags`. If
  /// that is null, the caller may store one there, before the next lookup.
  [[gnu::always_inline]] Inst*& lookup(const Key& key, unsigned flags = 0) {
    if (count_ > mask_ / 2) [[unlikely]]
      grow();
    const uint32_t hash = key.hash();
    size_t i = hash & mask_;
    for (; tags_[i] != Tag::Free; i = (i + 1) & mask_) {
      if (tags_[i] != tag_of(hash)) continue;
      auto& [member, its_hash] = rows_[row_of_[i]];
      if (its_hash != hash) continue;
      if (!member) return member;
      if (((member->flags & kIdentityFlags) == flags || member->is(kType)) && key.matches(member))
        return member;
    }
    return add(i, {nullptr, hash});
  }

 private:
  /// A sparse table makes the first probe predictable.
  static constexpr size_t kSlotsPerMember = 4;

  /// A byte of the hash. Only these are cleared, and most lookups read nothing else, so even a very
  /// large set is served from the caches.
  enum class Tag : uint8_t { Free };
  struct Row {
    Inst* member;
    uint32_t hash;
  };

  static Tag tag_of(uint32_t hash) { return Tag(hash >> 25 | 0x80); }

  void allocate(size_t slots) {
    tags_ = arena_->array<Tag>(slots).data();
    row_of_ = arena_->uninitialized<uint32_t>(slots);
    rows_ = arena_->uninitialized<Row>(slots / 2);
    mask_ = slots - 1;
    count_ = 0;
  }

  Inst*& add(size_t slot, Row row) {
    tags_[slot] = tag_of(row.hash);
    row_of_[slot] = uint32_t(count_);
    return (rows_[count_++] = row).member;
  }

  [[gnu::noinline]] void grow() {
    const std::span<Row> old(rows_, count_);
    allocate(4 * (mask_ + 1));
    for (const Row& row : old) {
      size_t slot = row.hash & mask_;
      while (tags_[slot] != Tag::Free) slot = (slot + 1) & mask_;
      add(slot, row);
    }
  }

  Arena* arena_;
  Tag* tags_;         // by slot
  uint32_t* row_of_;  // likewise
  Row* rows_;
  size_t mask_;
  size_t count_;
};

}  // namespace spry::ir
