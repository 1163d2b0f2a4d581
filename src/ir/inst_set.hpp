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

  /// Never zero. The order of the first two arguments makes no difference, since they may commute.
  uint32_t hash() const {
    const auto mix = [](uint64_t x) { return (x ^ x >> 29) * 0x9e3779b97f4a7c15; };
    const auto bits = [](const Inst* inst) { return uint64_t(reinterpret_cast<uintptr_t>(inst)); };
    uint64_t h = bits(type) + uint64_t(op);
    if (!args.empty()) h += mix(bits(args[0])) + mix(bits(args[args.size() > 1]));
    for (size_t i = 2; i < args.size(); ++i) h = mix(h) + bits(args[i]);
    for (uint32_t literal : literals) h = mix(h) + literal;
    return uint32_t(mix(h) >> 32) | 1u << 31;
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
  InstSet(Arena& arena, size_t expected) : arena_(&arena) {
    allocate(std::bit_ceil(kSlotsPerMember * expected + 16));
  }

  /// The member that matches `key` and has the decoration flags `flags`. If that is null, the
  /// caller may store one there, before the next lookup.
  [[gnu::always_inline]] Inst*& lookup(const Key& key, unsigned flags = 0) {
    if (room_ == 0) [[unlikely]]
      grow();
    const uint32_t hash = key.hash();
    size_t i = hash & mask_;
    for (; hashes_[i]; i = (i + 1) & mask_) {
      Inst*& member = members_[i];
      if (hashes_[i] != hash) continue;
      if (!member || ((member->flags & kDecorationFlags) == flags && key.matches(member)))
        return member;
    }
    --room_;
    hashes_[i] = hash;
    return members_[i] = nullptr;
  }

 private:
  /// A sparse table makes the first probe predictable. Only the hashes are cleared and probed.
  static constexpr size_t kSlotsPerMember = 4;

  void allocate(size_t slots) {
    hashes_ = arena_->array<uint32_t>(slots).data();
    members_ = arena_->uninitialized<Inst*>(slots);
    mask_ = slots - 1;
    room_ = slots / 2;
  }

  [[gnu::noinline]] void grow() {
    const InstSet old = *this;
    allocate(4 * (mask_ + 1));
    for (size_t from = 0; from <= old.mask_; ++from) {
      if (!old.hashes_[from]) continue;
      size_t to = old.hashes_[from] & mask_;
      while (hashes_[to]) to = (to + 1) & mask_;
      hashes_[to] = old.hashes_[from];
      members_[to] = old.members_[from];
      --room_;
    }
  }

  Arena* arena_;
  uint32_t* hashes_;  // zero for a free slot
  Inst** members_;
  size_t mask_;
  size_t room_;
};

}  // namespace spry::ir
