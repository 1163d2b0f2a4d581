#include "ir/side_tables.hpp"

#include <unordered_map>

namespace spry::ir {
namespace {

/// Keeps a standard container in an arena, so that a warm run allocates nothing.
template <class T>
struct InArena {
  using value_type = T;

  explicit InArena(Arena& memory) : arena(&memory) {}
  template <class Other>
  InArena(const InArena<Other>& other) : arena(other.arena) {}

  T* allocate(size_t count) { return arena->uninitialized<T>(count); }
  void deallocate(T* /*items*/, size_t /*count*/) {}
  bool operator==(const InArena&) const = default;

  Arena* arena;
};

using Map = std::unordered_map<const Inst*, uint32_t, std::hash<const Inst*>, std::equal_to<>,
                               InArena<std::pair<const Inst* const, uint32_t>>>;

}  // namespace

/// It holds nothing but the arena's memory, so it is never destroyed.
struct Numbering::Hashed {
  Map numbers;
};

uint32_t Numbering::find_hashed(const Inst* key) const {
  const auto found = hashed_->numbers.find(key);
  return found == hashed_->numbers.end() ? 0 : found->second;
}

uint32_t& Numbering::add_hashed(const Inst* key) {
  if (!hashed_)
    hashed_ = new (scratch_.uninitialized<Hashed>(1)) Hashed{Map(Map::allocator_type(scratch_))};
  return hashed_->numbers[key];
}

}  // namespace spry::ir
