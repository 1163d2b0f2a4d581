// A resource that is set on some paths only, or to the same thing on each, leaves a web of phis. If
// all that flows into the web is one expression, that is computed again where the web is used.
#include "opt/legalize/resources.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr int kMaxDepth = 8;

bool is_choice(const Inst* inst) { return inst->op == Op::Phi || inst->op == Op::Select; }

/// Whether it gives the same value anywhere, and is harmless where the original would not run.
bool is_recomputable(const Inst* inst) {
  if (inst->op == Op::Load) {
    const StorageClass storage = storage_of(inst->arg(0));
    return storage == StorageClass::UniformConstant || storage == StorageClass::PushConstant;
  }
  const bool is_harmless = inst->is(kCheap) || (inst->is(kPure) && !is_plain_data(inst->type));
  return is_harmless && inst->arg_count <= 4 && !is_choice(inst);
}

bool is_same(const Inst* a, const Inst* b, int depth) {
  if (a == b) return true;
  if (depth == kMaxDepth || !is_recomputable(a) || a->op != b->op || a->type != b->type ||
      a->arg_count != b->arg_count || ((a->flags ^ b->flags) & kDecorationFlags) ||
      !same_items(a->literals(), b->literals())) {
    return false;
  }
  for (size_t i = 0; i < a->arg_count; ++i) {
    if (!is_same(a->arg(i), b->arg(i), depth + 1)) return false;
  }
  return true;
}

/// Whether `value` is defined before `block` begins. An OpSampledImage never leaves its block.
bool precedes(const Inst* value, const Block* block) {
  if (!value->block || value->op == Op::FunctionParameter) return true;
  return value->op != Op::SampledImage && value->block != block && value->block->dominates(block);
}

/// Whether `value` can be had in `block`. Inside a loop the web may hold an earlier trip's value,
/// so nothing that it is computed from may change with the trips.
bool is_available(const Inst* value, const Block* block, int depth) {
  if (precedes(value, block) && !(value->block && value->block->own_loop())) return true;
  const auto can_be_had = [&](const Inst* arg) { return is_available(arg, block, depth + 1); };
  return depth < kMaxDepth && is_recomputable(value) && all_of(value->args(), can_be_had);
}

Inst* recompute(Module& module, Inst* value, Inst* position) {
  if (precedes(value, position->block)) return value;
  Inst* copy = module.clone(value);
  for (Inst*& arg : copy->args()) arg = recompute(module, arg, position);
  return position->block->insert(position, copy);
}

/// Collects the web from `root` on, and gives its one source; null if it has none, or several.
Inst* only_source(Inst* root, Vec<Inst*>& web, uint32_t visited, uint32_t first_mark) {
  Inst* source = nullptr;
  web.push_back(root)->mark = visited;
  for (size_t i = 0; i < web.size(); ++i) {
    for (Inst* arg : web[i]->args().subspan(web[i]->op == Op::Select)) {
      if (arg->op == Op::Label || arg->op == Op::Undef || arg->mark == visited) continue;
      if (!is_choice(arg)) {
        if (source && !is_same(source, arg, 0)) return nullptr;
        source = arg;
      } else if (arg->mark >= first_mark) {
        return nullptr;  // it is in a web that has failed
      } else {
        web.push_back(arg)->mark = visited;
      }
    }
  }
  return source;
}

void demote(Module& module, Inst* phi) {
  Inst* variable = module.add_variable(*phi->block->function, phi->type);
  for (size_t i = 0; i + 1 < phi->arg_count; i += 2) {
    if (phi->arg(i)->op == Op::Undef) continue;
    module.insert(phi->arg(i + 1)->block->terminator(), Op::Store, nullptr,
                  {variable, phi->arg(i)});
  }
  move_before(phi->block->first_non_phi(), phi);
  module.rewrite(phi, Op::Load, {variable});
}

Vec<Inst*> find_resource_phis(Context& context) {
  Vec<Inst*> phis(context.scratch);
  for (const Function* function : context.module.functions) {
    for (const Block* block : function->blocks) {
      for (Inst* phi : block->phis()) {
        if (!is_plain_data(phi->type) && is_resource(context.module, phi->type))
          phis.push_back(phi);
      }
    }
  }
  return phis;
}

}  // namespace

// --ssa-rewrite lets resources through phis, since the passes after it may decide them. What the
// last of those leaves goes back into variables.
bool remove_resource_phis(Context& context) {
  if (!context.module.facts.shader || find_resource_phis(context).empty()) return false;
  resolve_resource_choices(context);
  if (!context.later.has_any(kDecidingPhis)) {
    for (Inst* phi : find_resource_phis(context)) demote(context.module, phi);
  }
  for (Function* function : context.module.functions) {
    if (function->has_body()) reload_images(context, *function);
  }
  return true;
}

bool resolve_resource_choices(Context& context) {
  Module& module = context.module;
  Vec<Inst*> choices(context.scratch);
  for_each_in_blocks(module, [&](Inst* inst) {
    if (is_choice(inst) && is_resource(module, inst->type)) choices.push_back(inst);
  });
  const uint32_t first_mark = module.new_mark();
  bool changed = false;
  Vec<Inst*> web(context.scratch);
  for (Inst* root : choices) {
    if (root->mark >= first_mark) continue;
    web.clear();
    Inst* source = only_source(root, web, module.new_mark(), first_mark);
    if (!source ||
        !all_of(web, [&](const Inst* choice) { return is_available(source, choice->block, 0); })) {
      continue;
    }
    for (Inst* choice : web) {
      Inst* position = choice->op == Op::Phi ? choice->block->first_non_phi() : choice;
      substitute(module, choice, recompute(module, source, position));
    }
    changed = true;
  }
  return changed;
}

}  // namespace spry::opt
