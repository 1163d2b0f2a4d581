// Constant folding of the IR's specialization constants, under assumed values.
#pragma once

#include "fold/constant_folder.hpp"
#include "fold/constants.hpp"
#include "fold/float_policy.hpp"
#include "grammar/grammar.hpp"
#include "ir/side_tables.hpp"

namespace spry::ir {

/// The module's constants, as ConstantFolder sees them. An instruction can be given a value without
/// being changed.
class ConstantStore {
 public:
  using Value = Inst;

  /// The members of composites that folding makes are taken from `budget`.
  ConstantStore(Module& module, Arena& scratch, FloatPolicy floats, uint64_t& budget)
      : module_(module),
        scratch_(scratch),
        floats_(floats),
        budget_(budget),
        values_(module, scratch) {}

  void assume(Inst* inst, Inst* value) { values_.set(inst, value); }
  Inst& value_of(Inst* inst) const { return values_.find(inst) ? **values_.find(inst) : *inst; }

  /// The constant that a composite or an OpSpecConstantOp comes to, or null.
  Inst* fold(Inst* inst) {
    const bool is_operation = inst->op == Op::SpecConstantOp;
    const Op op = is_operation ? Op(inst->literal(0)) : inst->op;
    if (is_operation
            ? !grammar::find(op)
            : op != Op::SpecConstantComposite && op != Op::SpecConstantCompositeReplicateEXT)
      return nullptr;
    Inst* value = ConstantFolder(*this, *inst, 0, inst->arg_count,
                                 inst->literals().subspan(is_operation), floats_.folding(inst))
                      .fold(op);
    return value && is_constant(*value) && value->type == inst->type ? value : nullptr;
  }

  static Inst& type(const Inst& value) { return *value.type; }
  Inst& arg(const Inst& inst, size_t i) const { return value_of(inst.arg(i)); }
  bool exists(const Inst& inst) const { return &inst != module_.none(); }
  static bool is_constant(const Inst& value) {
    return value.is(kConstant) || value.op == Op::Undef;
  }
  static uint64_t member_count(const Inst& type) { return ir::member_count(&type); }
  static bool shape_of(const Inst& type, Constant& shape) {
    return type.op != Op::TypeMatrix && set_shape(shape, &type);
  }
  static std::optional<uint64_t> scalar_bits(const Inst& value) {
    return value.op == Op::Undef && is_scalar(value.type) ? 0 : ir::scalar_bits(&value);
  }
  Inst& scalar(Inst& type, uint64_t bits) { return *make_scalar(module_, &type, bits); }
  Inst& intern(Op op, Inst* type, Span<Inst*> args) { return *module_.intern(op, type, args); }
  std::span<Inst*> scratch(size_t count) { return scratch_.array<Inst*>(count); }
  std::span<Inst*> members(uint64_t count) {
    if (count > kMaxArgs || count > budget_) return {};
    budget_ -= count;
    return scratch(count);
  }

 private:
  Module& module_;
  Arena& scratch_;
  FloatPolicy floats_;
  uint64_t& budget_;
  InstMap<Inst*> values_;
};

}  // namespace spry::ir
