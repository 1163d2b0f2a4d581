#include "reflect/computed.hpp"

#include "ir/io.hpp"
#include "specialize/constants.hpp"

namespace spry::reflection {

using namespace ir;

namespace {

/// A module of only the types and constants.
Words constants_of(Index& index, Arena& scratch) {
  Words rest = index.words.first(index.words.size() - index.functions.size());
  uint32_t* const first = scratch.uninitialized<uint32_t>(rest.size() + 2);
  uint32_t* end = std::copy_n(rest.data(), binary::kHeaderWords, first);
  *end++ = binary::first_word(Op::Capability, 2);
  *end++ = uint32_t(Capability::Linkage);
  for (rest = rest.subspan(binary::kHeaderWords); !rest.empty();) {
    const Instruction inst = index.next(rest);
    const grammar::Outline* info = grammar::outline(inst.op);
    if (inst.op == Op::Capability || inst.op == Op::MemoryModel || inst.op == Op::Undef ||
        (info && (info->is_type || info->op_class == grammar::OpClass::ConstantCreation)))
      end = std::copy_n(inst.data, inst.size, end);
  }
  return {first, end};
}

}  // namespace

Computed::Computed(Context& context, const Values& values)
    : members_left_(context.index.words.size() + kMaxArgs) {
  const auto read = [&](Words words) {
    return read_module(module_.emplace(context.memory, words.size()), words, context.scratch);
  };
  // A constant may name a variable or a function, and an error must give the module's own offset.
  if (!read(constants_of(context.index, context.scratch))) {
    if (const Result<Insts> whole = read(context.index.words); !whole) {
      context.index.fail(whole.error());
      return;
    }
  }
  store_.emplace(*module_, context.scratch, FloatPolicy(), members_left_);
  Vec<Inst*> computed(context.scratch);
  for (Inst* inst : module_->globals) {
    if (inst->op >= Op::SpecConstantTrue && inst->op <= Op::SpecConstant) {
      if (!specialize::spec_kind(inst->type)) continue;
      const Value value = values.scalar(context.index[inst->id]);
      store_->assume(inst, make_scalar(*module_, inst->type, value.bits));
      if (value.specializable) specializable_[inst] = value.spec_id;
    } else if (inst->op == Op::SpecConstantOp || inst->op == Op::SpecConstantComposite ||
               inst->op == Op::SpecConstantCompositeReplicateEXT) {
      computed.push_back(inst);
    }
  }
  for (Inst* inst : computed) fold(operations_[inst->id] = inst);
}

void Computed::fold(Inst* inst) {
  if (Inst* value = store_->fold(inst)) store_->assume(inst, value);
  // This is how a front end writes a component of the local size.
  if (inst->op == Op::SpecConstantOp && Op(inst->literal(0)) == Op::CompositeExtract &&
      inst->literal_count == 2 && inst->arg(0)->op == Op::SpecConstantComposite) {
    const auto source = specializable_.find(inst->arg(0)->arg(inst->literal(1)));
    if (source != specializable_.end()) specializable_[inst] = source->second;
    return;
  }
  for (const Inst* arg : inst->each_arg()) {
    if (specializable_.count(arg)) specializable_[inst] = std::nullopt;
  }
}

Value Computed::value_of(uint32_t id, std::optional<uint32_t> component) {
  const auto found = operations_.find(id);
  if (found == operations_.end()) return {};
  Inst* value = &store_->value_of(found->second);
  if (component) value = constant_member(*module_, value, *component);
  Value out;
  if (value) out = {scalar_bits(value).value_or(0), is_negative(value)};
  if (const auto source = specializable_.find(found->second); source != specializable_.end()) {
    out.specializable = true;
    out.spec_id = source->second;
  }
  return out;
}

}  // namespace spry::reflection
