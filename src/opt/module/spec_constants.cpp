// Specialization constants: new defaults, freezing, and folding what then depends on none. Each is
// rewritten in place, so that it keeps its name and its decorations.
#include <unordered_map>

#include "analysis/array_limits.hpp"
#include "fold/constants.hpp"
#include "grammar/grammar.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/module/spec_operations.hpp"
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

bool set_default(Context& context, Inst* constant, const SpecDefault& wanted) {
  const auto refuse_value = [&](std::string_view why) {
    return context.refuse<ErrorCode::Argument>("cannot set the default of SpecId ", wanted.id,
                                               ": '", wanted.value, "' ", why);
  };
  if (constant->op == Op::SpecConstantTrue || constant->op == Op::SpecConstantFalse) {
    if (wanted.value != "true" && wanted.value != "false")
      return refuse_value("is neither true nor false");
    constant->set_op(wanted.value == "true" ? Op::SpecConstantTrue : Op::SpecConstantFalse);
    return true;
  }
  const text::NumberType type = number_type_of(constant->type);
  if (constant->op != Op::SpecConstant || !type) return refuse_value("does not fit its type");
  const auto bits = text::parse_number(wanted.value, type, text::Dialect::Standard);
  if (!bits)
    return refuse_value(text::why_not_a_number(wanted.value, type, text::Dialect::Standard));
  const uint32_t words[] = {uint32_t(*bits), uint32_t(*bits >> 32)};
  context.module.rewrite(constant, Op::SpecConstant, {}, Literals(words, type.words()));
  return true;
}

bool fold(Context& context, Inst* constant) {
  const Insts args = constant->args();
  if (!std::all_of(args.begin(), args.end(),
                   [](const Inst* arg) { return arg->is(kConstant) || arg->op == Op::Undef; }))
    return false;
  switch (constant->op) {
    case Op::SpecConstantComposite: constant->set_op(Op::ConstantComposite); return true;
    case Op::SpecConstantCompositeReplicateEXT:
      constant->set_op(Op::ConstantCompositeReplicateEXT);
      return true;
    case Op::SpecConstantOp: {
      const Inst* value = folded_operation(context, constant);
      if (!value || value->type != constant->type) return false;
      context.module.rewrite(constant, value->op, Insts(value->args()),
                             Literals(value->literals()));
      return true;
    }
    default: return false;
  }
}

/// The scalars that the specialization constants have by default, found without changing anything.
class DefaultValues {
 public:
  explicit DefaultValues(const Module& module) {
    for (const Inst* inst : module.globals) {
      if (const std::optional<uint64_t> bits = is_scalar(inst->type) ? compute(inst) : std::nullopt)
        bits_[inst] = *bits;
    }
  }

  std::optional<uint64_t> of(const Inst* value) const {
    const auto found = bits_.find(value);
    return found == bits_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::optional<uint64_t> compute(const Inst* inst) const {
    switch (inst->op) {
      case Op::SpecConstantTrue: return 1;
      case Op::SpecConstantFalse: return 0;
      case Op::SpecConstant:
        return (inst->literal(0) | uint64_t{inst->literal(1)} << 32) &
               all_ones(width_of(inst->type));
      case Op::SpecConstantOp:
        return Op(inst->literal(0)) == Op::CompositeExtract ? extract(inst) : operate(inst);
      default: return scalar_bits(inst);
    }
  }

  std::optional<uint64_t> extract(const Inst* inst) const {
    const Inst* value = inst->arg(0);
    for (const uint32_t index : Literals(inst->literals()).subspan(1)) {
      if (value->op != Op::SpecConstantComposite && value->op != Op::ConstantComposite) return {};
      value = value->arg(index);
    }
    return of(value);
  }

  std::optional<uint64_t> operate(const Inst* inst) const {
    const auto op = Op(inst->literal(0));
    Constant args[3];
    Constant result;
    if (!grammar::find(op) || inst->arg_count > std::size(args) || !set_shape(result, inst->type))
      return {};
    for (size_t i = 0; i < inst->arg_count; ++i) {
      const std::optional<uint64_t> bits = of(inst->arg(i));
      if (!bits || !set_shape(args[i], inst->arg(i)->type)) return {};
      args[i].bits[0] = *bits;
    }
    if (!evaluate(op, {args, inst->arg_count}, FloatFolding::Exact, result)) return {};
    return result.bits[0];
  }

  std::unordered_map<const Inst*, uint64_t> bits_;
};

/// Whether the arrays have room for the lengths that the defaults give them.
Result<void> check_array_limits(const Module& module) {
  const std::vector<analysis::LimitedType> limits = analysis::find_array_limits(module);
  if (limits.empty()) return {};
  const DefaultValues values(module);
  for (const analysis::LimitedType& limited : limits) {
    std::vector<uint64_t> lengths;
    for (const Inst* length : limited.lengths) {
      const uint64_t bits = values.of(length).value_or(0);
      const bool is_below_zero =
          length->type->literal(1) && (bits & sign_bit(width_of(length->type)));
      lengths.push_back(is_below_zero ? 0 : bits);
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
  const bool had_room = check_array_limits(context.module).has_value();
  bool changed = false;
  for (Inst* inst : context.module.globals) {
    const Inst* spec_id = find_decoration(inst, Decoration::SpecId);
    if (!spec_id) continue;
    for (const SpecDefault& wanted : defaults) {
      if (wanted.id == spec_id->literal(1)) changed |= set_default(context, inst, wanted);
    }
  }
  if (const Result<void> fits = check_array_limits(context.module); had_room && !fits)
    context.refuse<ErrorCode::Argument>(fits.error().message);
  return changed;
}

bool freeze_spec_constants(Context& context) {
  if (!context.is_fully_known("freeze specialization constants")) return false;
  if (const Result<void> fits = check_array_limits(context.module); !fits)
    return context.refuse<ErrorCode::Argument>(fits.error().message);
  bool changed = false;
  for (Inst* inst : context.module.globals) {
    switch (inst->op) {
      case Op::SpecConstant: inst->set_op(Op::Constant); break;
      case Op::SpecConstantTrue: inst->set_op(Op::ConstantTrue); break;
      case Op::SpecConstantFalse: inst->set_op(Op::ConstantFalse); break;
      default: continue;
    }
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
  for (Inst* inst : context.module.globals) changed |= fold(context, inst);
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
