#include "text/lexer.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace spry::text {
namespace {

enum class Letter : uint8_t { Other, Space, Mark, Name, Digit };

constexpr std::array<Letter, 256> kLetters = [] {
  std::array<Letter, 256> letters{};
  for (int c = '!'; c <= '~'; ++c) letters[c] = Letter::Name;
  for (const char c : std::string_view("0123456789+-.")) letters[c] = Letter::Digit;
  for (const char c : std::string_view("=,:|?()<>[]{}")) letters[c] = Letter::Mark;
  for (const char c : std::string_view(" \t\n\r\v\f\x1a")) letters[c] = Letter::Space;
  for (const char c : std::string_view("\";%")) letters[c] = Letter::Other;
  return letters;
}();

Letter letter(const char* at) { return kLetters[uint8_t(*at)]; }

const char* skip_word(const char* at) {
  while (letter(at) >= Letter::Name) ++at;
  return at;
}

/// Skips a run of spaces eight at a time, as standard assembly is indented deeply.
const char* skip_indent(const char* at) {
  for (;; at += 8) {
    uint64_t block;
    std::memcpy(&block, at, 8);
    block ^= 0x2020202020202020;
    if (block) return at + std::countr_zero(block) / 8;
  }
}

constexpr std::string_view kNonBreakingSpace = "\xc2\xa0";

}  // namespace

size_t unusual_space(std::string_view text) {
  if (text.starts_with(kNonBreakingSpace)) return 2;
  if (text.starts_with('\xa0')) return 1;  // the same, in Latin-1
  const std::string_view three = text.substr(0, 3);
  const bool typographic = three.size() == 3 && three >= "\u2000" && three <= "\u200b";
  return typographic || three == "\u202f" || three == "\u3000" || three == "\ufeff" ? 3 : 0;
}

void Lexer::start(std::string_view source) {
  source_ = source;
  has_crlf_lines_.reset();
  token_ = {Token::End, source.substr(0, 0)};
  next_ = skip_space(source.data());
  advance();
}

inline const char* Lexer::skip_space(const char* at) const {
  at += *at == ' ';
  while (letter(at) <= Letter::Space && *at != '%') {
    if (letter(at) == Letter::Space) {
      at = skip_indent(at + 1);
      continue;
    }
    const char* end = source_.data() + source_.size();
    if (*at == ';') {
      while (*at != '\n' && *at != '\r' && at != end) ++at;
    } else if (const size_t size = *at & 0x80 ? unusual_space({at, end}) : 0) {
      at += size;
    } else {
      break;
    }
  }
  return at;
}

/// Gives the place after the closing quote, or null.
const char* Lexer::skip_string(const char* at) const {
  const char* end = source_.data() + source_.size();
  for (++at; at < end; at += *at == '\\' ? 2 : 1) {
    if (*at == '"') return at + 1;
  }
  return nullptr;
}

void Lexer::advance() {
  previous_end_ = token_.end();
  const char* start = next_;
  const char* at = start + 1;
  Token::Kind kind = Token::Word;
  if (*start == '%' && *at != '"') {
    at = skip_word(at);
    kind = Token::Id;
  } else if (letter(start) >= Letter::Name) {
    at = skip_word(at);
    if (start[0] == 'O' && start[1] == 'p' && start[2] >= 'A' && start[2] <= 'Z') {
      kind = Token::Opcode;
    } else if (letter(start) == Letter::Digit) {
      kind = Token::Number;
    } else if (*start == '!') {
      kind = Token::Immediate;
    } else if (std::string_view(start, at) == "define") {
      kind = Token::Define;
    }
  } else if (letter(start) == Letter::Mark) {
    kind = *start == ')'   ? Token::CloseParenthesis
           : *start == '}' ? Token::CloseBrace
                           : Token::Mark;
  } else {
    const char* end = start;
    kind = scan_rare(end);
    at = end;
  }
  const char* next = skip_space(at);
  if (kind == Token::Id && (*next == '=' || *next == ':')) {
    kind = *next == '=' ? Token::Result : Token::Label;
    next = skip_space(next + 1);
  }
  token_ = {kind, {start, at}};
  next_ = next;
}

Token::Kind Lexer::scan_rare(const char*& at) const {
  const char* end = source_.data() + source_.size();
  if (at == end) return Token::End;
  const bool is_id = *at == '%';
  if (is_id || *at == '"') {
    const char* after = skip_string(at + is_id);
    at = !after ? end : is_id ? skip_word(after) : after;
    return !after ? Token::OpenString : is_id ? Token::Id : Token::String;
  }
  do {
    ++at;
  } while ((*at & 0xc0) == 0x80);  // the rest of a UTF-8 character
  return Token::Stray;
}

/// Goes by the first line end that is not in a string.
bool Lexer::has_crlf_lines() {
  if (has_crlf_lines_) return *has_crlf_lines_;
  const char* end = source_.data() + source_.size();
  const char* at = source_.data();
  for (bool in_comment = false; at && at != end && *at != '\n' && *at != '\r';) {
    in_comment |= *at == ';';
    at = *at == '"' && !in_comment ? skip_string(at) : at + 1;
  }
  return has_crlf_lines_.emplace(at && *at == '\r');
}

std::string_view Lexer::unquote(std::string_view quoted) {
  const std::string_view text = quoted.substr(1, quoted.size() - 2);
  bool plain = true;
  for (const char c : text) plain &= c != '\\' && c != '\r' && c != kNonBreakingSpace[0];
  if (plain) return text;

  // Whatever changed the line ends or the spaces around the string changed those inside it too.
  const auto start = size_t(quoted.data() - source_.data());
  const bool spaces_changed = source_.substr(0, start).ends_with(kNonBreakingSpace);
  const bool line_ends_changed = text.find("\r\n") != text.npos && has_crlf_lines();
  unquoted_.clear();
  for (size_t i = 0; i < text.size(); ++i) {
    i += text[i] == '\\';
    if (spaces_changed && text.substr(i).starts_with(kNonBreakingSpace)) {
      unquoted_ += ' ';
      ++i;
    } else if (!line_ends_changed || !text.substr(i).starts_with("\r\n")) {
      unquoted_ += text[i];
    }
  }
  return unquoted_;
}

}  // namespace spry::text
