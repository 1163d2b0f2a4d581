// The public interface, and the checking of the values that a host gives.
#include "spry/specializer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "specialize/prune.hpp"
#include "support/strings.hpp"

namespace spry {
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

}  // namespace

std::string SpecConstant::type_name() const {
  switch (kind) {
    case SpecKind::Bool: return "bool";
    case SpecKind::Signed: return concat('i', width);
    case SpecKind::Unsigned: return concat('u', width);
    case SpecKind::Float: return concat('f', width);
    case SpecKind::BFloat: return concat("bf", width);
    case SpecKind::FloatE4M3: return "f8e4m3";
    default: return "f8e5m2";
  }
}

Result<PreparedModule> PreparedModule::prepare(std::span<const uint32_t> words) {
  auto form = std::make_shared<specialize::Form>();
  if (Result<void> prepared = specialize::prepare(*form, words); !prepared) return prepared.error();
  return PreparedModule(std::move(form));
}

std::span<const SpecConstant> PreparedModule::constants() const { return form_->constants; }

struct Specializer::State {
  explicit State(SpecializerOptions given)
      : options(std::move(given)), pruner(options), optimizer(options.optimizer) {}

  Result<void> run(const specialize::Form& form, const Specialization& given,
                   std::vector<uint32_t>& out) {
    if (Result<void> usable = optimizer.usable(); !usable) return usable;
    constants = form.constants;
    values.clear();
    for (const SpecConstant& constant : constants)
      values.push_back(options.keep_unset ? std::nullopt : std::optional(constant.default_bits));
    if (Result<void> taken = take(given.info); !taken) return taken;
    if (Result<void> taken = take(given.values); !taken) return taken;

    Result<void> done = pruner.run(form, values, given.known, out);
    if (done && options.level == SpecializeLevel::Full) done = optimizer.run(out, out);
    if (done && form.header.swapped) binary::swap_bytes(out);
    return done;
  }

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
          return Error{concat("the value ", describe_value(value), " does not fit ",
                              describe_constant(constants[row])),
                       {},
                       ErrorCode::Argument};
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
          return Error{concat(describe_constant(constant), " takes ", (constant.width + 7) / 8,
                              " bytes, but its map entry has ", entry.size),
                       {},
                       ErrorCode::Argument};
        }
        if (entry.offset > info.data_size || entry.size > info.data_size - entry.offset) {
          return Error{concat("the map entry of ", describe_constant(constant),
                              " ends after the data, which has ", info.data_size, " bytes"),
                       {},
                       ErrorCode::Argument};
        }
        std::memcpy(&values[row].emplace(0), static_cast<const char*>(info.data) + entry.offset,
                    entry.size);
      }
    }
    return {};
  }

  SpecializerOptions options;
  specialize::Pruner pruner;
  Optimizer optimizer;
  std::span<const SpecConstant> constants;      // of the module at hand
  std::vector<std::optional<uint64_t>> values;  // for each of those
};

Specializer::Specializer(SpecializerOptions options) : state_(new State(std::move(options))) {}
Specializer::Specializer(Specializer&&) noexcept = default;
Specializer& Specializer::operator=(Specializer&&) noexcept = default;
Specializer::~Specializer() = default;

void Specializer::release_memory() { *this = Specializer(state_->options); }

Result<void> Specializer::run(const PreparedModule& module, const Specialization& given,
                              std::vector<uint32_t>& out) {
  Result<void> done = state_->run(*module.form_, given, out);
  if (!done) out.clear();
  return done;
}

Result<std::vector<uint32_t>> Specializer::run(const PreparedModule& module,
                                               const Specialization& given) {
  std::vector<uint32_t> out;
  if (Result<void> done = run(module, given, out); !done) return done.error();
  return out;
}

}  // namespace spry
