// Splits either text form into tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "text/padded.hpp"

namespace spry::text {

struct Token {
  enum Kind : uint8_t {
    // These start a statement, and so end the one before.
    End,
    Opcode,
    Result,  // an id before an equals sign
    Label,   // an id before a colon
    Define,
    CloseBrace,

    CloseParenthesis,
    Id,
    Word,
    Number,  // anything that starts like one, such as the dimension 2D
    Immediate,
    String,
    Mark,  // other punctuation
    Stray,
    OpenString,  // a quote with no partner
  };
  Kind kind = End;
  bool plain = false;     // a string that means just what is between its quotes
  std::string_view text;  // with its percent sign, exclamation mark or quotes

  bool starts_statement() const { return kind <= CloseBrace; }
  bool ends_operands() const { return kind <= CloseParenthesis; }
  bool is(char mark) const { return kind == Mark && text[0] == mark; }
  bool is(std::string_view word) const { return kind == Word && text == word; }
  const char* begin() const { return text.data(); }
  const char* end() const { return text.data() + text.size(); }
};

class Lexer {
 public:
  static constexpr size_t kPadding = 2 * kBlock;

  /// kPadding zero bytes follow `source`.
  void start(std::string_view source);

  const Token& token() const { return token_; }
  /// Where the token before the current one ends.
  const char* previous_end() const { return previous_end_; }
  void advance();
  /// Moves to the first token from `at` on.
  void jump(const char* at);

  /// From the current token on, a comma is like a space.
  void ignore_commas();

  /// What a quoted string stands for. The view lasts until the next call.
  std::string_view unquote(std::string_view quoted);

 private:
  struct Changes {
    bool line_ends;  // are CRLF
    bool spaces;     // are all non-breaking
  };

  const char* skip_space(const char* at) const;
  const char* skip_any_space(const char* at) const;
  const char* skip_string(const char* at) const;
  Token::Kind scan_rare(const char*& at) const;
  bool has_crlf_lines() const;

  std::string_view source_;
  const char* next_ = nullptr;  // at a token or at the end
  const char* previous_end_ = nullptr;
  Token token_;
  char separator_ = ' ';
  std::string unquoted_;
  std::optional<Changes> changes_;
};

/// Enumerants such as OpenCL and Opaque start with the same two letters.
inline bool starts_opcode(const char* word) {
  return (word[0] == 'O') & (word[1] == 'p') & (word[2] >= 'A') & (word[2] <= 'Z');
}

/// The length of the space at the start of `text` if it is not an ASCII one, such as a
/// non-breaking space; otherwise zero.
size_t unusual_space(std::string_view text);

}  // namespace spry::text
