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
    assert(!module.lent_slots_ && !module.side_tables_);
    module.lent_slots_ = true;
  }
  Slots(const Slots&) = delete;
  ~Slots() { module_.lent_slots_ = false; }

  static uint32_t& of(const Inst* inst) { return inst->slot_; }

 private:
  Module& module_;
};

/// What the tables that exist at one time know of each other: whose slots each has taken.
class SideTable {
 public:
  SideTable(const SideTable&) = delete;

 protected:
  explicit SideTable(Module& module) : module_(module), older_(module.side_tables_) {
    module.side_tables_ = this;
  }
  ~SideTable() {
    SideTable** link = &module_.side_tables_;
    while (*link != this) link = &(*link)->older_;
    *link = older_;
  }

  virtual bool has_in_slot(const Inst* key) const = 0;

  bool is_slot_taken(const Inst* key) const {
    for (const SideTable* table = module_.side_tables_; table; table = table->older_) {
      if (table != this && table->has_in_slot(key)) return true;
    }
    return module_.lent_slots_;
  }

 private:
  Module& module_;
  SideTable* older_;
};

/// A table from instructions to values, which keeps each key's row in the key's slot. Any number of
/// these may exist at once: a key whose slot is taken is hashed instead.
template <class T>
class InstMap final : SideTable {
 public:
  struct Row {
    Inst* key;
    T value;
  };

  InstMap(Module& module, Arena& scratch) : SideTable(module), rows_(scratch), hashed_(&scratch) {
    rows_.reserve(kUsualSize);
    rows_.data()->key = nullptr;
  }

  T* find(const Inst* key) const {
    if (Row& row = row_by_slot(key); row.key == key) return &row.value;
    return hashed_.size() ? find_hashed(key) : nullptr;
  }
  /// Adding a key moves the values.
  T& set(Inst* key, T value) {
    if (T* found = find(key)) return *found = value;
    if (is_slot_taken(key)) [[unlikely]] {
      hash_next_row(key);
    } else {
      Slots::of(key) = rows_.size();
    }
    return rows_.push_back({key, value}).value;
  }
  /// In the order in which they were added.
  std::span<Row> rows() const { return {rows_.data(), rows_.size()}; }

 private:
  static constexpr size_t kUsualSize = 16;

  /// A stale slot is as often in range as not, so a branch on that would be dear.
  Row& row_by_slot(const Inst* key) const {
    return rows_.data()[Slots::of(key) * size_t{Slots::of(key) < rows_.size()}];
  }
  bool has_in_slot(const Inst* key) const override { return row_by_slot(key).key == key; }

  // The index counts rows from 1.
  [[gnu::noinline]] T* find_hashed(const Inst* key) const {
    const uint32_t found =
        hashed_.find(uintptr_t(key), [&](uint32_t number) { return rows_[number - 1].key == key; });
    return found ? &rows_[found - 1].value : nullptr;
  }
  [[gnu::noinline]] void hash_next_row(const Inst* key) {
    if (!hashed_.size()) hashed_.reset(kUsualSize);
    hashed_.intern(uintptr_t(key), rows_.size() + 1, [](uint32_t) { return false; });
  }

  Vec<Row> rows_;
  HashIndex hashed_;
};

}  // namespace spry::ir
