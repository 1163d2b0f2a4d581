// The ids of a text that is being assembled. Until the end, an id is the index of its symbol.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/words.hpp"
#include "grammar/grammar.hpp"
#include "support/hash_index.hpp"
#include "text/diagnostics.hpp"
#include "text/numbers.hpp"
#include "text/padded.hpp"

namespace spry::text {

/// Instructions whose ids are still symbols.
struct Code {
  struct Origin {
    uint32_t start;  // in `words`
    const char* at;  // in the source
  };

  std::vector<uint32_t> words;
  std::vector<uint32_t> id_positions;
  std::vector<Origin> origins;  // ascending; empty unless the job asks for them

  uint32_t size() const { return uint32_t(words.size()); }
  [[gnu::always_inline]] void add_id(uint32_t symbol) {
    id_positions.push_back(size());
    words.push_back(symbol);
  }
  void clear() {
    words.clear();
    id_positions.clear();
    origins.clear();
  }
  /// Where the instruction with this word is written, or null.
  const char* origin_of(size_t offset) const;
};

struct Symbol {
  std::string_view spelling;         // its first mention; empty if the text has no name for it
  uint64_t key = 0;                  // a spelling of up to eight bytes, which compares quicker
  const char* definition = nullptr;  // in the source
  uint32_t type = 0;
  uint32_t declaration = 0;  // where Symbols keeps its instruction, plus one
  uint32_t number = 0;       // the final id
  grammar::ExtSet ext_set = grammar::ExtSet::Unknown;
  bool is_import = false;
  bool is_numbered = false;  // by its spelling
  bool decorated = false;
  bool maybe_defined = false;  // by raw words, or by a statement with a mistake
};

class Symbols {
 public:
  void reset(size_t expected);

  uint32_t size() const { return count_; }
  Symbol& operator[](uint32_t index) { return symbols_[index]; }
  const Symbol& operator[](uint32_t index) const { return symbols_[index]; }

  /// `spelling` is a part of the padded source.
  [[gnu::always_inline]] uint32_t intern(std::string_view spelling) {
    if (spelling.size() > 8) return intern_long(spelling);
    const uint64_t key = first_bytes(spelling);
    const uint32_t found =
        index_.intern(key, count_, [&](uint32_t other) { return symbols_[other].key == key; });
    return found == count_ ? add(spelling, key) : found;
  }
  uint32_t add_unnamed() { return add({}, 0); }

  /// Keeps a copy of the instruction that defines the symbol.
  void declare(uint32_t symbol, binary::Words instruction);
  /// Keeps what the literals of later instructions depend on, if this instruction defines it.
  void note_number_type_or_import(binary::Words instruction) {
    const Op op = binary::opcode_of(instruction[0]);
    if (op == Op::TypeInt || op == Op::TypeFloat) declare(instruction[1], instruction);
    if (op == Op::ExtInstImport) note_import(instruction);
  }
  /// Empty if there is none.
  binary::Words declaration(uint32_t symbol) const {
    const uint32_t at = symbols_[symbol].declaration;
    if (at == 0) return {};
    return {&declarations_[at - 1], binary::length_of(declarations_[at - 1])};
  }

  /// Gives each symbol that is spelled as a number that number, and the others the gaps in order.
  /// Those that are `skipped` get none. Gives the bound.
  uint32_t assign_numbers(Dialect dialect, Diagnostics& diagnostics,
                          const std::vector<bool>& skipped = {});

  /// Replaces the symbols in `code` by their numbers.
  void renumber(Code& code) const {
    for (const uint32_t at : code.id_positions) code.words[at] = symbols_[code.words[at]].number;
  }

 private:
  uint32_t intern_long(std::string_view spelling);
  uint32_t add(std::string_view spelling, uint64_t key) {
    Symbol& symbol = symbols_.emplace_back();
    symbol.spelling = spelling;
    symbol.key = key;
    return count_++;
  }
  void note_import(binary::Words instruction);

  std::vector<Symbol> symbols_;  // the first stands for no id
  uint32_t count_ = 0;
  HashIndex index_;
  std::vector<uint32_t> declarations_;
  std::vector<bool> taken_;
};

/// Whether an id's spelling is a percent sign and digits.
inline bool is_numeric(std::string_view spelling) {
  for (size_t i = 1; i < spelling.size(); ++i) {
    if (spelling[i] < '0' || spelling[i] > '9') return false;
  }
  return spelling.size() > 1;
}

}  // namespace spry::text
