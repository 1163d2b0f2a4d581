#include "specialize/constants.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "fold/evaluate.hpp"
#include "ir/module.hpp"
#include "ir/types.hpp"
#include "support/strings.hpp"

namespace spry::specialize {
namespace {

std::string describe_constant(const SpecConstant& constant) {
  return concat("constant ", constant.id, " (", constant.name, constant.name.empty() ? "" : ", ",
                constant.type_name(), ")");
}

std::string describe_value(const SpecValue& value) {
  switch (value.type) {
    case SpecValue::Type::Bits: return hex(value.bits);
    case SpecValue::Type::Signed: return concat(int64_t(value.bits));
    case SpecValue::Type::Unsigned: return concat(value.bits);
    default: return std::to_string(std::bit_cast<double>(value.bits));
  }
}

std::optional<uint64_t> to_float(const SpecValue& value, unsigned width) {
  if (width != 16 && width != 32 && width != 64) return std::nullopt;
  const double number = value.type == SpecValue::Type::Double   ? std::bit_cast<double>(value.bits)
                        : value.type == SpecValue::Type::Signed ? double(int64_t(value.bits))
                                                                : double(value.bits);
  const uint64_t bits = ir::float_bits(number, width);
  if (std::isfinite(number) && !std::isfinite(ir::float_value(bits, width))) return std::nullopt;
  return bits;
}

/// The constant's bits for a value that fits it.
std::optional<uint64_t> convert(const SpecValue& value, const SpecConstant& constant) {
  const uint64_t mask = ir::all_ones(constant.width);
  if (value.type == SpecValue::Type::Bits)
    return value.bits <= mask ? std::optional(value.bits) : std::nullopt;
  if (constant.kind == SpecKind::Float) return to_float(value, constant.width);
  if (constant.kind > SpecKind::Float || value.type == SpecValue::Type::Double) return std::nullopt;

  const bool is_signed = constant.kind == SpecKind::Signed;
  const uint64_t largest = constant.kind == SpecKind::Bool ? 1 : mask >> is_signed;
  const bool is_negative = value.type == SpecValue::Type::Signed && int64_t(value.bits) < 0;
  const bool fits = is_negative ? is_signed && ~value.bits <= largest : value.bits <= largest;
  return fits ? std::optional(value.bits & mask) : std::nullopt;
}

struct ValueTaker {
  /// The first row of `constants` with this id or a greater one.
  size_t first_row(uint32_t id) const {
    const auto before = [id](const SpecConstant& constant) { return constant.id < id; };
    return size_t(std::partition_point(constants.begin(), constants.end(), before) -
                  constants.begin());
  }
  bool has_id(size_t row, uint32_t id) const {
    return row < constants.size() && constants[row].id == id;
  }

  Result<void> take(std::span<const SpecValue> given) {
    for (const SpecValue& value : given) {
      for (size_t row = first_row(value.id); has_id(row, value.id); ++row) {
        if (!(values[row] = convert(value, constants[row]))) {
          return make_error(ErrorCode::Argument, "the value ", describe_value(value),
                            " does not fit ", describe_constant(constants[row]));
        }
      }
    }
    return {};
  }

  Result<void> take(const SpecInfo& info) {
    for (uint32_t i = 0; i < info.entry_count; ++i) {
      SpecMapEntry entry;  // copied, since the host's may be of Vulkan's type
      std::memcpy(&entry, info.entries + i, sizeof entry);
      for (size_t row = first_row(entry.id); has_id(row, entry.id); ++row) {
        const SpecConstant& constant = constants[row];
        if (entry.size != (constant.width + 7) / 8) {
          return make_error(ErrorCode::Argument, describe_constant(constant), " takes ",
                            (constant.width + 7) / 8, " bytes, but its map entry has ", entry.size);
        }
        if (entry.offset > info.data_size || entry.size > info.data_size - entry.offset) {
          return make_error(ErrorCode::Argument, "the map entry of ", describe_constant(constant),
                            " ends after the data, which has ", info.data_size, " bytes");
        }
        std::memcpy(&values[row].emplace(0), static_cast<const char*>(info.data) + entry.offset,
                    entry.size);
      }
    }
    return {};
  }

  std::span<const SpecConstant> constants;
  std::span<std::optional<uint64_t>> values;
};

}  // namespace

std::optional<SpecKind> spec_kind(const ir::Inst* type) {
  return spec_kind(type->op, type->literals());
}

std::optional<SpecKind> spec_kind(Op op, ir::Literals literals) {
  if (op == Op::TypeBool) return SpecKind::Bool;
  if ((op != Op::TypeInt && op != Op::TypeFloat) || literals.empty() || literals[0] - 1 >= 64)
    return std::nullopt;
  const uint32_t second = literals.size() > 1 ? literals[1] : 0;
  if (op == Op::TypeInt) return second ? SpecKind::Signed : SpecKind::Unsigned;
  if (literals.size() == 1) return SpecKind::Float;
  switch (FPEncoding(second)) {
    case FPEncoding::BFloat16KHR: return SpecKind::BFloat;
    case FPEncoding::Float8E4M3EXT: return SpecKind::FloatE4M3;
    case FPEncoding::Float8E5M2EXT: return SpecKind::FloatE5M2;
    default: return std::nullopt;
  }
}

std::optional<SpecConstant> spec_constant_of(const ir::Inst* inst) {
  const ir::Inst* id = ir::find_decoration(inst, Decoration::SpecId);
  const std::optional<SpecKind> kind = spec_kind(inst->type);
  if (!id || !kind) return std::nullopt;
  SpecConstant constant = {.id = id->literal(1), .kind = *kind};
  constant.width = *kind == SpecKind::Bool ? 32 : inst->type->literal(0);
  constant.default_bits = default_bits(inst) & ir::all_ones(constant.width);
  for (const ir::Inst* note = inst->annotations; note; note = note->next) {
    if (note->op == Op::Name) constant.name = ir::text_of(note);
  }
  return constant;
}

Result<void> take_values(std::span<const SpecConstant> constants, const Specialization& given,
                         std::span<std::optional<uint64_t>> values) {
  ValueTaker taker = {constants, values};
  if (Result<void> taken = taker.take(given.info); !taken) return taken;
  return taker.take(given.values);
}

}  // namespace spry::specialize
