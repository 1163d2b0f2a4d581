// Specialization constants: new defaults, freezing, and folding what then depends on none. Each is
// rewritten in place, so that it keeps its name and its decorations.
#include "grammar/grammar.hpp"
#include "opt/extra/common.hpp"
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
    return refuse(context, "cannot set the default of SpecId ", wanted.id, ": '", wanted.value,
                  "' ", why);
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

/// What an OpSpecConstantOp computes, or null. The emitter works on instructions in a block.
Inst* folded_operation(Context& context, const Inst* constant) {
  Module& module = context.module;
  const auto op = Op(constant->literal(0));
  if (!grammar::find(op) || !(traits_of(op) & kRepeatable)) return nullptr;
  Block block;
  Inst* inst = block.insert(nullptr, module.make(op, constant->type, Insts(constant->args()),
                                                 Literals(constant->literals()).subspan(1)));
  Inst* value = Emitter(module, context.scratch, {.fold = true}, context.floats, context.fuel, 0)
                    .process(inst);
  return value->is(kConstant) ? value : nullptr;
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
      if (value)
        context.module.rewrite(constant, value->op, Insts(value->args()),
                               Literals(value->literals()));
      return value != nullptr;
    }
    default: return false;
  }
}

void adopt_new_constants(Context& context) {
  context.module.facts.negative_constants = true;
  context.has_new_constants = true;
  merge_equal_constants(context);
}

}  // namespace

bool set_spec_defaults(Context& context) {
  const std::vector<SpecDefault>& defaults = context.options.spec_defaults;
  bool changed = false;
  for (Inst* inst : context.module.globals) {
    const Inst* spec_id = find_decoration(inst, Decoration::SpecId);
    if (!spec_id) continue;
    for (const SpecDefault& wanted : defaults) {
      if (wanted.id == spec_id->literal(1)) changed |= set_default(context, inst, wanted);
    }
  }
  return changed;
}

bool freeze_spec_constants(Context& context) {
  if (!is_fully_known(context, "freeze specialization constants")) return false;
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
  if (!is_fully_known(context, "fold specialization constants")) return false;
  bool changed = false;
  for (Inst* inst : context.module.globals) changed |= fold(context, inst);
  if (changed) adopt_new_constants(context);
  return changed;
}

void check_array_lengths(Context& context) {
  for (const Inst* type : context.module.globals) {
    if (type->op == Op::TypeArray &&
        (scalar_bits(type->arg(1)) == 0 || is_negative(type->arg(1)))) {
      refuse(context, "the specialization constants give the array ", context.describe(type),
             " a length below 1");
    }
  }
}

}  // namespace spry::opt
