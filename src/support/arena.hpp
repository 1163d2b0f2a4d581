// A bump allocator that keeps its memory, and a vector that lives in it.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/ranges.hpp"

namespace spry {

/// Nothing in an arena moves, and no destructor runs.
class Arena {
 public:
  /// Uninitialized memory, aligned for pointers and 64-bit numbers.
  void* allocate(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > size_t(end_ - at_)) [[unlikely]]
      next_chunk(bytes);
    at_ += bytes;
    return at_ - bytes;
  }

  template <class T>
  T* make() {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocate(sizeof(T))) T;
  }

  template <class T>
  T* uninitialized(size_t count) {
    return static_cast<T*>(allocate(sizeof(T[1]) * count));
  }

  template <class T>
  std::span<T> array(size_t count, const T& value = {}) {
    T* items = uninitialized<T>(count);
    std::uninitialized_fill_n(items, count, value);
    return {items, count};
  }

  /// Frees everything, for reuse.
  void reset();

  /// Frees what was allocated during its lifetime.
  class Scope {
   public:
    explicit Scope(Arena& arena)
        : arena_(arena), used_(arena.used_), at_(arena.at_), end_(arena.end_) {}
    Scope(const Scope&) = delete;
    ~Scope() {
      arena_.used_ = used_;
      arena_.at_ = at_;
      arena_.end_ = end_;
    }

   private:
    Arena& arena_;
    size_t used_;
    std::byte* at_;
    std::byte* end_;
  };

 private:
  struct Chunk {
    std::unique_ptr<std::byte[]> bytes;
    size_t size;
  };
  void next_chunk(size_t bytes);

  std::vector<Chunk> chunks_;
  size_t used_ = 0;
  std::byte* at_ = nullptr;
  std::byte* end_ = nullptr;
};

/// A growing array of plain values. Growing moves them, as with std::vector. Unlike that, it can be
/// part of what lives in an arena, and a warm run allocates nothing for it.
template <class T>
class Vec {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  using value_type = T;

  explicit Vec(Arena& arena) : arena_(&arena) {}

  T& push_back(T value) {
    if (size_ == capacity_) [[unlikely]]
      grow();
    return *new (data_ + size_++) T(value);
  }
  void append(std::span<const T> values) {
    for (const T& value : values) push_back(value);
  }
  T pop_back() {
    assert(size_ > 0);
    return data_[--size_];
  }
  void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    T* grown = arena_->uninitialized<T>(capacity);
    std::uninitialized_copy_n(data_, size_, grown);
    data_ = grown;
    capacity_ = uint32_t(capacity);
  }
  bool has_room(size_t count) const { return size_ + count <= capacity_; }
  void make_room(size_t count) {
    if (!has_room(count)) grow_by(count);
  }
  /// Adds `count` items, which are not initialized, in room that is there.
  T* take(size_t count) { return data_ + std::exchange(size_, uint32_t(size_ + count)); }
  T* extend(size_t count) { return make_room(count), take(count); }
  void truncate(size_t size) { size_ = uint32_t(size); }
  void erase_if(auto goes) { truncate(size_t(std::remove_if(begin(), end(), goes) - begin())); }
  void clear() { size_ = 0; }

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& back() const { return (*this)[size_ - 1]; }
  T& operator[](size_t i) const {
    assert(i < size_);
    return data_[i];
  }

 private:
  [[gnu::noinline]] void grow() { reserve(capacity_ ? 2 * size_t{capacity_} : 8); }
  [[gnu::noinline]] void grow_by(size_t count) {
    reserve(std::max<size_t>(3 * (size_ + count), 128));
  }

  Arena* arena_;
  T* data_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace spry
