#include "support/strings.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace spry {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// Levenshtein distance, ignoring case; or `limit` once it is sure to reach that.
size_t edit_distance(std::string_view a, std::string_view b, size_t limit) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (lower(letter) != lower(b[j - 1]));
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
    if (*std::min_element(row.begin(), row.end()) >= limit) return limit;
  }
  return row.back();
}

}  // namespace

void Piece::append_to(std::string& out) const {
  switch (kind_) {
    case Kind::Text: out += text_; break;
    case Kind::Letter: out += static_cast<char>(number_); break;
    case Kind::Signed: out += std::to_string(static_cast<int64_t>(number_)); break;
    case Kind::Unsigned: out += std::to_string(number_); break;
  }
}

void append_pieces(std::string& out, std::initializer_list<Piece> pieces) {
  for (const Piece& piece : pieces) piece.append_to(out);
}

std::string concat_pieces(std::initializer_list<Piece> pieces) {
  std::string out;
  append_pieces(out, pieces);
  return out;
}

std::string hex(uint64_t value, int digits) {
  std::string out;
  for (; value != 0 || digits > 0; value >>= 4, --digits) out += "0123456789abcdef"[value & 15];
  out += "x0";
  std::reverse(out.begin(), out.end());
  return out;
}

std::string_view nearest_spelling(std::string_view word,
                                  std::span<const std::string_view> candidates) {
  std::string_view best;
  size_t best_distance = std::min<size_t>(word.size() / 3, 4) + 2;
  for (std::string_view candidate : candidates) {
    const size_t gap =
        std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size());
    if (gap >= best_distance) continue;
    if (const size_t distance = edit_distance(word, candidate, best_distance);
        distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace spry
