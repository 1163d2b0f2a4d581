// Steps on instructions and their operands. Those that remove instructions walk backwards, so that
// users go before what they use.
#include <utility>

#include "reduce/steps.hpp"

namespace spry::reduce {
namespace {

using namespace ir;

bool has_stand_in(const Inst* type) { return !is_pointer(type) && !type->has(kStorageOnly); }

/// Zero where the type has one, since that keeps the module's behaviour defined.
Inst* stand_in(Module& module, Inst* type) {
  return is_plain_data(type) ? module.intern(Op::ConstantNull, type) : module.undef(type);
}

bool is_value(const Inst* inst) { return inst->type != inst->none() && inst->op != Op::Function; }

/// Visits all but the terminators. The visitor may erase its instruction.
template <class Visit>
void walk_backwards(const Function& function, Visit visit) {
  for (const Block* block : reversed(function.blocks)) {
    for (Inst* inst = block->terminator()->prev; inst;) visit(std::exchange(inst, inst->prev));
  }
}

/// Removes the instructions for which `is_site(inst, is_used)` holds. Their uses, among which debug
/// information counts, get `substitute(module, type)`.
template <class IsSite>
void remove_sites(opt::Context& context, const Function& function, Chunk& chunk, IsSite is_site,
                  Inst* (*substitute)(Module&, Inst*) = stand_in) {
  InstMap<uint32_t> counts(context.module, context.scratch);
  const auto uses = [&](Inst* inst) -> uint32_t& {
    return counts.find(inst) ? *counts.find(inst) : counts.set(inst, 0);
  };
  for (const Inst* inst : function.insts()) {
    for (Inst* arg : inst->each_arg()) ++uses(arg);
  }
  walk_backwards(function, [&](Inst* inst) {
    const bool is_used = uses(inst) > 0;
    if (!is_site(inst, is_used) || (is_used && !has_stand_in(inst->type)) || !chunk.take()) return;
    for (Inst* arg : inst->each_arg()) --uses(arg);
    if (is_used) return replace(inst, substitute(context.module, inst->type));
    erase(inst);
  });
}

}  // namespace

void remove_instructions(opt::Context& context, Function& function, Chunk& chunk) {
  remove_sites(context, function, chunk, [](const Inst*, bool) { return true; });
}

void remove_calls(opt::Context& context, Function& function, Chunk& chunk) {
  remove_sites(context, function, chunk,
               [](const Inst* inst, bool) { return inst->op == Op::FunctionCall; });
}

void use_undefs(opt::Context& context, Function& function, Chunk& chunk) {
  remove_sites(
      context, function, chunk, [](const Inst*, bool is_used) { return is_used; },
      [](Module& module, Inst* type) { return module.undef(type); });
}

void bypass_instructions(opt::Context& /*context*/, Function& function, Chunk& chunk) {
  walk_backwards(function, [&](Inst* inst) {
    for (Inst* arg : inst->each_arg()) {
      const bool dominates = inst->op != Op::Phi || !arg->block ||
                             (arg->block != inst->block && arg->block->dominates(inst->block));
      if (is_value(arg) && arg->type == inst->type && dominates && chunk.take())
        return replace(inst, arg);
    }
  });
}

void use_constants(opt::Context& context, Function& function, Chunk& chunk) {
  for (const Inst* inst : function.insts()) {
    for (size_t i = 0; i < inst->arg_count && !inst->is(kDebug); ++i) {
      const Inst* arg = inst->arg(i);
      if (arg->block && is_value(arg) && has_stand_in(arg->type) && chunk.take())
        inst->set_arg(i, stand_in(context.module, arg->type));
    }
  }
}

void use_dominating_values(opt::Context& context, Function& function, Chunk& chunk) {
  // By type: the earliest value on the way from the entry, as the dominator tree is walked.
  InstMap<Inst*> earliest(context.module, context.scratch);
  for (Inst* global : context.module.globals) {
    if (global->op == Op::Variable && !earliest.find(global->type))
      earliest.set(global->type, global);
  }
  for (const Block* block : analysis::dominator_order(function, context.scratch)) {
    const auto available = [&](const Inst* type) {
      Inst** found = earliest.find(type);
      return found && (!(*found)->block || (*found)->block->dominates(block)) ? *found : nullptr;
    };
    for (Inst* inst : block->insts) {
      for (size_t i = 0; i < inst->arg_count && inst->op != Op::Phi && !inst->is(kDebug); ++i) {
        const Inst* arg = inst->arg(i);
        Inst* other = arg->block || arg->op == Op::Variable ? available(arg->type) : nullptr;
        if (other && other != arg && is_value(arg) && chunk.take()) inst->set_arg(i, other);
      }
      if (is_value(inst) && !available(inst->type)) earliest.set(inst->type, inst);
    }
  }
}

void repair_uses(Module& module, const Function& function) {
  for (const Block* block : function.blocks) {
    for (const Inst* inst : block->insts) {
      for (size_t i = 0; i < inst->arg_count; ++i) {
        const Inst* arg = inst->arg(i);
        if (!arg->block || !is_value(arg) || arg->op == Op::FunctionParameter) continue;
        const Block* where = inst->op == Op::Phi ? inst->arg(i | 1)->block : block;
        if (!arg->block->reachable || !arg->block->dominates(where))
          inst->set_arg(i, stand_in(module, arg->type));
      }
    }
  }
}

void null_constants(opt::Context& context, Chunk& chunk) {
  for (Inst* global : context.module.globals) {
    const bool has_operands = global->arg_count + global->literal_count > 0;
    if (is_value(global) && has_operands && is_plain_data(global->type) && chunk.take()) {
      context.module.rewrite(global, Op::ConstantNull, {});
      global->annotations = nullptr;  // a SpecId or a BuiltIn
    }
  }
}

}  // namespace spry::reduce
