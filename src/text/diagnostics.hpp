// Collects the mistakes in a text, and shows where they are.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/text.hpp"

namespace spry::text {

class Diagnostics {
 public:
  void start(std::string_view source);

  /// `place` is a part of the source, and may be empty.
  void add(std::string_view place, std::string message);

  bool empty() const { return entries_.empty(); }
  /// Further mistakes are only counted, so their messages need no care.
  bool full() const { return entries_.size() >= kMaxShown; }

  size_t line_of(const char* at) const;

  /// Sorts the mistakes into `errors`, and gives them as one message.
  Error report(std::string_view file_name, std::vector<TextError>& errors);

 private:
  static constexpr size_t kMaxShown = 20;

  struct Entry {
    std::string_view place;
    std::string message;
  };

  std::string_view source_;
  std::vector<Entry> entries_;
  size_t hidden_ = 0;
};

/// The text in quotes; shortened if it is long, and with nothing that would upset a terminal.
std::string in_quotes(std::string_view text);

/// "; did you mean 'NAME'?", or nothing if no candidate is close.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace spry::text
