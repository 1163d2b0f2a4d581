// The interpreter's scalars. A value of any type is a row of them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spry/enums.generated.hpp"

namespace spry::interp {

enum class Format : uint8_t {
  None,
  Bool,
  U8,
  U16,
  U32,
  U64,
  I8,
  I16,
  I32,
  I64,
  F16,
  BF16,
  F32,
  F64,
  Address,  // a PhysicalStorageBuffer pointer
  Pointer,  // any other: a region's number above a 32-bit offset
  Handle,   // an image, a sampler, an acceleration structure or a ray query
};

struct FormatInfo {
  std::string_view name;
  uint8_t bytes;
  uint8_t bits;
  uint8_t fraction_bits;  // of a float
};

inline constexpr std::array<FormatInfo, 17> kFormats = {{
    {"none", 0, 1, 0},
    {"bool", 1, 1, 0},
    {"u8", 1, 8, 0},
    {"u16", 2, 16, 0},
    {"u32", 4, 32, 0},
    {"u64", 8, 64, 0},
    {"i8", 1, 8, 0},
    {"i16", 2, 16, 0},
    {"i32", 4, 32, 0},
    {"i64", 8, 64, 0},
    {"f16", 2, 16, 10},
    {"bf16", 2, 16, 7},
    {"f32", 4, 32, 23},
    {"f64", 8, 64, 52},
    {"address", 8, 64, 0},
    {"pointer", 8, 64, 0},
    {"handle", 8, 64, 0},
}};

constexpr const FormatInfo& info(Format format) { return kFormats[static_cast<size_t>(format)]; }
constexpr bool is_float(Format format) { return format >= Format::F16 && format <= Format::F64; }
constexpr bool is_signed(Format format) { return format >= Format::I8 && format <= Format::I64; }
constexpr bool is_integer(Format format) { return format >= Format::U8 && format <= Format::I64; }

/// `count` is at most 64.
constexpr uint64_t low_bits(uint64_t count) { return count ? ~uint64_t{0} >> (64 - count) : 0; }
constexpr uint64_t mask_of(Format format) { return ~uint64_t{0} >> (64 - info(format).bits); }
/// `width` is from 1 to 64.
constexpr int64_t sign_extend(uint64_t bits, uint64_t width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// What is known about a scalar beside its bits.
/// It may be any value of its type, so `x & 0` is still zero.
inline constexpr uint8_t kUndefined = 1;
/// A NaN that arithmetic made: its sign and payload are unspecified.
inline constexpr uint8_t kAnyNan = 2;
/// It depends on float arithmetic that an optimizer may be licensed to rewrite.
inline constexpr uint8_t kRewritable = 4;
/// It spoils every result, but for a select that does not choose it, and OpFreezeKHR.
inline constexpr uint8_t kPoison = 8;
/// It depends on a value that OpFreezeKHR chose, and for which an optimizer may choose another.
inline constexpr uint8_t kFrozen = 64;
/// It may differ between the iterations of a loop: see machine/endless.cpp.
inline constexpr uint8_t kVarying = 128;
/// The flags that a result takes from its operands.
inline constexpr uint8_t kInherited = kUndefined | kRewritable | kPoison | kFrozen | kVarying;

/// An estimate of how far a float may move if the arithmetic behind it is reordered. It is a power
/// of two, and takes one byte.
struct Slack {
  static constexpr int kBias = 160;
  uint8_t biased = 0;  // the exponent; zero for none

  /// Of a double. Zero and what is not finite get one that leaves no slack.
  static int exponent_of(double value) {
    const auto field = static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7ff);
    return field == 0x7ff ? -1023 : field - 1023;
  }
  static Slack power(int exponent) { return {uint8_t(std::clamp(exponent + kBias, 0, 255))}; }
  /// From rounding a value: the last quarter of its digits.
  static Slack of(Format format, double value) {
    return power(exponent_of(value) - info(format).fraction_bits * 3 / 4);
  }
  Slack times(int exponent) const { return biased ? power(biased - kBias + exponent) : *this; }
  Slack operator|(Slack other) const { return {std::max(biased, other.biased)}; }
  /// After a function whose slope is not followed.
  Slack limited() const { return {std::min(biased, power(-10).biased)}; }
};

struct Cell {
  uint64_t bits = 0;  // zero above the format's width
  uint8_t flags = kUndefined;
  Slack slack = {};
  /// Of a pointer into a struct member that has one: see MatrixLayout.
  uint32_t matrix_layout = 0;

