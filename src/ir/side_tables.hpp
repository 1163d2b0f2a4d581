// Data about instructions that is kept beside them. Each instruction has one spare word, its slot,
// which spares a table both hashing and clearing. These classes are the only ways to it.
#pragma once

#include "ir/module.hpp"
#include "support/hash_index.hpp"

namespace spry::ir {

/// Lends every slot to a step that keeps one number for each instruction, such as its id in the
/// output. A slot holds whatever was last left in it. No other table may exist when this is made.
class Slots {
 public:
  explicit Slots(Module& module) : module_(module) {
    assert(!module.lent_slots_ && !module.numberings_);
    module.lent_slots_ = true;
  }
  Slots(const Slots&) = delete;
  ~Slots() { module_.lent_slots_ = false; }

  static uint32_t& of(const Inst* inst) { return inst->slot_; }

 private:
  Module& module_;
};

/// Numbers some instructions from 1, in the order in which they are added. Any number of these may
/// exist at once: a key whose slot is taken is hashed instead.
class Numbering {
 public:
  Numbering(Module& module, Arena& scratch)
      : module_(module), older_(module.numberings_), keys_(scratch), hashed_(&scratch) {
    module.numberings_ = this;
    keys_.reserve(kUsualSize);
    keys_.push_back(nullptr);
  }
  Numbering(const Numbering&) = delete;
  ~Numbering() {
    Numbering** link = &module_.numberings_;
    while (*link != this) link = &(*link)->older_;
    *link = older_;
  }

  /// Zero if it has not been added.
  uint32_t find(const Inst* key) const {
    if (has_in_slot(key)) return key->slot_;
    return hashed_.size() ? find_hashed(key) : 0;
  }
  /// `key` must be new.
  void add(Inst* key) {
    bool is_taken = module_.lent_slots_;
    for (const Numbering* other = module_.numberings_; other; other = other->older_)
      is_taken |= other != this && other->has_in_slot(key);
    if (is_taken) return add_hashed(key);
    key->slot_ = keys_.size();
    keys_.push_back(key);
  }
  Insts keys() const { return Insts(keys_).subspan(1); }

  static constexpr size_t kUsualSize = 16;

 private:
  bool has_in_slot(const Inst* key) const {
    // A stale slot is as often in range as not, so a branch on that would be dear.
    return keys_.data()[key->slot_ * size_t{key->slot_ < keys_.size()}] == key;
  }
  [[gnu::noinline]] uint32_t find_hashed(const Inst* key) const {
    return hashed_.find(uintptr_t(key), [&](uint32_t number) { return keys_[number] == key; });
  }
  [[gnu::noinline]] void add_hashed(Inst* key) {
    if (!hashed_.size()) hashed_.reset(kUsualSize);
    hashed_.intern(uintptr_t(key), keys_.size(), [](uint32_t) { return false; });
    keys_.push_back(key);
  }

  Module& module_;
  Numbering* older_;
  Vec<Inst*> keys_;  // by number
  HashIndex hashed_;
};

/// A table from instructions to values.
template <class T>
class InstMap {
 public:
  InstMap(Module& module, Arena& scratch) : numbers_(module, scratch), values_(scratch) {
    values_.reserve(Numbering::kUsualSize);
  }

  T* find(const Inst* key) const {
    const uint32_t number = numbers_.find(key);
    return number ? &values_[number - 1] : nullptr;
  }
  /// Adding a key moves the values.
  T& set(Inst* key, T value) {
    if (T* found = find(key)) return *found = value;
    numbers_.add(key);
    return values_.push_back(value);
  }
  /// In the order in which they were added.
  Insts keys() const { return numbers_.keys(); }

 private:
  Numbering numbers_;
  Vec<T> values_;
};

}  // namespace spry::ir
