#include "binary/words.hpp"

#include <algorithm>

#include "grammar/grammar.hpp"
#include "support/strings.hpp"

namespace spry::binary {
namespace {

constexpr uint32_t swapped(uint32_t word) {
  return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

Error malformed(std::string message, size_t offset) {
  return {std::move(message), offset, ErrorCode::Malformed};
}

}  // namespace

Result<Header> read_header(Words& words, std::vector<uint32_t>& storage) {
  if (words.empty()) return malformed("not SPIR-V: the input is empty", 0);
  const bool other_order = words[0] == swapped(kMagic);
  if (words[0] != kMagic && !other_order) {
    return malformed(concat("not SPIR-V: it starts with ", hex(words[0], 8),
                            " in place of the magic number ", hex(kMagic, 8)),
                     0);
  }
  if (words.size() < kHeaderWords) {
    return malformed("truncated: the header needs 5 words", words.size());
  }
  if (other_order) {
    storage.assign(words.begin(), words.end());
    swap_bytes(storage);
    words = storage;
  }
  const uint32_t version = words[1];
  if ((version & 0xffff00ff) != 0x10000 || version > kNewestVersion) {
    return malformed(concat("the version word ", hex(version, 8), " is not SPIR-V 1.0 to 1.6"), 1);
  }
  return Header{version, words[2], words[3], words[4], other_order};
}

void swap_bytes(std::span<uint32_t> words) {
  for (uint32_t& word : words) word = swapped(word);
}

Error bad_length(Words words, size_t offset) {
  const std::string_view name = grammar::name(opcode_of(words[offset]));
  const uint32_t length = length_of(words[offset]);
  if (length == 0) return malformed(concat(name, " has a word count of 0"), offset);
  return malformed(concat("truncated: ", name, " has ", length,
                          " words, but the module ends after ", words.size() - offset),
                   offset);
}

void append_string(std::vector<uint32_t>& out, std::string_view text) {
  const size_t start = out.size();
  out.resize(start + text.size() / 4 + 1);
  std::copy(text.begin(), text.end(), reinterpret_cast<char*>(&out[start]));
}

}  // namespace spry::binary
