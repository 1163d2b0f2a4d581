// The physical layout of a module: its header, its instructions' first words, and strings.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "spry/instructions.hpp"

namespace spry::binary {

// Strings are viewed in place, in words of the host's order.
static_assert(std::endian::native == std::endian::little, "spry needs a little-endian host");

using Words = std::span<const uint32_t>;

inline constexpr uint32_t kMagic = 0x07230203;
inline constexpr uint32_t kHeaderWords = 5;
inline constexpr uint32_t kNewestVersion = 0x10600;
inline constexpr uint32_t kMaxInstructionWords = 0xffff;
/// The specification's universal limit on the id bound.
inline constexpr uint32_t kDefaultMaxIdBound = 0x3fffff;

using Header = ModuleHeader;

/// Checks the length, the magic number and the version. If the module is in the other byte order,
/// `words` is pointed at a copy in the host's, which `storage` keeps.
Result<Header> read_header(Words& words, std::vector<uint32_t>& storage);

void swap_bytes(std::span<uint32_t> words);

constexpr Op opcode_of(uint32_t first_word) { return static_cast<Op>(first_word & 0xffff); }
constexpr uint32_t length_of(uint32_t first_word) { return first_word >> 16; }
constexpr uint32_t first_word(Op op, size_t length) {
  return static_cast<uint32_t>(length) << 16 | static_cast<uint32_t>(op);
}

/// Why the instruction at `offset` does not fit in the module: its length is zero or too long.
Error bad_length(Words words, size_t offset);

/// How many words the string at the start of `words` takes; zero if it does not end there.
inline uint32_t string_words(Words words) {
  for (size_t i = 0; i < words.size(); ++i) {
    const bool has_zero_byte = ((words[i] - 0x01010101) & ~words[i] & 0x80808080) != 0;
    if (has_zero_byte) return static_cast<uint32_t>(i + 1);
  }
  return 0;
}

/// The string at the start of `words`, up to its terminator or their end.
inline std::string_view read_string(Words words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

/// Quicker than memcpy for the few words of an operand list. The two do not overlap.
inline void copy_words(Words from, uint32_t* to) {
  const size_t size = from.size();
  if (size > 4) {
    std::memcpy(to, from.data(), from.size_bytes());
  } else if (size > 0) {
    // These four cover every size, some more than once, and need no branch on it.
    to[0] = from[0];
    to[(size - 1) / 2] = from[(size - 1) / 2];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

void append_string(std::vector<uint32_t>& out, std::string_view text);

}  // namespace spry::binary
