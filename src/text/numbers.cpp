#include "text/numbers.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "support/decimal.hpp"
#include "support/strings.hpp"

namespace spry::text {
namespace {

constexpr NumberType kF64 = {NumberType::Float, 64, 52};

constexpr uint64_t low_bits(int count) { return count >= 64 ? ~0ull : (1ull << count) - 1; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Widens the low `type.width` bits to whole words.
uint64_t extend(uint64_t bits, NumberType type) {
  bits &= low_bits(type.width);
  const bool negative = type.kind == NumberType::Signed && bits >> (type.width - 1);
  return negative ? (bits | ~low_bits(type.width)) & low_bits(32 * int(type.words())) : bits;
}

/// Removes a sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

bool take_prefix(std::string_view& text, char letter) {
  if (text.size() < 2 || text[0] != '0' || (text[1] | 0x20) != letter) return false;
  text.remove_prefix(2);
  return true;
}

template <class T>
bool parse_all(std::string_view text, T& value, int base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size();
}

bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

/// Nearly all integers are these: they fit in 31 bits and have nothing but digits.
std::optional<uint64_t> parse_small_decimal(std::string_view text) {
  if (text.empty() || text.size() > 9 || has_leading_zero(text)) return {};
  uint64_t value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return {};
    value = 10 * value + uint64_t(c - '0');
  }
  return value;
}

std::optional<uint64_t> parse_integer(std::string_view text, NumberType type, Dialect dialect) {
  const bool negative = take_sign(text);
  int base = 10;
  if (take_prefix(text, 'x')) {
    base = 16;
  } else if (dialect == Dialect::Readable && take_prefix(text, 'b')) {
    base = 2;
  } else if (has_leading_zero(text)) {
    if (dialect == Dialect::Readable) return {};
    base = 8;
  }
  uint64_t value = 0;
  if (!parse_all(text, value, base)) return {};
  if (negative) {
    if (type.kind != NumberType::Signed || value > 1ull << (type.width - 1)) return {};
    return extend(0 - value, type);
  }
  // Hexadecimal and binary give a bit pattern, which may include the sign bit.
  const bool keeps_sign_bit = type.kind == NumberType::Signed && (base == 10 || base == 8);
  if (value > low_bits(type.width - keeps_sign_bit)) return {};
  return extend(value, type);
}

/// A float's magnitude: `significand` times two to the `exponent`. Infinities and NaNs are the
/// numbers that their bits would stand for if the largest exponent were not special.
struct Magnitude {
  uint64_t significand = 0;
  int64_t exponent = 0;
};

int exponent_bits(NumberType type) { return type.width - 1 - type.fraction_bits; }
int bias(NumberType type) { return (1 << (exponent_bits(type) - 1)) - 1; }

/// The least magnitude that is not a finite number. E4M3 has no infinity, and only one NaN.
uint64_t first_special(NumberType type) {
  if (type.width == 8 && type.fraction_bits == 3) return 0x7f;
  return low_bits(exponent_bits(type)) << type.fraction_bits;
}

Magnitude unpack(uint64_t bits, NumberType type) {
  const auto biased = int64_t(bits >> type.fraction_bits);
  const uint64_t hidden = biased ? 1ull << type.fraction_bits : 0;
  return {hidden | (bits & low_bits(type.fraction_bits)),
          std::max<int64_t>(biased, 1) - bias(type) - type.fraction_bits};
}

std::optional<uint64_t> pack(Magnitude value, NumberType type, Dialect dialect) {
  if (value.significand == 0) return 0;
  const int zeros = std::countl_zero(value.significand);
  const uint64_t significand = value.significand << zeros;
  const int64_t biased = value.exponent - zeros + 63 + bias(type);
  if (biased > int64_t(low_bits(exponent_bits(type)))) return {};
  const int64_t dropped = 63 - type.fraction_bits + std::max<int64_t>(1 - biased, 0);
  if (dropped > 64) return 0;
  // The hidden bit, and a carry from rounding, each add one to the exponent.
  uint64_t bits = uint64_t(std::max<int64_t>(biased - 1, 0)) << type.fraction_bits;
  bits += significand >> (dropped - 1) >> 1;
  const uint64_t rest = significand & low_bits(int(dropped));
  const uint64_t half = 1ull << (dropped - 1);
  if (dialect == Dialect::Readable && (rest > half || (rest == half && bits & 1))) ++bits;
  if (bits > low_bits(type.width - 1)) return {};
  return bits;
}

/// Reads "1.8p+3".
std::optional<Magnitude> parse_hex_float(std::string_view text) {
  const size_t p = text.find_first_of("pP");
  if (p == text.npos) return {};
  std::string_view power = text.substr(p + 1);
  const bool negative_power = take_sign(power);
  uint32_t exponent = 0;
  if (!parse_all(power, exponent, 10)) return {};

  Magnitude value = {0, negative_power ? -int64_t(exponent) : int64_t(exponent)};
  bool in_fraction = false;
  bool has_digit = false;
  for (const char& c : text.substr(0, p)) {
    uint32_t digit = 0;
    if (c == '.' && !in_fraction) {
      in_fraction = true;
      continue;
    }
    if (!parse_all({&c, 1}, digit, 16)) return {};
    has_digit = true;
    if (value.significand >> 60) {
      value.significand |= digit != 0;  // far below the last bit of any format, but breaks a tie
      value.exponent += 4;
    } else {
      value.significand = value.significand << 4 | digit;
    }
    if (in_fraction) value.exponent -= 4;
  }
  return has_digit ? std::optional(value) : std::nullopt;
}

template <class Float, class Bits>
std::optional<uint64_t> parse_decimal_as(std::string_view text) {
  const std::optional<Float> value = read_decimal<Float>(text);
  if (!value || std::isinf(*value)) return {};
  return std::bit_cast<Bits>(*value);
}

std::optional<uint64_t> parse_decimal(std::string_view text, NumberType type, Dialect dialect) {
  const bool through_double = type == kF64 || (type != kF32 && dialect == Dialect::Readable);
  std::optional<uint64_t> bits = through_double ? parse_decimal_as<double, uint64_t>(text)
                                                : parse_decimal_as<float, uint32_t>(text);
  if (!bits || type.width >= 32) return bits;
  bits = pack(unpack(*bits, through_double ? kF64 : kF32), type, dialect);
  return bits && *bits < first_special(type) ? bits : std::nullopt;
}

std::optional<uint64_t> parse_float(std::string_view text, NumberType type, Dialect dialect) {
  const uint64_t sign = uint64_t(take_sign(text)) << (type.width - 1);
  std::optional<uint64_t> bits;
  if (!take_prefix(text, 'x')) {
    bits = parse_decimal(text, type, dialect);
  } else if (const std::optional<Magnitude> value = parse_hex_float(text)) {
    bits = pack(*value, type, dialect);
  }
  if (bits) *bits |= sign;
  return bits;
}

// The functions below print a magnitude, and leave room for a sign and a ".0".
constexpr size_t kRoom = kMaxNumberLength - 3;

char* print_hex_float(char* out, uint64_t bits, NumberType type) {
  const Magnitude value = unpack(bits, type);
  if (value.significand == 0) return std::copy_n("0x0p+0", 6, out);
  const int zeros = std::countl_zero(value.significand);
  uint64_t fraction = value.significand << zeros << 1;
  out = std::copy_n("0x1.", fraction ? 4 : 3, out);
  for (; fraction; fraction <<= 4) *out++ = "0123456789abcdef"[fraction >> 60];
  const int64_t exponent = value.exponent + 63 - zeros;
  out = std::copy_n("p+", exponent < 0 ? 1 : 2, out);
  return std::to_chars(out, out + 5, exponent).ptr;
}

double to_double(uint64_t bits, NumberType type) {
  if (type == kF32) return std::bit_cast<float>(uint32_t(bits));
  const Magnitude value = unpack(bits, type);
  return std::ldexp(double(value.significand), int(value.exponent));
}

/// The fewest digits that read back as the same bits.
char* print_shortest(char* out, uint64_t bits, NumberType type) {
  const double value = to_double(bits, type);
  if (type == kF64) return std::to_chars(out, out + kRoom, value).ptr;
  if (type == kF32) return std::to_chars(out, out + kRoom, float(value)).ptr;
  for (int digits = 1;; ++digits) {
    char* end = std::to_chars(out, out + kRoom, value, std::chars_format::general, digits).ptr;
    if (parse_decimal({out, end}, type, Dialect::Readable) == bits) return end;
  }
}

char* print_float(char* out, uint64_t bits, NumberType type, Dialect dialect) {
  const bool subnormal = bits != 0 && bits >> type.fraction_bits == 0;
  const bool standard = dialect == Dialect::Standard;
  if (bits >= first_special(type) || subnormal || (standard && type.width < 32)) {
    return print_hex_float(out, bits, type);
  }
  const double value = to_double(bits, type);
  char* end = nullptr;
  if (value < 1e9 && value == double(uint32_t(value))) {
    end = std::to_chars(out, out + kRoom, uint32_t(value)).ptr;
  } else if (standard) {
    const int digits = type == kF32 ? 9 : 17;
    end = std::to_chars(out, out + kRoom, value, std::chars_format::general, digits).ptr;
  } else {
    end = print_shortest(out, bits, type);
  }
  return !standard && std::all_of(out, end, is_digit) ? std::copy_n(".0", 2, end) : end;
}

}  // namespace

const FloatFormat* float_format(binary::Words declaration) {
  if (declaration.size() < 3 || binary::opcode_of(declaration[0]) != Op::TypeFloat) return nullptr;
  for (const FloatFormat& format : kFloatFormats) {
    const bool same_encoding = declaration.size() > 3
                                   ? format.encoding == FPEncoding(declaration[3])
                                   : !format.encoding.has_value();
    if (format.width == declaration[2] && same_encoding) return &format;
  }
  return nullptr;
}

NumberType number_type(binary::Words declaration) {
  if (declaration.size() == 4 && binary::opcode_of(declaration[0]) == Op::TypeInt) {
    if (declaration[2] == 0 || declaration[2] > 64) return {};
    return {declaration[3] ? NumberType::Signed : NumberType::Unsigned, uint8_t(declaration[2])};
  }
  const FloatFormat* format = float_format(declaration);
  return format ? NumberType{NumberType::Float, format->width, format->fraction_bits}
                : NumberType{};
}

std::string describe(NumberType type) {
  constexpr std::string_view kKinds[] = {"", "unsigned integer", "signed integer", "float"};
  return concat(type.width == 8 ? "an " : "a ", type.width, "-bit ", kKinds[type.kind]);
}

std::optional<uint64_t> read_number(binary::Words words, NumberType type) {
  if (!type || words.size() != type.words()) return {};
  const uint64_t bits = words[0] | (words.size() > 1 ? uint64_t(words[1]) << 32 : 0);
  return bits == extend(bits, type) ? std::optional(bits) : std::nullopt;
}

std::optional<uint64_t> parse_number(std::string_view text, NumberType type, Dialect dialect) {
  if (type.kind != NumberType::Float && type.width >= 32) {
    if (const std::optional<uint64_t> value = parse_small_decimal(text)) return value;
  }
  return type.kind == NumberType::Float ? parse_float(text, type, dialect)
                                        : parse_integer(text, type, dialect);
}

std::string why_not_a_number(std::string_view text, NumberType type, Dialect dialect) {
  const bool is_float = type.kind == NumberType::Float;
  take_sign(text);
  if (parse_number(text, is_float ? kF64 : NumberType{NumberType::Unsigned, 64}, dialect)) {
    return concat("is out of range for ", describe(type));
  }
  std::string reason = concat("is not ", describe(type));
  if (!is_float && dialect == Dialect::Readable && has_leading_zero(text)) {
    reason += "; drop the leading zero, as the readable IL has no octal";
  } else if (is_float && take_prefix(text, 'x') && text.find_first_of("pP") == text.npos) {
    reason += "; a hexadecimal float needs an exponent, as in 0x1.8p+1";
  } else if (is_float && (text == "inf" || text == "nan")) {
    append(reason, "; write 0x1", text == "nan" ? ".8" : "", "p+", bias(type) + 1);
  }
  return reason;
}

char* print_number(char* out, uint64_t bits, NumberType type, Dialect dialect) {
  const bool negative = type.kind != NumberType::Unsigned && (bits >> (type.width - 1) & 1);
  if (negative) *out++ = '-';
  if (type.kind == NumberType::Float) {
    return print_float(out, bits & low_bits(type.width - 1), type, dialect);
  }
  return std::to_chars(out, out + kRoom, negative ? (0 - bits) & low_bits(type.width) : bits).ptr;
}

}  // namespace spry::text