  bool defined() const { return !(flags & (kUndefined | kPoison)); }
};

constexpr Cell known(uint64_t bits) { return {bits, 0}; }
constexpr Cell poison() { return {0, kPoison}; }
/// For a result that the implementation may choose.
constexpr Cell undefined_if(bool condition, Cell cell) {
  if (condition) cell.flags |= kUndefined;
  return cell;
}

struct Scalar {
  Format format = Format::None;
  Cell cell;
};

namespace detail {
double decode_narrow(Format format, uint64_t bits);
}

/// The exact value of a float.
inline double decode_float(Format format, uint64_t bits) {
  if (format == Format::F32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return format == Format::F64 ? std::bit_cast<double>(bits) : detail::decode_narrow(format, bits);
}

uint64_t encode_float(Format format, double value, FPRoundingMode mode);
/// Rounds to nearest, ties to even.
inline uint64_t encode_float(Format format, double value) {
  if (format == Format::F32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return encode_float(format, value, FPRoundingMode::RTE);
}

inline bool is_nan(Format format, uint64_t bits) {
  const double value = is_float(format) ? decode_float(format, bits) : 0;
  return value != value;
}

/// Bits that are read in a new format. Those of an unspecified NaN mean nothing in another.
inline Cell reinterpreted(Format format, uint64_t bits, uint8_t flags) {
  if ((flags & kAnyNan) && !is_nan(format, bits)) flags = (flags & kInherited) | kUndefined;
  return {bits & mask_of(format), flags};
}

/// What the execution modes say of the floats of one width.
struct FloatMode {
  bool flushes = false;    // DenormFlushToZero
  bool truncates = false;  // RoundingModeRTZ
};

namespace detail {
double round_in_mode(Format format, double value, FloatMode mode);
// In double precision, toward zero. Truncating such a result again equals truncating once.
double truncated_sum(double a, double b);
double truncated_product(double a, double b);
double truncated_fma(double a, double b, double c);
}  // namespace detail

/// A float that rounds to its format after every operation. A double has more than twice the
/// precision of the narrower formats, so rounding twice does no harm to + - * / and sqrt.
struct Real {
  double value;
  Format format;
  uint8_t flags;
  FloatMode mode;
  Slack slack = {};

  Real rounded(double result, uint8_t more_flags, Slack inherited) const {
    const double narrow = mode.flushes || mode.truncates
                              ? detail::round_in_mode(format, result, mode)
                              : decode_float(format, encode_float(format, result));
    return {narrow, format, static_cast<uint8_t>(flags | more_flags), mode,
            inherited | Slack::of(format, narrow)};
  }
  /// A function of this value.
  Real with(double result, uint8_t more_flags = 0) const {
    return rounded(result, more_flags, slack.limited());
  }
  /// A power of this value, which keeps its relative error.
  Real raised(double result, uint8_t more_flags = 0) const {
    if (value == 0 || result == 0) return with(result, more_flags);
    return rounded(result, more_flags,
                   slack.times(Slack::exponent_of(result) - Slack::exponent_of(value)));
  }
  Real operator+(Real other) const {
    return rounded(mode.truncates ? detail::truncated_sum(value, other.value) : value + other.value,
                   other.flags,
                   slack | other.slack | Slack::of(format, value) | Slack::of(format, other.value));
  }
  Real operator-(Real other) const { return *this + -other; }
  Real operator*(Real other) const {
    return rounded(
        mode.truncates ? detail::truncated_product(value, other.value) : value * other.value,
        other.flags,
        slack.times(Slack::exponent_of(other.value)) |
            other.slack.times(Slack::exponent_of(value)));
  }
  Real operator/(Real other) const {
    const double quotient = value / other.value;
    const Slack scaled = slack | other.slack.times(Slack::exponent_of(quotient));
    const bool is_exact = other.value == 0 || other.value - other.value != 0;  // or no number
    return rounded(quotient, other.flags,
                   is_exact ? Slack() : scaled.times(-Slack::exponent_of(other.value)));
  }
  Real operator-() const { return {-value, format, flags, mode, slack}; }
  Real poison_if(bool condition) const {
    return {value, format, static_cast<uint8_t>(flags | (condition ? kPoison : 0)), mode, slack};
  }

  Cell cell() const {
    return {encode_float(format, value), static_cast<uint8_t>(flags | (value != value) * kAnyNan),
            slack};
  }
};

/// A decimal number, "true", "inf", "undefined"; "nan" if unspecified, else a NaN's bits in hex.
std::string to_string(Scalar scalar);
/// Reads what `to_string` writes, but for "undefined". Hexadecimal gives the bits.
std::optional<uint64_t> parse_scalar(Format format, std::string_view text);
/// By name; only those that a buffer can hold.
std::optional<Format> parse_format(std::string_view name);

/// Mixes a value into a hash.
constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  uint64_t x = (hash ^ (hash >> 29)) * 0x9e3779b97f4a7c15 + value + 0x632be59bd9b4e019;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

}  // namespace spry::interp
