// A vector of plain data whose operations have no branch but the one to grow. A run clears and
// fills dozens of short ones, and with std::vector in its place small modules take some 5% longer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "validate/hints.hpp"

namespace spry::validation {

template <class T>
class PodVector {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  using value_type = T;

  PodVector() = default;
  PodVector(const PodVector&) = delete;
  PodVector& operator=(const PodVector&) = delete;
  ~PodVector() { std::allocator<T>().deallocate(begin_, size_t(limit_ - begin_)); }

  T* data() { return begin_; }
  const T* data() const { return begin_; }
  T* begin() { return begin_; }
  const T* begin() const { return begin_; }
  T* end() { return end_; }
  const T* end() const { return end_; }
  size_t size() const { return size_t(end_ - begin_); }
  bool empty() const { return end_ == begin_; }
  T& operator[](size_t i) { return begin_[checked(i)]; }
  const T& operator[](size_t i) const { return begin_[checked(i)]; }
  T& back() { return (*this)[size() - 1]; }

  void clear() { end_ = begin_; }
  void pop_back() { --end_; }
  void reserve(size_t count) {
    if (rarely(count > size_t(limit_ - begin_))) grow(count);
  }
  void assign(size_t count, T value) {
    clear();
    reserve(count);
    end_ = std::uninitialized_fill_n(begin_, count, value);
  }
  void push_back(T value) { emplace_back(value); }
  /// The arguments must not refer into the list.
  template <class... Arguments>
  [[gnu::always_inline]] T& emplace_back(const Arguments&... arguments) {
    if (rarely(end_ == limit_)) grow(2 * size() + 8);
    return *::new (end_++) T(arguments...);
  }

 private:
  /// Builds that check the standard containers check this one too.
  size_t checked(size_t i) const {
#ifdef _GLIBCXX_ASSERTIONS
    if (i >= size()) __builtin_trap();
#endif
    return i;
  }

  [[gnu::cold, gnu::noinline]] void grow(size_t capacity) {
    T* const larger = std::allocator<T>().allocate(capacity);
    end_ = std::uninitialized_copy(begin_, end_, larger);
    std::allocator<T>().deallocate(begin_, size_t(limit_ - begin_));
    begin_ = larger;
    limit_ = larger + capacity;
  }

  T* begin_ = nullptr;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

}  // namespace spry::validation
