// The steps toward SSA form that spirv-opt has as passes of their own. None makes a phi, and none
// carries the value of a variable that changes out of its block. So a loop's counter stays as the
// front end wrote it, which a translator to GLSL ES 1.00 needs.
#include "opt/memory/locals.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Promotion leaves a chain of inserts for a larger aggregate that is written piece by piece.
constexpr uint32_t kMaxConvertedMembers = 64;

/// Fills `indices` if all are constants that select a member.
bool read_indices(const Local& local, const Access& access, Vec<uint32_t>& indices) {
  indices.clear();
  const Inst* type = local.type();
  for (Inst* index : access.path) {
    const std::optional<uint32_t> member = member_index(type, index->resolved());
    if (!member) return false;
    type = member_type(type, indices.push_back(*member));
  }
  return true;
}

}  // namespace

bool convert_chains(Context& context, const Local& local) {
  if (local.pointers.empty() || local.type()->has(kStorageOnly) ||
      member_count(local.type()) > kMaxConvertedMembers)
    return false;
  Vec<uint32_t> indices(context.scratch);
  const auto converts = [&](const Access& access) {
    return !access.is_in_place() && read_indices(local, access, indices);
  };
  if (!all_of(local.accesses, converts) || !context.fuel.spend()) return false;

  Module& module = context.module;
  const auto make = [&](Inst* position, Op op, Span<Inst*> args, Literals literals) {
    Inst* inst = module.insert(position, op, local.type(), args, literals);
    inst->set(local.variable->flags & kRelaxedPrecision);
    return inst;
  };
  for (const Access& access : local.accesses) {
    Inst* inst = access.inst;
    inst->set_arg(0, local.variable);
    if (access.path.empty()) continue;
    read_indices(local, access, indices);
    Inst* whole = make(inst, Op::Load, {local.variable}, {});
    if (access.is_store()) {
      Inst* changed = make(inst, Op::CompositeInsert, {held_value(module, inst->arg(1)), whole},
                           Literals(indices));
      module.rewrite(inst, Op::Store, {local.variable, changed});
    } else {
      module.rewrite(inst, Op::CompositeExtract, {whole}, Literals(indices));
    }
  }
  for (Inst* pointer : local.pointers) erase(pointer);
  return true;
}

bool forward_in_blocks(Context& context, const Local& local) {
  bool changed = false;
  const Block* block = nullptr;
  Inst* value = nullptr;   // of the whole variable, if it is known
  Inst* unread = nullptr;  // the last store, if nothing has read the variable since
  for (const Access& access : local.accesses) {
    Inst* inst = access.inst;
    if (inst->block != block) value = unread = nullptr;
    block = inst->block;
    if (access.is_whole_load() && value && context.fuel.spend()) {
      substitute(context.module, inst, value->resolved());
      changed = true;
    } else if (access.is_store() && access.path.empty()) {
      if (unread && context.fuel.spend()) {
        erase(unread);
        changed = true;
      }
      value = held_value(context.module, inst->arg(1));
      unread = inst;
    } else {
      // A relaxed load may have lost digits.
      const bool is_exact = !inst->has(kRelaxedPrecision) || local.variable->has(kRelaxedPrecision);
      if (access.is_whole_load() && is_exact) value = inst;
      if (access.is_store() || access.is_in_place()) value = nullptr;
      unread = nullptr;
    }
  }
  return changed;
}

bool forward_single_store(Context& context, const Local& local) {
  const Access* store = nullptr;
  for (const Access& access : local.accesses) {
    if (!access.is_store()) continue;
    if (store || local.initializer() || !access.path.empty()) return false;
    store = &access;
  }
  if (!store && !local.initializer()) return false;
  bool changed = false;
  for (const Access& load :
       std::span(store ? store : local.accesses.begin(), local.accesses.end())) {
    if (!load.is_whole_load() || (store && !precedes(*store, load)) || !context.fuel.spend())
      continue;
    Inst* value = store ? held_value(context.module, store->inst->arg(1)) : local.initializer();
    substitute(context.module, load.inst, value);
    changed = true;
  }
  return changed;
}

}  // namespace spry::opt
