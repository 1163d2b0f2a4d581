#include "interp/scalar.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <limits>

#include "support/decimal.hpp"
#include "support/strings.hpp"

namespace spry::interp {
namespace {

/// The shape of a binary floating-point format.
struct Shape {
  int fraction_bits;
  int bias;
  uint64_t sign;
  uint64_t infinity;

  explicit Shape(Format format)
      : fraction_bits(info(format).fraction_bits),
        bias((1 << (info(format).bits - fraction_bits - 2)) - 1),
        sign(uint64_t{1} << (info(format).bits - 1)),
        infinity((sign - 1) & ~low_bits(info(format).fraction_bits)) {}
};

/// A number with the sign of the exact sum: the largest part of Shewchuk's expansion.
double leading_part(std::array<double, 4> parts) {
  for (size_t next = 1; next < parts.size(); ++next) {
    for (size_t i = 0; i < next; ++i) {
      const double sum = parts[next] + parts[i], taken = sum - parts[next];
      parts[i] = (parts[next] - (sum - taken)) + (parts[i] - taken);
      parts[next] = sum;
    }
  }
  return *std::find_if(parts.rbegin(), parts.rend() - 1, [](double part) { return part != 0; });
}

template <class T>
std::optional<T> parse_all(std::string_view text, int base = 10) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_magnitude(Format format, std::string_view text) {
  const auto is = [&](std::string_view word) {
    return std::equal(text.begin(), text.end(), word.begin(), word.end(),
                      [](char letter, char lower) { return (letter | 0x20) == lower; });
  };
  if (is("inf") || is("infinity")) return std::numeric_limits<double>::infinity();
  if (is("nan")) return std::numeric_limits<double>::quiet_NaN();
  const std::optional<double> value = read_decimal<double>(text);
  if (!value || std::isinf(*value)) return std::nullopt;
  return format == Format::F32 ? *read_decimal<float>(text) : *value;  // never rounded twice
}

}  // namespace

double detail::decode_narrow(Format format, uint64_t bits) {
  if (!is_float(format)) return 0;
  const Shape shape(format);
  const uint64_t magnitude = bits & (shape.sign - 1);
  const uint64_t fraction = bits & low_bits(info(format).fraction_bits);
  const int exponent = static_cast<int>(magnitude >> shape.fraction_bits);
  double value = std::numeric_limits<double>::infinity();
  if (magnitude > shape.infinity) {
    value = std::numeric_limits<double>::quiet_NaN();
  } else if (magnitude < shape.infinity) {
    const uint64_t leading_one = uint64_t{exponent != 0} << shape.fraction_bits;
    value = std::ldexp(static_cast<double>(leading_one | fraction),
                       std::max(exponent, 1) - shape.bias - shape.fraction_bits);
  }
  return bits & shape.sign ? -value : value;
}

uint64_t encode_float(Format format, double value, FPRoundingMode mode) {
  if (format == Format::F64) return std::bit_cast<uint64_t>(value);
  if (!is_float(format)) return 0;
  const Shape shape(format);
  const uint64_t sign = std::signbit(value) ? shape.sign : 0;
  if (std::isnan(value)) return shape.infinity | uint64_t{1} << (shape.fraction_bits - 1);
  if (std::isinf(value)) return sign | shape.infinity;
  if (value == 0) return sign;

  const int exponent = std::max(std::ilogb(value), 1 - shape.bias);
  const double units = std::ldexp(std::fabs(value), shape.fraction_bits - exponent);
  const auto whole = static_cast<uint64_t>(units);
  const double rest = units - static_cast<double>(whole);
  const bool nearest = mode == FPRoundingMode::RTE;
  const bool outward = mode == (sign ? FPRoundingMode::RTN : FPRoundingMode::RTP);
  const bool up = nearest ? rest > 0.5 || (rest == 0.5 && whole % 2) : outward && rest > 0;
  // The leading one, and a carry out of the fraction, add to the exponent field.
  const uint64_t field = static_cast<uint64_t>(exponent + shape.bias - 1) << shape.fraction_bits;
  return sign | std::min(field + whole + up, shape.infinity - !(nearest || outward));
}

double detail::round_in_mode(Format format, double value, FloatMode mode) {
  const uint64_t bits =
      encode_float(format, value, mode.truncates ? FPRoundingMode::RTZ : FPRoundingMode::RTE);
  const bool flushes = mode.flushes && !(bits & Shape(format).infinity);
  return flushes ? std::copysign(0, value) : decode_float(format, bits);
}

double detail::truncated_sum(double a, double b) {
  if (std::fabs(a) < std::fabs(b)) std::swap(a, b);
  const double sum = a + b, error = b - (sum - a);  // which is exact, or NaN if `a` is not finite
  return (sum > 0 ? error < 0 : error > 0) ? std::nextafter(sum, 0) : sum;
}

double detail::truncated_product(double a, double b) {
  const double product = a * b;
  // An error too small to represent still has its sign.
  const double error = std::fma(std::fabs(a), std::fabs(b), -std::fabs(product));
  const bool is_too_large = !std::isnan(error) && std::signbit(error);
  return is_too_large ? std::nextafter(product, std::copysign(0, product)) : product;
}

// WebAssembly has no rounding modes, so this finds the sign of the nearest result's error.
double detail::truncated_fma(double a, double b, double c) {
  const double nearest = std::fma(a, b, c);
  if (!std::isfinite(a) || !std::isfinite(b) || !std::isfinite(c) || a == 0 || b == 0)
    return nearest;
  if (std::isinf(nearest)) return std::nextafter(nearest, 0.0);
  // Scaled, nothing overflows or underflows. A term far below the other counts only by its sign.
  constexpr int kFar = 200;
  int a_exponent = 0, b_exponent = 0, c_exponent = 0;
  a = std::frexp(a, &a_exponent);
  b = std::frexp(b, &b_exponent);
  c = std::frexp(c, &c_exponent);
  const int scale = std::max(a_exponent + b_exponent, c == 0 ? INT_MIN : c_exponent - kFar);
  const double error = leading_part({a * b, std::fma(a, b, -(a * b)),
                                     std::ldexp(c, std::max(c_exponent - scale, -kFar)),
                                     -std::ldexp(nearest, -scale)});
  const bool is_too_large = nearest != 0 && error != 0 && (error < 0) != (nearest < 0);
  return is_too_large ? std::nextafter(nearest, std::copysign(0, nearest)) : nearest;
}

std::string to_string(Scalar scalar) {
  const auto [format, cell] = scalar;
  if (!cell.defined()) return "undefined";
  if (format == Format::Bool) return cell.bits ? "true" : "false";
  if (is_signed(format)) return concat(sign_extend(cell.bits, info(format).bits));
  if (is_integer(format)) return concat(cell.bits);
  if (cell.flags & kAnyNan) return "nan";
  if (!is_float(format) || is_nan(format, cell.bits)) return hex(cell.bits);
  const double value = decode_float(format, cell.bits);
  std::array<char, 32> text;
  char* const last = text.data() + text.size();
  return {text.data(), format == Format::F64
                           ? std::to_chars(text.data(), last, value).ptr
                           : std::to_chars(text.data(), last, static_cast<float>(value)).ptr};
}

std::optional<uint64_t> parse_scalar(Format format, std::string_view text) {
  if (format == Format::Bool && (text == "true" || text == "false")) return text == "true";
  const bool is_hex = text.starts_with("0x");
  if (is_float(format) && !is_hex) {
    const bool negative = text.starts_with('-');
    const std::optional<double> magnitude = parse_magnitude(format, text.substr(negative));
    if (!magnitude) return std::nullopt;
    return encode_float(format, *magnitude) | (negative ? Shape(format).sign : 0);
  }
  if (is_signed(format) && !is_hex) {
    const auto value = parse_all<int64_t>(text);
    if (!value || sign_extend(static_cast<uint64_t>(*value), info(format).bits) != *value) {
      return std::nullopt;
    }
    return static_cast<uint64_t>(*value) & mask_of(format);
  }
  const auto bits = is_hex ? parse_all<uint64_t>(text.substr(2), 16) : parse_all<uint64_t>(text);
  return bits && *bits <= mask_of(format) ? bits : std::nullopt;
}

std::optional<Format> parse_format(std::string_view name) {
  for (auto i = size_t(Format::Bool); i <= size_t(Format::Address); ++i) {
    if (kFormats[i].name == name) return static_cast<Format>(i);
  }
  return std::nullopt;
}

}  // namespace spry::interp
