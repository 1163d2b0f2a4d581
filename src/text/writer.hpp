// A text buffer that is quick to append to. On std::string, disassembling takes 1.2 times as long.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "text/padded.hpp"

namespace spry::text {

/// Its text is padded.
class Writer {
 public:
  Writer() { grow(0); }

  size_t size() const { return size_t(end_ - bytes_.get()); }
  std::string_view view(size_t from = 0) const { return {bytes_.get() + from, size() - from}; }
  std::string_view view(size_t from, size_t count) const { return {bytes_.get() + from, count}; }
  void truncate(size_t size) { end_ = bytes_.get() + size; }

  /// Makes room for `count` characters, and gives the place to write them. `advance` keeps them.
  char* room(size_t count) {
    if (count > size_t(limit_ - end_)) grow(count);
    return end_;
  }
  void advance(char* end) { end_ = end; }

  void put(char letter) {
    char* at = room(1);
    *at = letter;
    end_ = at + 1;
  }
  void put(std::string_view text) { end_ = std::copy(text.begin(), text.end(), room(text.size())); }
  /// `prefix` is a literal, and `text` is padded.
  template <size_t kSize>
  void put_padded(const char (&prefix)[kSize], std::string_view text) {
    char* at = room(kSize + text.size());
    std::memcpy(at, prefix, kSize - 1);
    at += kSize - 1;
    std::memcpy(at, text.data(), kBlock);
    if (text.size() > kBlock) std::memcpy(at, text.data(), text.size());
    end_ = at + text.size();
  }
  void put_padded(std::string_view text) { put_padded("", text); }
  void put_decimal(uint32_t number) {
    char* at = room(10);
    end_ = std::to_chars(at, at + 10, number).ptr;
  }
  void put_spaces(size_t count) {
    char* at = room(count);
    std::memset(at, ' ', kBlock);
    if (count > kBlock) std::memset(at, ' ', count);
    end_ = at + count;
  }
  /// With a backslash before each quote and backslash.
  void put_escaped(std::string_view text) {
    char* at = room(2 * text.size());
    for (const char letter : text) {
      if (letter == '"' || letter == '\\') *at++ = '\\';
      *at++ = letter;
    }
    end_ = at;
  }

 private:
  [[gnu::noinline]] void grow(size_t count) {
    const size_t used = size();
    const size_t capacity = std::max<size_t>(2 * (used + count), 4096);
    std::unique_ptr<char[]> bytes(new char[capacity + kBlock]);
    std::copy_n(bytes_.get(), used, bytes.get());
    bytes_ = std::move(bytes);
    end_ = bytes_.get() + used;
    limit_ = bytes_.get() + capacity;
  }

  std::unique_ptr<char[]> bytes_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace spry::text
