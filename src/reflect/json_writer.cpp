#include "reflect/json_writer.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <charconv>
#include <cstring>
#include <utility>

#include "support/strings.hpp"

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

void JsonWriter::grow(size_t bytes) {
  const auto used = size_t(at_ - out_.data());
  out_.resize(std::max<size_t>(2 * used + bytes, 4096));
  at_ = out_.data() + used;
  end_ = out_.data() + out_.size();
}

void JsonWriter::new_line() {
  put("\n");
  std::memset(at_, ' ', 2 * kMaxDepth);
  at_ += 2 * depth_;
}

void JsonWriter::begin_line() {
  if (!is_empty_) put(",");
  if (depth_ && !flat_depth_) new_line();
}

void JsonWriter::push(char bracket, bool flat) {
  assert(depth_ < kMaxDepth);
  *at_++ = bracket;
  closers_[depth_++] = bracket == '{' ? '}' : ']';
  flat_depth_ += flat || flat_depth_;
  is_empty_ = true;
}

void JsonWriter::close() {
  make_room(kItemRoom);
  --depth_;
  if (flat_depth_) {
    --flat_depth_;
  } else if (!is_empty_) {
    new_line();
  }
  *at_++ = closers_[depth_];
  is_empty_ = false;
}

void JsonWriter::quote(std::string_view value) {
  make_room(6 * value.size() + 2);
  char* out = at_;
  *out++ = '"';
  for (size_t i = 0; i < value.size(); ++i) {
    const auto byte = uint8_t(value[i]);
    if (byte >= 0x20 && byte < 0x80) [[likely]] {
      if (byte == '"' || byte == '\\') *out++ = '\\';
      *out++ = char(byte);
      continue;
    }
    const size_t length = character_length(value.substr(i));
    const std::string text = length ? std::string(value.substr(i, length))
                                    : "\\u" + hex(byte < 0x20 ? byte : 0xfffd, 4).substr(2);
    out = std::copy(text.begin(), text.end(), out);
    if (length) i += length - 1;
  }
  *out++ = '"';
  at_ = out;
}

void JsonWriter::put_number(uint64_t value) { at_ = std::to_chars(at_, end_, value).ptr; }

std::string JsonWriter::take() {
  out_.resize(size_t(at_ - out_.data()));
  return std::move(out_ += '\n');
}

}  // namespace spry::reflection
