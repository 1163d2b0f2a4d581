// Where printers and writers put their output. Unlike a std::vector's, its spare room is not
// cleared, and so takes neither time nor memory until it is used.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

namespace spry {

/// `kPadding` more items than were asked for may always be read and written.
template <class T, size_t kPadding = 0>
class OutputBuffer {
 public:
  T* data() const { return items_.get(); }
  size_t size() const { return size_t(end_ - data()); }
  void truncate(size_t size) { end_ = data() + size; }

  /// Makes room for `count` items, and gives the place to write them. `advance` keeps them.
  T* room(size_t count) {
    if (count > size_t(limit_ - end_)) [[unlikely]]
      grow(count);
    return end_;
  }
  void advance(T* end) { end_ = end; }
  /// Both at once.
  T* extend(size_t count) { return std::exchange(end_, room(count) + count); }

 private:
  [[gnu::noinline]] void grow(size_t count) {
    const size_t capacity = std::max(2 * (size() + count), 4096 / sizeof(T));
    std::unique_ptr<T[]> items(new T[capacity + kPadding]);
    end_ = std::copy(data(), end_, items.get());
    limit_ = items.get() + capacity;
    items_ = std::move(items);
  }

  std::unique_ptr<T[]> items_;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

}  // namespace spry
