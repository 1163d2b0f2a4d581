// The values of specialization constants as text, as in --set.
#include "options/values.hpp"
#include "spry/specializer.hpp"
#include "text/numbers.hpp"

namespace spry {
namespace {

using options::wrong;

constexpr text::Dialect kDialect = text::Dialect::Readable;

text::NumberType number_type_of(const SpecConstant& constant) {
  const auto width = uint8_t(constant.width);
  if (constant.kind == SpecKind::Signed) return {text::NumberType::Signed, width};
  for (const text::FloatFormat& format : text::kFloatFormats) {
    if (format.readable_name == constant.type_name())
      return {text::NumberType::Float, width, format.fraction_bits};
  }
  return {text::NumberType::Unsigned, width};
}

Result<const SpecConstant*> find_constant(std::span<const SpecConstant> constants,
                                          std::string_view key) {
  const std::optional<uint64_t> id = text::parse_number(key, text::kU32, kDialect);
  const SpecConstant* found = nullptr;
  for (const SpecConstant& constant : constants) {
    if (id ? constant.id != *id : constant.name != key) continue;
    if (found && found->id != constant.id)
      return wrong("'", key, "' names the constants ", found->id, " and ", constant.id,
                   "; use an id");
    found = &constant;
  }
  if (found) return found;
  Error error = wrong("there is no specialization constant '", key, "'; ",
                      constants.empty() ? "the module has none" : "the choices are");
  for (const SpecConstant& constant : constants) {
    append(error.message, &constant == constants.data() ? " " : ", ", constant.id);
    if (!constant.name.empty()) append(error.message, " (", constant.name, ')');
  }
  return error;
}

}  // namespace

std::string SpecConstant::default_text() const {
  if (kind == SpecKind::Bool) return default_bits ? "true" : "false";
  uint64_t bits = default_bits;
  if (const unsigned spare = 64 - width; kind == SpecKind::Signed)
    bits = uint64_t(int64_t(bits << spare) >> spare);
  char digits[text::kMaxNumberLength];
  return {digits, text::print_number(digits, bits, number_type_of(*this), kDialect)};
}

Result<SpecValue> PreparedModule::read_value(std::string_view setting) const {
  return options::read_setting(constants(), setting);
}

std::optional<uint64_t> options::read_scalar(std::string_view value, text::NumberType type) {
  const bool is_negative = value.starts_with('-');
  const std::string_view name = value.substr(is_negative);
  if (type.kind != text::NumberType::Float || (name != "inf" && name != "nan"))
    return text::parse_number(value, type, kDialect);
  const uint64_t sign = uint64_t{1} << (type.width - 1), unit = uint64_t{1} << type.fraction_bits;
  const bool is_e4m3 = type.width == 8 && type.fraction_bits == 3;  // no infinity, and one NaN
  if (is_e4m3 && name == "inf") return std::nullopt;
  const uint64_t magnitude = is_e4m3 ? sign - 1 : sign - (name == "inf" ? unit : unit / 2);
  return (is_negative ? sign : 0) | magnitude;
}

Result<SpecValue> options::read_setting(std::span<const SpecConstant> constants,
                                        std::string_view setting) {
  const size_t equals = setting.rfind('=');
  if (equals == setting.npos || equals == 0) return wrong("expected ID=VALUE");
  const std::string_view value = setting.substr(equals + 1);
  const Result<const SpecConstant*> found = find_constant(constants, setting.substr(0, equals));
  if (!found) return found.error();
  const SpecConstant& constant = **found;
  if (constant.kind == SpecKind::Bool) {
    if (value == "true" || value == "1") return SpecValue(constant.id, true);
    if (value == "false" || value == "0") return SpecValue(constant.id, false);
    return wrong("'", value, "' is not a bool; the choices are true, false, 1 and 0");
  }
  const text::NumberType type = number_type_of(constant);
  const std::optional<uint64_t> bits = read_scalar(value, type);
  if (!bits) return wrong("'", value, "' ", why_not_a_number(value, type, kDialect));
  return SpecValue::from_bits(constant.id, *bits & ~uint64_t{0} >> (64 - constant.width));
}

}  // namespace spry
