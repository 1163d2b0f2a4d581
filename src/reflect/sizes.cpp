#include "reflect/sizes.hpp"

#include <algorithm>
#include <tuple>

#include "fold/evaluate.hpp"
#include "options/values.hpp"
#include "reflect/computed.hpp"
#include "reflect/notes.hpp"
#include "specialize/constants.hpp"

namespace spry::reflection {
namespace {

/// Of a scalar constant's own words; not cut to its width.
uint64_t bits_in(const Def& constant) {
  if (constant.op == Op::ConstantTrue || constant.op == Op::SpecConstantTrue) return 1;
  if (constant.op != Op::Constant && constant.op != Op::SpecConstant) return 0;
  return constant.word(3) | uint64_t{constant.word(4)} << 32;
}

Size as_length(const Value& value) {
  const uint64_t bits = value.is_negative ? 0 : value.bits;
  return {bits, bits != 0, value.specializable, value.spec_id};
}

}  // namespace

std::optional<SpecKind> number_of(const Def& type) {
  return specialize::spec_kind(type.op, type.from(2));
}

Values::Values(Context& context) : context_(context) {}
Values::~Values() = default;

Result<void> Values::specialize(std::span<const std::string> settings,
                                const Specialization& given) {
  struct Settable {
    uint32_t id;
    Def* def;
    std::string_view name;
  };
  Vec<Settable> settable(context_.scratch);
  for (Def* def : context_.index.spec_constants) {
    const Notes notes = read_notes(context_, *def);
    if (notes.spec_id && number_of(context_.index.type_in(*def, 1)))
      settable.push_back({*notes.spec_id, def, notes.name});
  }
  std::sort(settable.begin(), settable.end(), [](const Settable& a, const Settable& b) {
    return std::tuple(a.id, a.def->word(2)) < std::tuple(b.id, b.def->word(2));
  });
  std::vector<SpecConstant>& constants = context_.out.constants;
  constants.reserve(settable.size());
  for (const auto& [id, def, name] : settable) {
    const Def& type = context_.index.type_in(*def, 1);
    const uint32_t width = type.op == Op::TypeBool ? 32 : type.word(2);
    constants.push_back(
        {id, std::string(name), *number_of(type), width, bits_in(*def) & ir::all_ones(width)});
    def->row = uint32_t(constants.size());
  }

  given_ = context_.scratch.array<std::optional<uint64_t>>(constants.size());
  for (const std::string& setting : settings) {
    const Result<SpecValue> value = options::read_setting(constants, setting);
    if (!value) return options::wrong("--set ", setting, ": ", value.error().message);
    Result<void> taken = specialize::take_values(constants, {.values = {&*value, 1}}, given_);
    if (!taken) return taken;
  }
  return specialize::take_values(constants, given, given_);
}

Value Values::scalar(const Def& constant) const {
  Value value = {bits_in(constant)};
  if (constant.op >= Op::SpecConstantTrue && constant.op <= Op::SpecConstant && constant.row) {
    value.bits = given_[constant.row - 1].value_or(value.bits);
    value.specializable = true;
    value.spec_id = context_.out.constants[constant.row - 1].id;
  }
  const Def& type = context_.index[constant.word(1)];
  const uint32_t width = type.word(2);
  value.bits = type.op == Op::TypeBool ? value.bits != 0
               : number_of(type)       ? value.bits & ir::all_ones(width)
                                       : 0;
  value.is_negative =
      value.bits && type.op == Op::TypeInt && type.word(3) && value.bits >> (width - 1);
  return value;
}

Value Values::value_of(uint32_t id, std::optional<uint32_t> component) {
  const Def& constant = context_.index[id];
  if (constant.op == Op::SpecConstantOp) {
    if (!computed_) computed_ = std::make_unique<Computed>(context_, *this);
    return computed_->value_of(id, component);
  }
  if (!component) return scalar(constant);
  switch (constant.op) {
    case Op::ConstantComposite:
    case Op::SpecConstantComposite: return value_of(constant.word(3 + *component));
    case Op::ConstantCompositeReplicateEXT:
    case Op::SpecConstantCompositeReplicateEXT: return value_of(constant.word(3));
    default: return {};
  }
}

Size Values::length_of(uint32_t id, std::optional<uint32_t> component) {
  return as_length(value_of(id, component));
}

}  // namespace spry::reflection
