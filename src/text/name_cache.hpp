// Remembers the grammar's answers for names, as a text repeats a few of them many times. With
// std::unordered_map for opcodes, and no cache for the rest, assembling takes 1.4 times as long.
#pragma once

#include <array>
#include <string_view>

#include "grammar/grammar.hpp"
#include "text/padded.hpp"

namespace spry::text {

/// Names are padded.
class NameCache {
 public:
  const grammar::InstructionInfo* opcode(std::string_view name) {
    return lookup(opcodes_, 0, name, [&] { return grammar::find(name); });
  }
  const grammar::Enumerant* enumerant(grammar::OperandKind kind, std::string_view name) {
    return lookup(enumerants_, uint8_t(kind), name, [&] { return grammar::find(kind, name); });
  }
  const grammar::InstructionInfo* extended(grammar::ExtSet set, std::string_view name) {
    return lookup(opcodes_, uint8_t(set) + 1, name, [&] { return grammar::find(set, name); });
  }

 private:
  template <class Row>
  struct Entry {
    char name[kBlock] = {};
    uint8_t size = 0;
    uint8_t kind = 0;
    const Row* row = nullptr;
  };
  template <class Row>
  using Table = std::array<Entry<Row>, 256>;

  template <class Row, class Find>
  static const Row* lookup(Table<Row>& table, uint8_t kind, std::string_view name, Find find) {
    if (name.empty()) return nullptr;
    const uint64_t sample =
        first_bytes(name) + (name.size() << 16 | uint8_t(name.back()) << 8 | kind);
    Entry<Row>& entry = table[sample * 0x9e3779b97f4a7c15 >> 56];
    if (entry.kind == kind && equal_padded({entry.name, entry.size}, name)) return entry.row;
    if (name.size() > kBlock) return find();
    entry = {{}, uint8_t(name.size()), kind, find()};
    std::memcpy(entry.name, name.data(), kBlock);
    return entry.row;
  }

  Table<grammar::InstructionInfo> opcodes_;
  Table<grammar::Enumerant> enumerants_;
};

}  // namespace spry::text
