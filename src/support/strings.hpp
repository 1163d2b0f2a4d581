// Building messages without streams, which cost start-up time and build time.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "spry/result.hpp"

namespace spry {

/// One argument of `append` or `concat`: text, a character or an integer.
class Piece {
 public:
  Piece(std::string_view text) : text_(text) {}
  Piece(const char* text) : text_(text) {}
  Piece(const std::string& text) : text_(text) {}
  Piece(char letter) : number_(static_cast<unsigned char>(letter)), kind_(Kind::Letter) {}
  template <std::integral T>
  Piece(T number)
      : number_(static_cast<uint64_t>(number)),
        kind_(std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned) {}

  void append_to(std::string& out) const;

 private:
  enum class Kind : uint8_t { Text, Letter, Signed, Unsigned };
  std::string_view text_;
  uint64_t number_ = 0;
  Kind kind_ = Kind::Text;
};

void append_pieces(std::string& out, std::initializer_list<Piece> pieces);
std::string concat_pieces(std::initializer_list<Piece> pieces);

template <class... Parts>
void append(std::string& out, const Parts&... parts) {
  append_pieces(out, {Piece(parts)...});
}

template <class... Parts>
std::string concat(const Parts&... parts) {
  return concat_pieces({Piece(parts)...});
}

template <class... Parts>
Error make_error(ErrorCode code, const Parts&... why) {
  return {concat(why...), std::nullopt, code};
}

/// "0x" and at least `digits` hexadecimal digits.
std::string hex(uint64_t value, int digits = 1);

/// The candidate that `word` most likely misspells, or an empty view if none is close.
std::string_view nearest_spelling(std::string_view word,
                                  std::span<const std::string_view> candidates);

/// "SPIR-V 1.3", for a header's version word.
inline std::string version_name(uint32_t version) {
  return concat("SPIR-V 1.", version >> 8 & 0xff);
}

}  // namespace spry
