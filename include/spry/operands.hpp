// What the builder and the editable IR take as arguments.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spry/enums.generated.hpp"

namespace spry {

/// A result <id>. The default is no id.
struct Id {
  constexpr Id() = default;
  constexpr explicit Id(uint32_t number) : value(number) {}
  constexpr explicit operator bool() const { return value != 0; }
  constexpr bool operator==(const Id&) const = default;

  uint32_t value = 0;
};

/// An integer or an enum that fits in a word.
template <class T>
concept WordSized = sizeof(T) <= 4 && (std::is_integral_v<T> || std::is_enum_v<T>);

namespace detail {
template <class T>
concept OwnEnum = requires(T value) {
  declared_by_spry(value);
};
}  // namespace detail

/// It comes after its use, so that only argument-dependent lookup finds it: for spry's own enums.
template <class T>
void declared_by_spry(T) requires std::is_enum_v<T>;

/// An enumerant of the kind `Kind`: spry's own, another library's, or its number. Passing one of
/// spry's enums of another kind does not compile.
template <class Kind>
struct Enum {
  constexpr Enum(Kind enumerant) : value(enumerant) {}
  template <WordSized T>
  constexpr Enum(T number) requires(!detail::OwnEnum<T>) : value(static_cast<Kind>(number)) {}

  Kind value;
};

/// One word of an operand: an id, an enumerant or an integer.
struct Word {
  constexpr Word(Id id) : value(id.value) {}
  template <WordSized T>
  constexpr Word(T number) : value(static_cast<uint32_t>(number)) {}
  template <class Kind>
  constexpr Word(Enum<Kind> enumerant) : Word(enumerant.value) {}

  uint32_t value;
};

/// A view of a braced list, an array or a vector. A braced list lasts only as long as the call.
template <class T>
struct ListOf : std::span<const T> {
  using std::span<const T>::span;
  constexpr ListOf(std::span<const T> items) : std::span<const T>(items) {}
  constexpr ListOf(std::initializer_list<T> items)
      : std::span<const T>(items.begin(), items.size()) {}
};

using Ids = ListOf<Id>;

/// Operands as they are in the binary: a braced list of Word, or an array or a vector of words.
struct Operands : std::span<const uint32_t> {
  using span::span;
  constexpr Operands(span words) : span(words) {}
  Operands(std::initializer_list<Word> words)
      : span(reinterpret_cast<const uint32_t*>(words.begin()), words.size()) {}
};

/// The words of a string operand.
std::vector<uint32_t> string_operand(std::string_view text);

/// A constant's value, before a type gives it a width.
struct Number {
  enum class Kind : uint8_t { Unsigned, Signed, Float };

  template <class T>
  constexpr Number(T number) requires std::is_integral_v<T>
      : bits(static_cast<uint64_t>(number)),
        kind(std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned) {}
  constexpr Number(double number) : bits(std::bit_cast<uint64_t>(number)), kind(Kind::Float) {}

  uint64_t bits;
  Kind kind;
};

}  // namespace spry
