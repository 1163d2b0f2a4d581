// The interpreter's scalars. A value of any type is a row of them.
#pragma once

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
/// The flags that a result takes from its operands.
inline constexpr uint8_t kInherited = kUndefined | kRewritable | kPoison;

struct Cell {
  uint64_t bits = 0;  // zero above the format's width
  uint8_t flags = kUndefined;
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
}  // namespace detail

/// A float that rounds to its format after every operation. A double has more than twice the
/// precision of the narrower formats, so rounding twice does no harm to + - * / and sqrt.
struct Real {
  double value;
  Format format;
  uint8_t flags;
  FloatMode mode;

  Real with(double result, uint8_t more_flags = 0) const {
    const double rounded = mode.flushes || mode.truncates
                               ? detail::round_in_mode(format, result, mode)
                               : decode_float(format, encode_float(format, result));
    return {rounded, format, static_cast<uint8_t>(flags | more_flags), mode};
  }
  Real operator+(Real other) const {
    return with(mode.truncates ? detail::truncated_sum(value, other.value) : value + other.value,
                other.flags);
  }
  Real operator-(Real other) const { return *this + -other; }
  Real operator*(Real other) const {
    return with(
        mode.truncates ? detail::truncated_product(value, other.value) : value * other.value,
        other.flags);
  }
  Real operator/(Real other) const { return with(value / other.value, other.flags); }
  Real operator-() const { return {-value, format, flags, mode}; }
  Real poison_if(bool condition) const {
    return {value, format, static_cast<uint8_t>(flags | (condition ? kPoison : 0)), mode};
  }

  Cell cell() const {
    return {encode_float(format, value), static_cast<uint8_t>(flags | (value != value) * kAnyNan)};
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
