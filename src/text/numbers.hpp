// Literal numbers, to and from text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "binary/words.hpp"

namespace spry::text {

/// Standard assembly reads numbers as spirv-as does: a leading zero means octal, and floats lose
/// their surplus bits. The readable IL has binary in place of octal, and rounds to nearest.
enum class Dialect : uint8_t { Standard, Readable };

struct NumberType {
  enum Kind : uint8_t { None, Unsigned, Signed, Float };
  Kind kind = None;
  uint8_t width = 0;
  uint8_t fraction_bits = 0;

  explicit operator bool() const { return kind != None; }
  bool operator==(const NumberType&) const = default;
  uint32_t words() const { return width > 32 ? 2 : 1; }
};

inline constexpr NumberType kU32 = {NumberType::Unsigned, 32};
inline constexpr NumberType kS32 = {NumberType::Signed, 32};
inline constexpr NumberType kF32 = {NumberType::Float, 32, 23};

struct FloatFormat {
  uint8_t width;
  uint8_t fraction_bits;
  std::optional<FPEncoding> encoding;
  std::string_view friendly_name;
  std::string_view readable_name;
};

inline constexpr FloatFormat kFloatFormats[] = {
    {32, 23, {}, "float", "f32"},
    {16, 10, {}, "half", "f16"},
    {64, 52, {}, "double", "f64"},
    {16, 7, FPEncoding::BFloat16KHR, "bfloat16", "bf16"},
    {8, 3, FPEncoding::Float8E4M3EXT, "fp8e4m3", "f8e4m3"},
    {8, 2, FPEncoding::Float8E5M2EXT, "fp8e5m2", "f8e5m2"},
};

/// The format that an OpTypeFloat declares, or null.
const FloatFormat* float_format(binary::Words declaration);

/// None unless the instruction declares an integer or a float that has literals.
NumberType number_type(binary::Words declaration);

/// "a 32-bit float".
std::string describe(NumberType type);

/// The value of a literal's words. Fails if they are not what `parse_number` would give: there are
/// too many or too few, or the bits beyond the type's width are wrong.
std::optional<uint64_t> read_number(binary::Words words, NumberType type);

/// The literal's words, low one first.
std::optional<uint64_t> parse_number(std::string_view text, NumberType type, Dialect dialect);

/// Why `parse_number` failed, as the end of a sentence about the text.
std::string why_not_a_number(std::string_view text, NumberType type, Dialect dialect);

inline constexpr size_t kMaxNumberLength = 32;

/// Writes at most kMaxNumberLength characters, and gives their end.
char* print_number(char* out, uint64_t bits, NumberType type, Dialect dialect);

}  // namespace spry::text
