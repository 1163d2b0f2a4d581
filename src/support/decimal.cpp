// The C library does the rounding. It is given whole digits and an exponent, as the decimal point
// is all that a locale can change.
#include "support/decimal.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <type_traits>
#include "support/ranges.hpp"

namespace spry {
namespace {

/// No number halfway between two doubles has more significant digits.
constexpr int kMaxDigits = 768;
/// With this exponent, any such digits are out of range.
constexpr int64_t kMaxExponent = 9999;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// It saturates at a size that no number of digits can offset.
std::optional<int64_t> read_exponent(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || !all_of(text, is_digit)) return {};
  int64_t value = 0;
  for (const char c : text) value = std::min(10 * value + (c - '0'), int64_t{1} << 56);
  return negative ? -value : value;
}

}  // namespace

template <class Float>
std::optional<Float> read_decimal(std::string_view text) {
  const size_t e = std::min(text.find_first_of("eE"), text.size());
  std::optional<int64_t> exponent = e == text.size() ? 0 : read_exponent(text.substr(e + 1));
  if (!exponent) return {};

  char plain[kMaxDigits + sizeof "1e-9999"];
  char* end = plain;
  bool in_fraction = false;
  for (const char c : text.substr(0, e)) {
    if (c == '.' && !in_fraction) {
      in_fraction = true;
      continue;
    }
    if (!is_digit(c)) return {};
    if (in_fraction) --*exponent;
    if (end > plain + kMaxDigits) {
      if (c != '0') end[-1] = '1';  // only breaks a tie
      ++*exponent;
    } else if (end != plain || c != '0') {
      *end++ = c;
    }
  }
  if (e == size_t{in_fraction}) return {};
  if (end == plain) return Float{0};

  *end++ = 'e';
  *std::to_chars(end, end + 5, std::clamp(*exponent, -kMaxExponent, kMaxExponent)).ptr = '\0';
  if constexpr (std::is_same_v<Float, float>) {
    return std::strtof(plain, nullptr);
  } else {
    return std::strtod(plain, nullptr);
  }
}

template std::optional<float> read_decimal(std::string_view);
template std::optional<double> read_decimal(std::string_view);

}  // namespace spry
