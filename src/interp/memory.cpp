#include "interp/memory.hpp"

#include <algorithm>

#include "grammar/grammar.hpp"
#include "support/strings.hpp"

namespace spry::interp {
namespace {

using grammar::OperandKind;

struct SpaceName {
  std::string_view name;
  int numbers;  // how many of `first` and `second` its name always has
  OperandKind first_kind = OperandKind::LiteralInteger;
};

constexpr std::array<SpaceName, 12> kSpaceNames = {{
    {"binding", 2},
    {"push", 0},
    {"record", 0},
    {"device", 0},
    {"heap", 1},
    {"argument", 1},
    {"in", 1},
    {"in", 1, OperandKind::BuiltIn},
    {"out", 1},
    {"out", 1, OperandKind::BuiltIn},
    {"payload", 1, OperandKind::StorageClass},
    {"reply", 1},
}};

bool parse_field(std::optional<std::string_view> text, OperandKind kind, uint32_t& field) {
  if (!text) return true;
  if (kind != OperandKind::LiteralInteger) {
    const grammar::Enumerant* enumerant = grammar::find(kind, *text);
    field = enumerant ? enumerant->value : 0;
    return enumerant != nullptr;
  }
  const auto number = parse_scalar(Format::U32, *text);
  field = static_cast<uint32_t>(number.value_or(0));
  return number.has_value();
}

}  // namespace

std::optional<std::string_view> split_off(std::string_view& text, char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

std::string to_string(const Key& key) {
  const SpaceName& space = kSpaceNames[static_cast<size_t>(key.space)];
  std::string text(space.name);
  if (space.first_kind != OperandKind::LiteralInteger) {
    append(text, '.', grammar::name(space.first_kind, key.first));
  } else if (space.numbers > 0) {
    append(text, '.', key.first);
  }
  if (space.numbers > 1 || key.second) append(text, '.', key.second);
  if (key.element) append(text, '[', key.element, ']');
  return text;
}

std::optional<Key> parse_key(std::string_view text) {
  auto element = split_off(text, '[');
  if (element && split_off(*element, ']') != "") return std::nullopt;
  auto first = split_off(text, '.');
  const auto second = first ? split_off(*first, '.') : std::nullopt;
  const int numbers = first.has_value() + second.has_value();
  for (size_t i = 0; i < kSpaceNames.size(); ++i) {
    const SpaceName& space = kSpaceNames[i];
    if (text != space.name || numbers < space.numbers || (numbers && !space.numbers)) continue;
    Key key{static_cast<Space>(i)};
    if (parse_field(first, space.first_kind, key.first) &&
        parse_field(second, OperandKind::LiteralInteger, key.second) &&
        parse_field(element, OperandKind::LiteralInteger, key.element)) {
      return key;
    }
  }
  return std::nullopt;
}

Buffer::Buffer(std::span<const uint32_t> words) : size(words.size_bytes()) {
  for (size_t i = 0; i < words.size(); ++i) write(4 * i, Format::U32, known(words[i]));
}

Buffer::Bytes Buffer::copy_out(uint64_t offset, unsigned count) const {
  Bytes bytes;
  for (unsigned i = 0; i < count;) {
    const auto page = pages_.find((offset + i) / kPageBytes);
    do {
      if (page != pages_.end()) bytes[i] = page->second[(offset + i) % kPageBytes];
    } while (++i < count && (offset + i) % kPageBytes);
  }
  return bytes;
}

void Buffer::copy_in(uint64_t offset, unsigned count, const Bytes& bytes) {
  for (unsigned i = 0; i < count;) {
    Page& page = pages_[(offset + i) / kPageBytes];
    do {
      page[(offset + i) % kPageBytes] = bytes[i];
    } while (++i < count && (offset + i) % kPageBytes);
  }
}

Cell Buffer::read(uint64_t offset, Format format) const {
  return gather(copy_out(offset, info(format).bytes).data(), format);
}

void Buffer::write(uint64_t offset, Format format, Cell cell) {
  Bytes bytes;
  scatter(bytes.data(), format, cell);
  copy_in(offset, info(format).bytes, bytes);
}

void Buffer::fill(uint64_t offset, Format format, Cell cell) {
  Bytes bytes = copy_out(offset, info(format).bytes);
  Bytes fresh;
  scatter(fresh.data(), format, cell);
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i].flags & kAbsent) bytes[i] = fresh[i];
  }
  copy_in(offset, info(format).bytes, bytes);
}

std::vector<Buffer::Entry> Buffer::entries() const {
  const auto continues = [](Byte byte) {
    return !(byte.flags & kAbsent) && byte.starts == Format::None;
  };
  std::vector<Entry> entries;
  uint64_t next = 0;
  for (const auto& [number, page] : pages_) {
    for (uint64_t i = 0; i < kPageBytes; ++i) {
      const uint64_t offset = number * kPageBytes + i;
      if (offset < next || (page[i].flags & kAbsent)) continue;
      // What is left of a partly overwritten scalar comes byte by byte.
      Format format = page[i].starts == Format::None ? Format::U8 : page[i].starts;
      const Bytes bytes = copy_out(offset, info(format).bytes);
      if (!std::all_of(bytes.begin() + 1, bytes.begin() + info(format).bytes, continues)) {
        format = Format::U8;
      }
      entries.push_back({offset, {format, gather(bytes.data(), format)}});
      next = offset + info(format).bytes;
    }
  }
  return entries;
}

std::optional<std::vector<uint32_t>> Buffer::words() const {
  if (!size) return std::nullopt;
  std::vector<uint32_t> words;
  for (uint64_t offset = 0; offset + 4 <= *size; offset += 4) {
    const Cell cell = read(offset, Format::U32);
    if (!cell.defined()) return std::nullopt;
    words.push_back(static_cast<uint32_t>(cell.bits));
  }
  return words;
}

uint64_t Buffer::extent() const {
  if (pages_.empty()) return 0;
  const auto& [number, page] = *pages_.rbegin();
  uint64_t used = kPageBytes;
  while (used && (page[used - 1].flags & kAbsent)) --used;
  return number * kPageBytes + used;
}

void Buffer::extend_as(const Buffer& other) {
  if (other.extent() > extent()) pages_.try_emplace((other.extent() - 1) / kPageBytes + 1);
}

void merge(Memory& memory, const Memory& more) {
  for (const auto& [key, source] : more) {
    const auto [place, is_new] = memory.try_emplace(key, source);
    if (is_new) continue;
    Buffer& target = place->second;
    if (!target.size) target.size = source.size;
    for (const auto& [offset, scalar] : source.entries()) {
      target.fill(offset, scalar.format, scalar.cell);
    }
  }
}

}  // namespace spry::interp
