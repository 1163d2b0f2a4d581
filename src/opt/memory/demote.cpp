#include "opt/memory/demote.hpp"

#include "analysis/pointers.hpp"
#include "opt/memory/locals.hpp"

namespace spry::opt {

using namespace ir;

namespace {

/// Recomputing a value recomputes its operands, up to this cost. A shader's chain has only one base
/// and may be as long as types are deep.
constexpr int kMaxCost = 512;
constexpr int kCostOfChain = 1;
constexpr int kCostOfOther = 40;
constexpr int kMaxLoops = 4;

/// Whether it reads a push constant at a fixed place, as most physical pointers do.
bool loads_push_constant(const Inst* value) {
  const Inst* chain = value->arg(0);
  return value->op == Op::Load && value->is(kRemovable) && chain->is(kChain) &&
         storage_of(chain) == StorageClass::PushConstant && is_fixed(chain->args());
}

bool is_recomputed(const Inst* value) {
  // A physical pointer has its matrix layout, coherence and volatility only from its chain.
  if (is_plain_data(value->type))
    return is_pointer(value->type) && (analysis::base_of(value) || loads_push_constant(value));
  if (value->op == Op::Load) return storage_of(value->arg(0)) == StorageClass::UniformConstant;
  if (value->is(kDerives)) return true;
  return value->is(kPure) && !value->is(kConvergent) && value->op != Op::Select &&
         value->arg_count <= 16 && !value->type->has(kStorageOnly);
}

class Demoter {
 public:
  Demoter(Context& context, Function& function, const IsCutOff& is_cut_off)
      : module_(context.module),
        function_(function),
        is_cut_off_(is_cut_off),
        variables_(module_, context.scratch) {}

  void repair_operands(Inst* user, int cost) {
    for (size_t i = 0; i < user->arg_count; ++i) {
      Inst* value = user->arg(i);
      if (!value->block || (value->block == user->block && user->op != Op::Phi)) continue;
      if (value->op == Op::Label || value->op == Op::Function || value->op == Op::FunctionParameter)
        continue;
      Inst* position = user->op == Op::Phi && i + 1 < user->arg_count
                           ? user->arg(i + 1)->block->terminator()
                           : user;
      if (value->block == position->block) continue;
      if (value->op != Op::SampledImage && !is_cut_off_(value->block, position->block)) continue;
      // Debug information must not change the code.
      user->set_arg(
          i, user->is(kDebug) ? module_.undef(value->type) : available_at(position, value, cost));
    }
  }

 private:
  Inst* available_at(Inst* position, Inst* value, int cost) {
    if (cost < kMaxCost && is_recomputed(value)) {
      Inst* copy = position->block->insert(position, module_.clone(value));
      const bool is_chain = module_.facts.shader && analysis::base_of(value);
      repair_operands(copy, cost + (is_chain ? kCostOfChain : kCostOfOther));
      return copy;
    }
    if (!variables_.find(value)) variables_.set(value, add_variable(value));
    Inst* load = module_.insert(position, Op::Load, value->type, {*variables_.find(value)});
    load->set(value->flags & kNonUniform);
    return load;
  }

  Inst* add_variable(Inst* value) {
    Inst* variable = module_.add_variable(function_, value->type,
                                          kTemporary | (value->flags & kRelaxedPrecision));
    module_.insert(value->op == Op::Phi ? value->block->first_non_phi() : value->next, Op::Store,
                   nullptr, {variable, value});
    // No use sees an earlier trip's value, so the loops around it need no phi.
    const Block* loop = is_plain_data(value->type) ? value->block->loop : nullptr;
    for (int i = 0; loop && i < kMaxLoops; ++i, loop = loop->loop) {
      module_.insert(loop->first_non_phi(), Op::Store, nullptr,
                     {variable, module_.unread(value->type)});
    }
    return variable;
  }

  Module& module_;
  Function& function_;
  const IsCutOff& is_cut_off_;
  InstMap<Inst*> variables_;
};

}  // namespace

void demote_values(Context& context, Function& function, const IsCutOff& is_cut_off) {
  Demoter demoter(context, function, is_cut_off);
  for (Inst* inst : function.insts()) demoter.repair_operands(inst, 0);
}

bool has_opaque_results(const Context& context, const Function& function) {
  const Facts& facts = context.module.facts;
  if (!facts.opaque_results || !facts.shader || context.on(Pass::LegalizeHlsl)) return false;
  // So must a list of passes that goes on to inline and promote.
  if (context.later.has(Pass::InlineExhaustively) && context.later.has(Pass::RewriteToSsa))
    return false;
  if (is_opaque(function.inst->type)) return true;
  return any_of(function.insts(), [](const Inst* inst) {
    return inst->op == Op::FunctionCall && is_opaque(inst->type);
  });
}

void repair_dominance(Context& context, Function& function) {
  demote_values(context, function,
                [](const Block* home, const Block* user) { return !home->dominates(user); });
}

}  // namespace spry::opt
