#include "reflect/sizes.hpp"

#include <algorithm>

#include "options/values.hpp"
#include "specialize/constants.hpp"

namespace spry::reflection {

using namespace ir;

Values::Values(Context& context)
    : context_(context),
      members_left_(uint64_t{context.module.inst_count()} + kMaxArgs),
      store_(context.module, context.scratch, {}, members_left_),
      specializable_(context.module, context.scratch) {}

Result<void> Values::specialize(std::span<const std::string> settings,
                                const Specialization& given) {
  Module& module = context_.module;
  std::vector<std::pair<SpecConstant, Inst*>> settable;
  Vec<Inst*> computed(context_.scratch);
  for (Inst* inst : module.globals) {
    if (inst->op >= Op::SpecConstantTrue && inst->op <= Op::SpecConstant) {
      if (std::optional<SpecConstant> constant = specialize::spec_constant_of(inst)) {
        settable.emplace_back(std::move(*constant), inst);
      } else if (specialize::spec_kind(inst->type)) {
        store_.assume(inst, make_scalar(module, inst->type, specialize::default_bits(inst)));
      }
    } else if (inst->op == Op::SpecConstantOp || inst->op == Op::SpecConstantComposite ||
               inst->op == Op::SpecConstantCompositeReplicateEXT) {
      computed.push_back(inst);
    }
  }
  std::sort(settable.begin(), settable.end(), [](const auto& a, const auto& b) {
    return std::pair(a.first.id, a.second->id) < std::pair(b.first.id, b.second->id);
  });
  std::vector<SpecConstant>& constants = context_.out.constants;
  constants.reserve(settable.size());
  for (auto& each : settable) constants.push_back(std::move(each.first));

  const std::span values = context_.scratch.array<std::optional<uint64_t>>(constants.size());
  for (const std::string& setting : settings) {
    const Result<SpecValue> value = options::read_setting(constants, setting);
    if (!value) return options::wrong("--set ", setting, ": ", value.error().message);
    Result<void> taken = specialize::take_values(constants, {.values = {&*value, 1}}, values);
    if (!taken) return taken;
  }
  if (Result<void> taken = specialize::take_values(constants, given, values); !taken) return taken;

  for (size_t row = 0; row < constants.size(); ++row) {
    Inst* inst = settable[row].second;
    const uint64_t bits = values[row].value_or(constants[row].default_bits);
    const bool is_bool = constants[row].kind == SpecKind::Bool;
    store_.assume(inst, make_scalar(module, inst->type, is_bool ? bits != 0 : bits));
    specializable_.set(inst, constants[row].id);
  }
  for (Inst* inst : computed) fold(inst);
  return {};
}

void Values::fold(Inst* inst) {
  if (Inst* value = store_.fold(inst)) store_.assume(inst, value);
  // This is how a front end writes a component of the local size.
  if (inst->op == Op::SpecConstantOp && Op(inst->literal(0)) == Op::CompositeExtract &&
      inst->literal_count == 2 && inst->arg(0)->op == Op::SpecConstantComposite) {
    if (const auto* id = specializable_.find(inst->arg(0)->arg(inst->literal(1))))
      specializable_.set(inst, *id);
    return;
  }
  for (const Inst* arg : inst->each_arg()) {
    if (specializable_.find(arg)) specializable_.set(inst, std::nullopt);
  }
}

uint64_t Values::bits_of(Inst* constant) const {
  return scalar_bits(&store_.value_of(constant)).value_or(0);
}

Size Values::length(const Inst* value, const Inst* source) const {
  const uint64_t bits = is_negative(value) ? 0 : scalar_bits(value).value_or(0);
  const std::optional<uint32_t>* id = specializable_.find(source);
  return {bits, bits != 0, id != nullptr, id ? *id : std::nullopt};
}

Size Values::length_of(Inst* constant) const {
  return length(&store_.value_of(constant), constant);
}

Size Values::length_of(Inst* vector, uint32_t index) const {
  for (Inst* whole : {vector, &store_.value_of(vector)}) {
    if (whole->op == Op::SpecConstantOp) continue;
    Inst* part = constant_member(context_.module, whole, index);
    if (part) return length(&store_.value_of(part), whole == vector ? part : vector);
  }
  return length(context_.module.none(), vector);
}

}  // namespace spry::reflection
