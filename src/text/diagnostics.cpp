#include "text/diagnostics.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace spry::text {
namespace {

constexpr size_t kMaxQuoted = 64;
/// How much of a long line is shown on each side of a mistake.
constexpr size_t kContext = 100;

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

size_t count_characters(std::string_view text) {
  return size_t(std::count_if(text.begin(), text.end(), starts_character));
}

/// At most `size` bytes, and only whole characters.
std::string_view front(std::string_view text, size_t size) {
  while (size > 0 && size < text.size() && !starts_character(text[size])) --size;
  return text.substr(0, size);
}

std::string printable(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if ((uint8_t(c) < ' ' && c != '\t') || c == '\x7f') c = '?';
  }
  return out;
}

/// The line, and under it a caret at the start of `rest` with tildes for the rest of `size` bytes.
std::string excerpt(std::string_view before, std::string_view rest, size_t size) {
  const bool cut = before.size() > kContext;
  if (cut) before.remove_prefix(front(before, before.size() - kContext).size());
  const std::string head = concat("  ", cut ? "..." : "", printable(before));
  const std::string_view tail = front(rest, kContext);
  std::string out = concat(head, printable(tail), tail.size() < rest.size() ? "...\n" : "\n");
  for (const char c : head) {
    if (starts_character(c)) out += c == '\t' ? '\t' : ' ';
  }
  out += '^';
  out.append(std::max<size_t>(count_characters(tail.substr(0, size)), 1) - 1, '~');
  return out;
}

}  // namespace

void Diagnostics::start(std::string_view source) {
  source_ = source;
  entries_.clear();
  hidden_ = 0;
}

void Diagnostics::add(std::string_view place, std::string message) {
  if (full()) {
    ++hidden_;
  } else {
    entries_.push_back({place, std::move(message)});
  }
}

size_t Diagnostics::line_of(const char* at) const {
  size_t line = 1;
  for (const char* c = source_.data(); c < at; ++c) {
    line += *c == '\n' || (*c == '\r' && (c + 1 == at || c[1] != '\n'));
  }
  return line;
}

Error Diagnostics::report(std::string_view file_name, std::vector<TextError>& errors) {
  std::stable_sort(entries_.begin(), entries_.end(),
                   [](const Entry& a, const Entry& b) { return a.place.data() < b.place.data(); });
  std::string text;
  for (const Entry& entry : entries_) {
    const auto offset = size_t(entry.place.data() - source_.data());
    std::string_view before = source_.substr(0, offset);
    before.remove_prefix(before.find_last_of("\r\n") + 1);
    std::string_view rest = source_.substr(offset);
    rest = rest.substr(0, rest.find_first_of("\r\n"));

    const TextError error = {line_of(entry.place.data()), count_characters(before) + 1,
                             entry.message};
    append(text, text.empty() ? "" : "\n", file_name, ':', error.line, ':', error.column,
           ": error: ", error.message, '\n', excerpt(before, rest, entry.place.size()));
    errors.push_back(error);
  }
  if (hidden_) append(text, '\n', file_name, ": and ", hidden_, " more");
  return {text, {}, ErrorCode::Syntax, uint32_t(errors[0].line), uint32_t(errors[0].column)};
}

std::string in_quotes(std::string_view text) {
  const std::string_view shown = front(text, kMaxQuoted);
  return concat('\'', printable(shown), shown.size() < text.size() ? "...'" : "'");
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  if (word.size() > kMaxQuoted) return {};
  const std::string_view nearest = nearest_spelling(word, candidates);
  return nearest.empty() ? "" : concat("; did you mean ", in_quotes(nearest), "?");
}

}  // namespace spry::text
