// Specialization constants: new defaults, freezing, and folding what then depends on none. Each is
// rewritten in place, so that it keeps its name and its decorations.
#include "analysis/array_limits.hpp"
#include "fold/constant_store.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"
#include "text/numbers.hpp"

namespace spry::opt {
namespace {

using namespace ir;

text::NumberType number_type_of(const Inst* type) {
  std::vector<uint32_t> words = {binary::first_word(type->op, 2u + type->literal_count), 0};
  words.insert(words.end(), type->literals().begin(), type->literals().end());
  return text::number_type(words);
}

/// A literal that is narrower than its words is extended by its sign, or else by zeros.
uint64_t literal_of(uint64_t bits, text::NumberType type) {
  const int spare = 64 - type.width;
  return type.kind == text::NumberType::Signed ? uint64_t(int64_t(bits << spare) >> spare)
                                               : bits << spare >> spare;
}

bool set_default(Context& context, Inst* constant, const SpecDefault& wanted) {
  const auto refuse_value = [&](std::string_view why) {
    return context.refuse<ErrorCode::Argument>("cannot set the default of SpecId ", wanted.id,
                                               ": '", wanted.value, "' ", why);
  };
  if (constant->op == Op::SpecConstantTrue || constant->op == Op::SpecConstantFalse) {
    if (!wanted.bits && wanted.value != "true" && wanted.value != "false")
      return refuse_value("is neither true nor false");
    const bool is_true = wanted.bits ? *wanted.bits != 0 : wanted.value == "true";
    constant->set_op(is_true ? Op::SpecConstantTrue : Op::SpecConstantFalse);
    return true;
  }
  const text::NumberType type = number_type_of(constant->type);
  if (constant->op != Op::SpecConstant || !type) return refuse_value("does not fit its type");
  const auto bits = wanted.bits ? literal_of(*wanted.bits, type)
                                : text::parse_number(wanted.value, type, text::Dialect::Standard);
  if (!bits)
    return refuse_value(text::why_not_a_number(wanted.value, type, text::Dialect::Standard));
  const uint32_t words[] = {uint32_t(*bits), uint32_t(*bits >> 32)};
  context.module.rewrite(constant, Op::SpecConstant, {}, Literals(words, type.words()));
  return true;
}

ConstantStore constants_of(Context& context) {
  return {context.module, context.scratch, context.floats, context.growth_left};
}

/// The opcode that a scalar specialization constant has once it is frozen.
std::optional<Op> frozen_op(const Inst* inst) {
  switch (inst->op) {
    case Op::SpecConstant: return Op::Constant;
    case Op::SpecConstantTrue: return Op::ConstantTrue;
    case Op::SpecConstantFalse: return Op::ConstantFalse;
    default: return std::nullopt;
  }
}

/// Gives each specialization constant the value that it has by default.
void assume_defaults(Module& module, ConstantStore& constants) {
  const Inst* last = module.globals.last;
  for (Inst* inst = module.globals.first; inst != last->next; inst = inst->next) {
    const std::optional<Op> op = frozen_op(inst);
    Inst* value =
        op ? module.make(*op, inst->type, {}, Literals(inst->literals())) : constants.fold(inst);
    if (value) constants.assume(inst, value);
  }
  while (last->next) module.globals.remove(last->next);  // what folding has made
  module.reintern();
}

/// Whether the arrays have room for the lengths that the defaults give them.
Result<void> check_array_limits(Context& context) {
  const std::vector<analysis::LimitedType> limits = analysis::find_array_limits(context.module);
  if (limits.empty()) return {};
  ConstantStore constants = constants_of(context);
  assume_defaults(context.module, constants);
  for (const analysis::LimitedType& limited : limits) {
    std::vector<uint64_t> lengths;
    for (Inst* length : limited.lengths) {
      const Inst& value = constants.value_of(length);
      lengths.push_back(is_negative(&value) ? 0 : scalar_bits(&value).value_or(0));
    }
    if (Result<void> fits = limited.limit.check(lengths); !fits) return fits;
  }
  return {};
}

void adopt_new_constants(Context& context) {
  context.module.facts.negative_constants = true;
  context.has_new_constants = true;
  merge_equal_constants(context);
}

}  // namespace

bool set_spec_defaults(Context& context) {
  const std::vector<SpecDefault>& defaults = context.options.spec_defaults;
  const bool had_room = check_array_limits(context).has_value();
  bool changed = false;
  for (Inst* inst : context.module.globals) {
    const Inst* spec_id = find_decoration(inst, Decoration::SpecId);
    if (!spec_id) continue;
    for (const SpecDefault& wanted : defaults) {
      if (wanted.id == spec_id->literal(1)) changed |= set_default(context, inst, wanted);
    }
  }
  if (const Result<void> fits = check_array_limits(context); had_room && !fits)
    context.refuse<ErrorCode::Argument>(fits.error().message);
  return changed;
}

bool freeze_spec_constants(Context& context) {
  if (!context.is_fully_known("freeze specialization constants")) return false;
  if (const Result<void> fits = check_array_limits(context); !fits)
    return context.refuse<ErrorCode::Argument>(fits.error().message);
  bool changed = false;
  for (Inst* inst : context.module.globals) {
    const std::optional<Op> op = frozen_op(inst);
    if (!op) continue;
    inst->set_op(*op);
    remove_annotations(inst, [](const Inst* note) {
      return note->op == Op::Decorate && Decoration(note->literal(0)) == Decoration::SpecId;
    });
    changed = true;
  }
  if (changed) adopt_new_constants(context);
  return changed;
}

bool fold_spec_constants(Context& context) {
  if (!context.is_fully_known("fold specialization constants")) return false;
  bool changed = false;
  for (ConstantStore constants = constants_of(context); Inst * inst : context.module.globals) {
    const Inst* value = constants.fold(inst);
    if (!value) continue;
    context.module.rewrite(inst, value->op, Insts(value->args()), Literals(value->literals()));
    changed = true;
  }
  if (changed) adopt_new_constants(context);
  return changed;
}

void check_array_lengths(Context& context) {
  for (const Inst* type : context.module.globals) {
    if (type->op == Op::TypeArray &&
        (scalar_bits(type->arg(1)) == 0 || is_negative(type->arg(1)))) {
      context.refuse<ErrorCode::Argument>("the specialization constants give the array ",
                                          context.describe(type), " a length below 1");
    }
  }
}

}  // namespace spry::opt
