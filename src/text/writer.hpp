// A text buffer that is quick to append to. On std::string, disassembling takes 1.2 times as long.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "support/output_buffer.hpp"
#include "text/padded.hpp"

namespace spry::text {

/// Its text is padded.
class Writer : public OutputBuffer<char, kBlock> {
 public:
  Writer() { room(1); }

  std::string_view view(size_t from = 0) const { return {data() + from, size() - from}; }
  std::string_view view(size_t from, size_t count) const { return {data() + from, count}; }

  void put(char letter) {
    char* at = room(1);
    *at = letter;
    advance(at + 1);
  }
  void put(std::string_view text) {
    advance(std::copy(text.begin(), text.end(), room(text.size())));
  }
  /// `prefix` is a literal, and `text` is padded.
  template <size_t kSize>
  void put_padded(const char (&prefix)[kSize], std::string_view text) {
    char* at = room(kSize + text.size());
    std::memcpy(at, prefix, kSize - 1);
    at += kSize - 1;
    std::memcpy(at, text.data(), kBlock);
    if (text.size() > kBlock) std::memcpy(at, text.data(), text.size());
    advance(at + text.size());
  }
  void put_padded(std::string_view text) { put_padded("", text); }
  void put_decimal(uint32_t number) {
    char* at = room(10);
    advance(std::to_chars(at, at + 10, number).ptr);
  }
  void put_spaces(size_t count) {
    char* at = room(count);
    std::memset(at, ' ', kBlock);
    if (count > kBlock) std::memset(at, ' ', count);
    advance(at + count);
  }
  /// With a backslash before each quote and backslash.
  void put_escaped(std::string_view text) {
    char* at = room(2 * text.size());
    for (const char letter : text) {
      if (letter == '"' || letter == '\\') *at++ = '\\';
      *at++ = letter;
    }
    advance(at);
  }
};

}  // namespace spry::text
