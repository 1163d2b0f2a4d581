#include "text/input_forms.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "binary/words.hpp"
#include "support/strings.hpp"
#include "text/diagnostics.hpp"
#include "text/lexer.hpp"

namespace spry::text {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_control(char c) { return uint8_t(c) < ' ' && !is_space(c) && c != '\x1a' && c != '\x1b'; }
bool is_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

/// Whether the first characters are ASCII in UTF-16, with their low byte at offset `low`.
bool starts_as_utf16(std::string_view bytes, size_t low) {
  if (bytes.size() < 8) return false;
  for (size_t i = 0; i < 8; i += 2) {
    if (is_control(bytes[i + low]) || bytes[i + 1 - low] != 0) return false;
  }
  return true;
}

void append_utf8(std::string& out, uint32_t code) {
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  out += char(more ? (0xff80 >> more & 0xff) | code >> 6 * more : code);
  for (int i = more - 1; i >= 0; --i) out += char(0x80 | (code >> 6 * i & 0x3f));
}

void convert_utf16(std::string_view bytes, size_t low, std::string& out) {
  const auto unit = [&](size_t i) -> uint32_t {
    return i + 1 < bytes.size() ? uint8_t(bytes[i + low]) | uint8_t(bytes[i + 1 - low]) << 8 : 0;
  };
  out.clear();
  for (size_t i = 0; i < bytes.size(); i += 2) {
    uint32_t code = unit(i);
    if (code >> 10 == 0x36 && unit(i + 2) >> 10 == 0x37) {
      i += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(i) & 0x3ff));
    }
    append_utf8(out, code);
  }
}

void skip_spaces(std::string_view& text) {
  while (!text.empty()) {
    const size_t size = text[0] & 0x80 ? unusual_space(text) : is_space(text[0]);
    if (size == 0) break;
    text.remove_prefix(size);
  }
}

/// Removes and gives the next word or sign of C. Comments and directives count as space.
std::string_view next_c_token(std::string_view& text) {
  for (skip_spaces(text); text.starts_with("/*") || text.starts_with("//") || text.starts_with('#');
       skip_spaces(text)) {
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

/// The number after `label` and `prefix` in one of the comments that open `text`.
std::optional<uint32_t> header_field(std::string_view text, std::string_view label,
                                     std::string_view prefix) {
  for (skip_spaces(text); text.starts_with(';'); skip_spaces(text)) {
    const auto end =
        std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; });
    std::string_view line(text.begin() + 1, end);
    text.remove_prefix(line.size() + 1);
    const auto take = [&](std::string_view start) {
      skip_spaces(line);
      const bool found = line.starts_with(start);
      if (found) line.remove_prefix(start.size());
      return found;
    };
    uint32_t number = 0;
    if (take(label) && take(prefix) &&
        std::from_chars(line.data(), line.data() + line.size(), number).ec == std::errc()) {
      return number;
    }
  }
  return {};
}

bool has_any(std::string_view text, std::initializer_list<std::string_view> signs) {
  return std::any_of(signs.begin(), signs.end(),
                     [&](std::string_view sign) { return text.find(sign) != text.npos; });
}

}  // namespace

std::string_view to_utf8(std::string_view bytes, std::string& storage) {
  const bool little = bytes.starts_with("\xff\xfe") || starts_as_utf16(bytes, 0);
  if (little || bytes.starts_with("\xfe\xff") || starts_as_utf16(bytes, 1)) {
    convert_utf16(bytes, little ? 0 : 1, storage);
    bytes = storage;
  }
  return bytes.substr(bytes.starts_with("\ufeff") ? 3 : 0);
}

InputForm classify(std::string_view utf8) {
  // A module's header has a zero byte in its version and four in its last word.
  const std::string_view head = utf8.substr(0, 4 * binary::kHeaderWords);
  if (std::any_of(head.begin(), head.end(), is_control)) return InputForm::Binary;
  std::string_view text = utf8;
  skip_spaces(text);
  for (const std::string_view start : {";", "%", "!", "Op", "spil"}) {
    if (text.starts_with(start)) return InputForm::Assembly;
  }
  if (find_hex_module(text)) return InputForm::HexArray;
  if (has_any(utf8, {"OpCapability", "OpMemoryModel"})) return InputForm::OtherText;
  if (has_any(utf8, {"#version"})) return InputForm::Glsl;
  if (has_any(utf8, {"SV_", "cbuffer", "float4", "float3", "[numthreads", "[shader("})) {
    return InputForm::Hlsl;
  }
  if (has_any(utf8, {"void main", "gl_", "layout(", "layout (", "vec4"})) return InputForm::Glsl;
  return InputForm::OtherText;
}

std::optional<uint32_t> stated_version(std::string_view utf8) {
  const std::optional<uint32_t> minor = header_field(utf8, "Version:", "1.");
  if (!minor || *minor > (binary::kNewestVersion >> 8 & 0xff)) return {};
  return 0x10000 | *minor << 8;
}

std::optional<uint32_t> stated_bound(std::string_view utf8) {
  return header_field(utf8, "Bound:", "");
}

Result<std::vector<uint32_t>> read_hex_array(std::string_view utf8, std::string_view file_name) {
  Diagnostics diagnostics;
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
                                    ", found ", in_quotes(token)));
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

}  // namespace spry::text
