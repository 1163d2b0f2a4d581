// Errors are values: every operation that can fail returns a Result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace spry {

/// The kind of an error, for a program to act on. New values are only ever added at the end.
enum class ErrorCode : uint8_t {
  Invalid,      // the module breaks a rule of SPIR-V or of its environment
  Malformed,    // the words are no module, or a damaged one
  Syntax,       // a text cannot be assembled
  Unknown,      // the module holds something that the grammar lacks
  Unsupported,  // what was asked cannot be done to this module
  Argument,     // an option or a value is wrong
  Limit,        // a limit was reached
  Stopped,      // a callback ended the run
};

struct Error {
  /// What is wrong and why, as a sentence without the position.
  std::string message;
  /// Where in a binary module, counted in words from its start.
  std::optional<size_t> word_offset = std::nullopt;
  ErrorCode code = ErrorCode::Invalid;
  /// Where in a text, counted from 1; zero otherwise. The message of such an error shows the place.
  uint32_t line = 0;
  uint32_t column = 0;

  /// The message with its word offset in front.
  [[nodiscard]] std::string to_string() const {
    return word_offset ? "word " + std::to_string(*word_offset) + ": " + message : message;
  }
};

/// A value or an error; reads like std::expected. Asking for the side that it does not hold is
/// undefined.
template <class T, class E = Error>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(E error) : state_(std::in_place_index<1>, std::move(error)) {}

  bool has_value() const { return state_.index() == 0; }
  explicit operator bool() const { return has_value(); }

  T& value() & { return *std::get_if<0>(&state_); }
  const T& value() const& { return *std::get_if<0>(&state_); }
  T&& value() && { return std::move(value()); }
  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T&& operator*() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

  const E& error() const { return *std::get_if<1>(&state_); }

 private:
  std::variant<T, E> state_;
};

template <class E>
class [[nodiscard]] Result<void, E> {
 public:
  Result() = default;
  Result(E error) : error_(std::move(error)) {}

  bool has_value() const { return !error_; }
  explicit operator bool() const { return has_value(); }
  const E& error() const { return *error_; }

 private:
  std::optional<E> error_;
};

}  // namespace spry
