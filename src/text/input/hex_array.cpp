// A module that is written as hexadecimal words or bytes, alone or in a C array.
#include <algorithm>
#include <charconv>
#include <optional>

#include "binary/words.hpp"
#include "support/strings.hpp"
#include "text/diagnostics.hpp"
#include "text/input/input.hpp"

namespace spry {
namespace {

bool is_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

/// Removes and gives the next word or sign of C. Comments and directives count as space.
std::string_view next_c_token(std::string_view& text) {
  for (text::skip_spaces(text);
       text.starts_with("/*") || text.starts_with("//") || text.starts_with('#');
       text::skip_spaces(text)) {
    const size_t end = text.starts_with("/*") ? text.find("*/", 2) : text.find_first_of("\r\n");
    text.remove_prefix(end == text.npos ? text.size() : end + 1 + (text[end] == '*'));
  }
  const auto word =
      size_t(std::find_if_not(text.begin(), text.end(), is_alphanumeric) - text.begin());
  const std::string_view token = text.substr(0, std::max<size_t>(word, 1));
  text.remove_prefix(token.size());
  return token;
}

bool has_hex_prefix(std::string_view token) {
  return token.starts_with("0x") || token.starts_with("0X");
}

std::optional<uint32_t> hex_value(std::string_view token) {
  token.remove_prefix(has_hex_prefix(token) ? 2 : token.starts_with('x'));
  token = token.substr(0, token.find_last_not_of("uUlL") + 1);
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value, 16);
  if (error != std::errc() || end != token.data() + token.size()) return {};
  return value;
}

/// How many bytes each number gives if `text` starts with the magic number; otherwise zero.
size_t magic_unit(std::string_view text) {
  uint32_t word = 0;
  for (int i = 0; i < 4; ++i) {
    std::string_view token = next_c_token(text);
    if (token == ",") token = next_c_token(text);
    const uint32_t value = hex_value(token).value_or(0);
    if (i == 0 && (value == binary::kMagic || value == 0x03022307)) return 4;
    if (value == 0 || value > 0xff) return 0;
    word = word << 8 | value;
  }
  return word == binary::kMagic || word == 0x03022307 ? 1 : 0;
}

/// Moves to the next list of numbers that is a module, at the start or after a brace, and gives
/// its `magic_unit`.
size_t find_hex_module(std::string_view& text) {
  for (bool at_list = true; !text.empty(); at_list = next_c_token(text) == "{") {
    if (const size_t unit = at_list ? magic_unit(text) : 0) return unit;
  }
  return 0;
}

}  // namespace

bool text::has_hex_module(std::string_view utf8) { return find_hex_module(utf8) != 0; }

Result<std::vector<uint32_t>> read_hex_array(std::string_view utf8, std::string_view file_name) {
  text::Diagnostics diagnostics;
  diagnostics.start(utf8);
  std::string_view text = utf8;
  const size_t unit = find_hex_module(text);
  std::vector<uint32_t> words;
  size_t size = 0;
  bool prefixed = false;
  std::string_view token = next_c_token(text);
  for (; !token.empty() && token != "}"; token = next_c_token(text)) {
    if (token == ",") continue;
    if (size == 0) prefixed = has_hex_prefix(token);
    // Among C's hexadecimal numbers, one without the prefix would be decimal.
    const bool decimal = prefixed && !has_hex_prefix(token) && token != "0";
    const std::optional<uint32_t> value = hex_value(token);
    if (!value || decimal || (unit == 1 && *value > 0xff)) {
      diagnostics.add(token, concat("expected a hexadecimal ", unit == 1 ? "byte" : "word",
                                    ", found ", text::in_quotes(token)));
    }
    if (size % 4 == 0) words.push_back(0);
    words.back() |= value.value_or(0) << 8 * (size % 4);
    size += unit;
  }
  if (size % 4 != 0) diagnostics.add(token, "the number of bytes is not a multiple of 4");
  if (find_hex_module(text)) {
    diagnostics.add(next_c_token(text), "a second module; give each one a file of its own");
  }
  std::vector<TextError> errors;
  if (!diagnostics.empty()) return diagnostics.report(file_name, errors);
  return words;
}

}  // namespace spry
