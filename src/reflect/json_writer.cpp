#include "reflect/json_writer.hpp"

#include <bit>
#include <utility>

namespace spry::reflection {
namespace {

/// The bytes in the character of two or more that `text` begins with; zero if it is malformed.
size_t character_length(std::string_view text) {
  const auto length = size_t(std::countl_one(uint8_t(text[0])));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = uint8_t(text[0]) & 0x7f >> length;
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | uint32_t(byte & 0x3f);
  }
  constexpr uint32_t kLeast[] = {0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code >= kLeast[length - 2] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

}  // namespace

void JsonWriter::begin_item(std::string_view key) {
  if (levels_.empty()) return;
  Level& level = levels_.back();
  if (!std::exchange(level.is_empty, false)) out_ += level.flat ? ", " : ",";
  if (!level.flat) new_line();
  if (!key.empty()) out_.append(1, '"').append(key).append("\": ");
}

void JsonWriter::open(std::string_view key, char bracket, bool flat) {
  begin_item(key);
  out_ += bracket;
  levels_.push_back(
      {bracket == '{' ? '}' : ']', flat || (!levels_.empty() && levels_.back().flat)});
}

void JsonWriter::close() {
  const Level level = levels_.back();
  levels_.pop_back();
  if (!level.flat && !level.is_empty) new_line();
  out_ += level.closer;
}

void JsonWriter::text(std::string_view key, std::string_view value) {
  begin_item(key);
  out_ += '"';
  for (size_t at = 0; at < value.size(); ++at) {
    const auto byte = uint8_t(value[at]);
    if (byte >= 0x80) {
      const size_t length = character_length(value.substr(at));
      out_ += length ? value.substr(at, length) : "\\ufffd";
      if (length) at += length - 1;
    } else if (byte < 0x20) {
      append(out_, "\\u", hex(byte, 4).substr(2));
    } else {
      if (byte == '"' || byte == '\\') out_ += '\\';
      out_ += value[at];
    }
  }
  out_ += '"';
}

void JsonWriter::plain(std::string_view key, const Piece& value) {
  begin_item(key);
  value.append_to(out_);
}

}  // namespace spry::reflection
