// Writes JSON, with a line for each item or with a whole object on one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/strings.hpp"

namespace spry::reflection {

/// A `key` is empty inside a list.
class JsonWriter {
 public:
  /// `bracket` is '{' or '['. What is inside a flat one is flat too.
  void open(std::string_view key, char bracket, bool flat = false);
  void close();

  /// Bytes that are not UTF-8 become U+FFFD.
  void text(std::string_view key, std::string_view value);
  /// A number, or a word such as null.
  void plain(std::string_view key, const Piece& value);
  void flag(std::string_view key, bool value) { plain(key, value ? "true" : "false"); }

  std::string take() { return std::move(out_ += '\n'); }

 private:
  struct Level {
    char closer;
    bool flat;
    bool is_empty = true;
  };
  void begin_item(std::string_view key);
  void new_line() { out_.append(1, '\n').append(2 * levels_.size(), ' '); }

  std::string out_;
  std::vector<Level> levels_;
};

}  // namespace spry::reflection
