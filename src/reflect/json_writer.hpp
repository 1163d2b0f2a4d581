// Writes JSON, with a line for each item or with a whole object on one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace spry::reflection {

/// A `key` is empty inside a list. What takes a key is inline, so that its length is a constant.
class JsonWriter {
 public:
  JsonWriter() = default;
  JsonWriter(const JsonWriter&) = delete;

  /// `bracket` is '{' or '['. What is inside a flat one is flat too.
  [[gnu::always_inline]] void open(std::string_view key, char bracket, bool flat = false) {
    begin_item(key);
    push(bracket, flat);
  }
  void close();

  /// Bytes that are not UTF-8 become U+FFFD.
  [[gnu::always_inline]] void text(std::string_view key, std::string_view value) {
    begin_item(key);
    quote(value);
  }
  /// Text that needs no escapes.
  [[gnu::always_inline]] void word(std::string_view key, std::string_view value) {
    begin_item(key);
    make_room(value.size() + 2);
    put("\"");
    put(value);
    put("\"");
  }
  /// Null unless it is `known`.
  [[gnu::always_inline]] void number(std::string_view key, uint64_t value, bool known = true) {
    begin_item(key);
    known ? put_number(value) : put("null");
  }
  [[gnu::always_inline]] void flag(std::string_view key, bool value) {
    begin_item(key);
    value ? put("true") : put("false");
  }

  std::string take();

 private:
  static constexpr size_t kMaxDepth = 8;
  /// Enough for an item, apart from its key and its text.
  static constexpr size_t kItemRoom = 32 + 2 * kMaxDepth;

  [[gnu::always_inline]] void begin_item(std::string_view key) {
    make_room(kItemRoom + key.size());
    if (flat_depth_ && !is_empty_) {
      put(", ");
    } else {
      begin_line();
    }
    is_empty_ = false;
    if (key.empty()) return;
    put("\"");
    put(key);
    put("\": ");
  }
  [[gnu::always_inline]] void put(std::string_view text) {
    at_ = std::copy(text.begin(), text.end(), at_);
  }
  void make_room(size_t bytes) {
    if (size_t(end_ - at_) < bytes) grow(bytes);
  }
  void grow(size_t bytes);
  void begin_line();
  void new_line();
  void push(char bracket, bool flat);
  void quote(std::string_view value);
  void put_number(uint64_t value);

  std::string out_;
  char* at_ = out_.data();
  char* end_ = at_;
  char closers_[kMaxDepth] = {};
  size_t depth_ = 0;
  size_t flat_depth_ = 0;  // how many of the open brackets are flat
  bool is_empty_ = true;   // whether the innermost one has no item yet
};

}  // namespace spry::reflection
