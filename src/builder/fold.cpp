#include "builder/fold.hpp"

#include "ir/io.hpp"

namespace spry::builder {
namespace {

bool is_narrow_number(ir::Inst* type) { return ir::width_of(type) - 1 < 31; }

bool holds_floats(ir::Inst* type) {
  return ir::scalar_of(type)->op == Op::TypeFloat || type->op == Op::TypeMatrix;
}

}  // namespace

Folder::Folder(Core& core)
    : core_(core), module_(core.arena), mirrors_(core.arena), args_(core.arena) {
  module_.header.version = core.options.version;
}

bool Folder::may_fold(Op op) {
  const unsigned traits = ir::traits_of(op);
  return (traits & (ir::kPure | ir::kConvergent | ir::kDerives)) == ir::kPure;
}

bool Folder::gather_args(Operands ids) {
  args_.clear();
  return all_of(ids, [&](uint32_t id) { return args_.push_back(mirror(Id(id))); });
}

void Folder::note(const grammar::InstructionInfo& info, Id result, Id type, Operands ids,
                  Operands literals) {
  const auto op = Op(info.number);
  if (op == Op::ExecutionMode && ir::is_odd_rounding(ExecutionMode(literals[0]))) {
    floats_.host_rounding = false;
    if (has_folded_floats_) core_.fail(op, "it changes rounding, but floats were folded already");
  }
  const bool is_constant = (ir::traits_of(op) & ir::kConstant) && mirror(type);
  const bool has_lanes = op == Op::TypeVector || op == Op::TypeMatrix;
  if (!(is_constant || grammar::is_type(info)) || !gather_args(ids)) return;
  if (op == Op::TypeVectorIdEXT || (has_lanes && literals[0] - 1 >= ir::kMaxLanes)) return;

  // One with a reserved id may be decorated, so it stays apart from its like.
  const bool interned = core_.definition(result).flags & Definition::kInterned;
  if (is_constant && !interned) return;
  const ir::Literals words = literals;
  ir::Inst* inst = interned ? module_.intern(op, mirror(type), ir::Insts(args_), words)
                            : module_.make(op, nullptr, ir::Insts(args_), words);
  inst->id = result.value;
  while (mirrors_.size() <= result.value) mirrors_.push_back(nullptr);
  mirrors_[result.value] = inst;
}

Id Folder::fold(Op op, grammar::ExtSet set, Id type, Operands ids, Operands literals) {
  if (set == grammar::ExtSet::Glsl) {
    op = ir::glsl(GlslOp(literals[0]));
    ids = ids.subspan(1);
    literals = literals.subspan(1);
  }
  if (!may_fold(op) || ids.empty() || !mirror(type) || !gather_args(ids)) return {};
  // No constant has an undefined component.
  if (op == Op::VectorShuffle && contains(literals, UINT32_MAX)) return {};
  // The module may be able to store such numbers, and yet to have no constants of them.
  if (is_narrow_number(mirror(type)) && !is_narrow_number(args_[0]->type)) return {};

  ir::Block block;
  ir::Fuel fuel;
  ir::Inst* inst = module_.make(op, mirror(type), ir::Insts(args_), ir::Literals(literals));
  ir::Emitter emitter(module_, core_.arena, {.fold = true}, floats_, fuel, 0);
  ir::Inst* result = emitter.process(block.insert(nullptr, inst));
  if (!result->is(ir::kConstant)) return {};
  has_folded_floats_ |=
      op != Op::CompositeConstruct && (holds_floats(result->type) || holds_floats(args_[0]->type));
  return declare(result);
}

/// Gives ids to what the emitter has made, members first.
Id Folder::declare(ir::Inst* constant) {
  Vec<ir::Inst*> pending(core_.arena);
  for (pending.push_back(constant); !pending.empty() && !core_.error;) {
    ir::Inst* inst = pending.back();
    const uint32_t before = pending.size();
    for (ir::Inst* member : inst->args()) {
      if (!member->id) pending.push_back(member);
    }
    if (pending.size() > before || pending.pop_back()->id) continue;
    Buffer operands(core_.arena);
    for (const ir::Inst* member : inst->args()) operands.add({member->id});
    operands.add(inst->literals());
    inst->id = core_.emit(inst->op, Id(inst->type->id), operands.view()).value;
  }
  return Id(constant->id);
}

}  // namespace spry::builder
