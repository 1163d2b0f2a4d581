#include "text/symbols.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace spry::text {

const char* Code::origin_of(size_t offset) const {
  const auto next = std::partition_point(origins.begin(), origins.end(),
                                         [&](const Origin& each) { return each.start <= offset; });
  return next == origins.begin() || offset >= size() ? nullptr : next[-1].at;
}

void Symbols::reset(size_t expected) {
  symbols_.assign(1, Symbol{});
  count_ = 1;
  index_.reset(expected);
  declarations_.clear();
}

uint32_t Symbols::intern_long(std::string_view spelling) {
  const uint32_t found = index_.intern(hash_padded(spelling), count_, [&](uint32_t other) {
    return symbols_[other].spelling.size() == spelling.size() &&
           equal_padded(symbols_[other].spelling, spelling);
  });
  return found == count_ ? add(spelling, 0) : found;
}

void Symbols::note_import(binary::Words instruction) {
  Symbol& symbol = symbols_[instruction[1]];
  symbol.is_import = true;
  symbol.ext_set = grammar::ext_set(binary::read_string(instruction.subspan(2)));
}

void Symbols::declare(uint32_t symbol, binary::Words instruction) {
  symbols_[symbol].declaration = uint32_t(declarations_.size() + 1);
  declarations_.insert(declarations_.end(), instruction.begin(), instruction.end());
}

uint32_t Symbols::assign_numbers(Dialect dialect, Diagnostics& diagnostics,
                                 const std::vector<bool>& skipped) {
  // The gaps that get filled all lie below the number of symbols.
  taken_.assign(symbols_.size() + 1, false);
  uint32_t largest = 0;
  for (Symbol& symbol : symbols_) {
    symbol.is_numbered = is_numeric(symbol.spelling);
    if (!symbol.is_numbered) continue;
    const uint64_t number =
        parse_number(symbol.spelling.substr(1), kU32, dialect).value_or(UINT32_MAX);
    if (number == UINT32_MAX || (number == 0 && dialect == Dialect::Readable)) {
      diagnostics.add(symbol.spelling, concat("a numeric id lies between 1 and ", UINT32_MAX - 1,
                                              ", and has no leading zero"));
    }
    symbol.number = uint32_t(number);
    if (number < taken_.size()) taken_[number] = true;
    largest = std::max(largest, symbol.number);
  }
  uint32_t last = 0;
  for (uint32_t i = 1; i < size(); ++i) {
    if (symbols_[i].is_numbered || (!skipped.empty() && skipped[i])) continue;
    do {
      ++last;
    } while (taken_[last]);
    symbols_[i].number = last;
  }
  return std::max(largest, last) + 1;
}

}  // namespace spry::text
