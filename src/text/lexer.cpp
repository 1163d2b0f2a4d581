#include "text/lexer.hpp"

#include <array>

namespace spry::text {
namespace {

/// The kind of token that each character starts. Stray stands for all that need a closer look.
constexpr std::array<Token::Kind, 256> kKinds = [] {
  std::array<Token::Kind, 256> kinds{};
  for (int c = 0; c < 256; ++c) kinds[c] = c > ' ' && c <= '~' ? Token::Word : Token::Stray;
  for (const char c : std::string_view("0123456789+-.")) kinds[c] = Token::Number;
  for (const char c : std::string_view("=,:|?(<>[]{")) kinds[c] = Token::Mark;
  kinds['"'] = kinds[';'] = Token::Stray;
  kinds['%'] = Token::Id;
  kinds['!'] = Token::Immediate;
  kinds[')'] = Token::CloseParenthesis;
  kinds['}'] = Token::CloseBrace;
  return kinds;
}();

Token::Kind kind_at(const char* at) { return kKinds[uint8_t(*at)]; }

bool is_in_word(Token::Kind kind) { return kind >= Token::Word && kind <= Token::Immediate; }

[[gnu::always_inline]] inline const char* skip_word(const char* at) {
  at += count_name_letters(at);
  while (is_in_word(kind_at(at))) ++at;
  return at;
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
  changes_.reset();
  separator_ = ' ';
  jump(source.data());
}

void Lexer::ignore_commas() {
  separator_ = ',';
  jump(previous_end_);
}

inline const char* Lexer::skip_space(const char* at) const {
  at += *at == separator_;
  at += *at == ' ';
  if (kind_at(at) != Token::Stray && *at != separator_) return at;
  at += count_spaces(at, separator_);
  const bool more = (kind_at(at) == Token::Stray && *at != '"') | (*at == separator_);
  return more ? skip_any_space(at) : at;
}

const char* Lexer::skip_any_space(const char* at) const {
  const char* end = source_.data() + source_.size();
  for (;;) {
    if (*at == ' ' || *at == separator_ || (*at >= '\t' && *at <= '\r') || *at == '\x1a') {
      at += 1 + count_spaces(at + 1, separator_);
    } else if (*at == ';') {
      while (*at != '\n' && *at != '\r' && at != end) at += 1 + count_plain_letters(at + 1);
    } else if (const size_t size = *at & 0x80 ? unusual_space({at, end}) : 0) {
      at += size;
    } else {
      return at;
    }
  }
}

void Lexer::jump(const char* at) {
  token_.text = {at, 0};
  next_ = skip_space(at);
  advance();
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
  Token::Kind kind = kind_at(start);
  bool plain = false;
  if (kind >= Token::Id && kind <= Token::Immediate && (*at != '"' || kind != Token::Id)) {
    at = skip_word(at);
    kind = starts_opcode(start) ? Token::Opcode : kind;
    if (*start == 'd' && std::string_view(start, at) == "define") kind = Token::Define;
  } else if (kind == Token::Stray || kind == Token::Id) {
    at += count_plain_letters(at);
    plain = *start == '"' && *at++ == '"';
    const char* end = start;
    kind = plain ? Token::String : scan_rare(end);
    at = plain ? at : end;
  }
  const char* next = skip_space(at);
  if (kind == Token::Id && (*next == '=' || *next == ':')) {
    kind = *next == '=' ? Token::Result : Token::Label;
    next = skip_space(next + 1);
  }
  token_ = {kind, plain, {start, at}};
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
bool Lexer::has_crlf_lines() const {
  const char* end = source_.data() + source_.size();
  const char* at = source_.data();
  for (bool in_comment = false; at && at != end && *at != '\n' && *at != '\r';) {
    in_comment |= *at == ';';
    at = *at == '"' && !in_comment ? skip_string(at) : at + 1;
  }
  return at && *at == '\r';
}

std::string_view Lexer::unquote(std::string_view quoted) {
  const std::string_view text = quoted.substr(1, quoted.size() - 2);
  // Whatever changed all of a file's line ends or spaces changed those in its strings too.
  if (!changes_) changes_ = {has_crlf_lines(), source_.find(' ') == text.npos};
  unquoted_.clear();
  for (size_t i = 0; i < text.size(); ++i) {
    i += text[i] == '\\';
    if (changes_->spaces && text.substr(i).starts_with(kNonBreakingSpace)) {
      unquoted_ += ' ';
      ++i;
    } else if (!changes_->line_ends || !text.substr(i).starts_with("\r\n")) {
      unquoted_ += text[i];
    }
  }
  return unquoted_;
}

}  // namespace spry::text
