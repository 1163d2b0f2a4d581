// Unicode: UTF-16, byte-order marks and spaces.
#include "text/input/input.hpp"
#include "text/lexer.hpp"

namespace spry {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Whether the first characters are ASCII in UTF-16, with their low byte at offset `low`.
bool starts_as_utf16(std::string_view bytes, size_t low) {
  if (bytes.size() < 8) return false;
  for (size_t i = 0; i < 8; i += 2) {
    if (text::is_control(bytes[i + low]) || bytes[i + 1 - low] != 0) return false;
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

}  // namespace

bool text::is_control(char c) {
  return uint8_t(c) < ' ' && !is_space(c) && c != '\x1a' && c != '\x1b';
}

void text::skip_spaces(std::string_view& text) {
  while (!text.empty()) {
    const size_t size = text[0] & 0x80 ? text::unusual_space(text) : is_space(text[0]);
    if (size == 0) break;
    text.remove_prefix(size);
  }
}

std::string_view to_utf8(std::string_view bytes, std::string& storage) {
  const bool little = bytes.starts_with("\xff\xfe") || starts_as_utf16(bytes, 0);
  if (little || bytes.starts_with("\xfe\xff") || starts_as_utf16(bytes, 1)) {
    convert_utf16(bytes, little ? 0 : 1, storage);
    bytes = storage;
  }
  return bytes.substr(bytes.starts_with("\ufeff") ? 3 : 0);
}

}  // namespace spry
