#include "opt/demote.hpp"

namespace spry::opt {

using namespace ir;

namespace {

constexpr int kMaxDepth = 12;

bool is_recomputed(const Inst* value) {
  if (is_plain_data(value->type)) return false;
  if (value->op == Op::Load) return storage_of(value->arg(0)) == StorageClass::UniformConstant;
  return value->is(kPure) && !value->is(kConvergent) && value->op != Op::Select &&
         value->arg_count <= 16 && !value->type->has(kStorageOnly);
}

}  // namespace

void Demoter::run() {
  for (const Block* block : function_.blocks) {
    for (Inst* inst : block->insts) repair_operands(inst, 0);
  }
}

void Demoter::repair_operands(Inst* user, int depth) {
  const std::span<Inst*> args = user->args();
  for (size_t i = 0; i < args.size(); ++i) {
    Inst* value = args[i];
    if (!value->block || value->op == Op::Label || value->op == Op::Function ||
        value->op == Op::FunctionParameter)
      continue;
    Inst* position =
        user->op == Op::Phi && i + 1 < args.size() ? args[i + 1]->block->terminator() : user;
    if (value->block == position->block) continue;
    if (value->op != Op::SampledImage && !is_cut_off_(data_, value->block, position->block))
      continue;
    // Debug information must not change the code.
    args[i] = user->is(kDebug) ? module_.undef(value->type) : available_at(position, value, depth);
  }
}

Inst* Demoter::available_at(Inst* position, Inst* value, int depth) {
  if (depth < kMaxDepth && is_recomputed(value)) {
    Inst* copy = position->block->insert(position, module_.clone(value));
    repair_operands(copy, depth + 1);
    return copy;
  }
  if (!variables_.find(value)) {
    Inst* variable = module_.add_variable(function_, value->type,
                                          kTemporary | (value->flags & kRelaxedPrecision));
    module_.insert(value->op == Op::Phi ? value->block->first_non_phi() : value->next, Op::Store,
                   nullptr, {variable, value});
    variables_.set(value, variable);
  }
  Inst* load = module_.insert(position, Op::Load, value->type, {*variables_.find(value)});
  load->set(value->flags & kNonUniform);
  return load;
}

bool has_opaque_results(const Context& context, const Function& function) {
  const Facts& facts = context.module.facts;
  if (!facts.opaque_results || !facts.shader || context.on(Pass::LegalizeHlsl)) return false;
  for (const Block* block : function.blocks) {
    for (const Inst* inst : block->insts) {
      if (inst->op == Op::FunctionCall && is_opaque(inst->type)) return true;
    }
  }
  return is_opaque(function.inst->type);
}

void repair_dominance(Context& context, Function& function) {
  Demoter(context, function, [](const void*, const Block* home, const Block* user) {
    return !home->dominates(user);
  }).run();
}

}  // namespace spry::opt
