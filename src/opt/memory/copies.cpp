// Copy propagation of arrays. Front ends copy an array into a variable in order to index it at run
// time. If the variable is never written again, a copy of read-only memory is read from its source,
// and a constant becomes an initializer, shared by the function's variables that hold the same.
#include "analysis/pointers.hpp"
#include "opt/legalize/resources.hpp"
#include "opt/memory/locals.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr size_t kMaxTablesSearched = 64;

/// How many stores there are, if they all come first and in one block, before every load; else 0.
size_t leading_stores(const Local& local) {
  size_t count = 0;
  for (size_t i = 0; i < local.accesses.size(); ++i) {
    const Access& access = local.accesses[i];
    if (!access.is_store()) continue;
    if (i != count++ || access.inst->block != local.accesses[0].inst->block) return 0;
  }
  return count > 0 && precedes(local.accesses[0], local.accesses.back()) ? count : 0;
}

/// The constant that the stores leave in the variable, or null.
Inst* stored_constant(Context& context, const Local& local, size_t stores) {
  if (stores == 1 && local.accesses[0].path.empty()) {
    return local.accesses[0].inst->arg(1)->is(kConstant) ? local.accesses[0].inst->arg(1) : nullptr;
  }
  if (stores != member_count(local.type()) || stores > kMaxArgs) return nullptr;
  const std::span<Inst*> members = context.scratch.array<Inst*>(stores);
  for (const Access& store : std::span(local.accesses).first(stores)) {
    const auto index = store.path.size() == 1
                           ? member_index(local.type(), store.path[0]->resolved())
                           : std::nullopt;
    if (!index || members[*index] || !store.inst->arg(1)->is(kConstant)) return nullptr;
    members[*index] = store.inst->arg(1);
  }
  return context.module.intern(Op::ConstantComposite, local.type(), Insts(members));
}

/// Replaces the loads from a constant table whose indices are constants too.
bool fold_table_loads(Context& context, const Local& local) {
  bool changed = false;
  for (const Access& load : local.accesses) {
    Inst* value = load.inst->op == Op::Load ? local.initializer() : nullptr;
    for (size_t i = 0; value && i < load.path.size(); ++i) {
      const std::optional<uint32_t> index = member_index(value->type, load.path[i]->resolved());
      value = index ? constant_member(context.module, value, *index) : nullptr;
    }
    if (!value || !value->is(kConstant) || value->type != load.inst->type || !context.fuel.spend())
      continue;
    replace(load.inst, value);
    changed = true;
  }
  return changed;
}

/// Lets an earlier variable with the same contents stand for this one.
bool share_table(Context& context, const Local& local, Vec<Inst*>& tables) {
  for (Inst* table : tables) {
    if (table->arg(0) != local.initializer() || table->type != local.variable->type ||
        ((table->flags ^ local.variable->flags) & kRelaxedPrecision) || !context.fuel.spend()) {
      continue;
    }
    replace(local.variable, table);
    return true;
  }
  if (tables.size() < kMaxTablesSearched) tables.push_back(local.variable);
  return false;
}

/// For a variable that only ever holds its initializer.
bool use_table(Context& context, const Local& local, Vec<Inst*>& tables) {
  const bool folded = fold_table_loads(context, local);
  return share_table(context, local, tables) || folded;
}

/// DXC copies an array of images element by element. For such a construct, makes a load of the
/// array that they come from. Gives any other value as it is.
Inst* as_one_load(Context& context, Inst* value) {
  if (value->op != Op::CompositeConstruct || value->type->op != Op::TypeArray ||
      !is_opaque(value->type))
    return value;
  const Inst* first = value->arg(0)->arg(0);
  if (!first->is(kChain) || first->arg_count < 2 ||
      storage_of(first) != StorageClass::UniformConstant)
    return value;
  const Insts prefix = Insts(first->args()).first(first->arg_count - 1u);
  for (size_t i = 0; i < value->arg_count; ++i) {
    const Inst* chain = value->arg(i)->arg(0);
    if (value->arg(i)->op != Op::Load || !chain->is(kChain) ||
        chain->arg_count != first->arg_count ||
        !same_items(chain->args().first(prefix.size()), prefix) ||
        scalar_bits(chain->args().back()) != i)
      return value;
  }
  if (type_at(pointee_of(prefix[0]), prefix.subspan(1)) != value->type) return value;
  return context.module.rewrite(value, Op::Load,
                                {make_chain(context.module, value, prefix[0], prefix.subspan(1))});
}

/// A load from read-only memory that holds `value`, up to the layout of its type; or null. `path`
/// gets the indices that lead on from it.
Inst* load_of(Context& context, Inst* value, Vec<Inst*>& path) {
  if (traces_resources(context)) value = as_one_load(context, value);
  if (value->op == Op::CopyLogical) value = value->arg(0);
  if (value->op == Op::CompositeExtract) {
    for (uint32_t index : value->literals()) path.push_back(context.module.uint_constant(index));
    value = value->arg(0);
    if (value->op == Op::CopyLogical) value = value->arg(0);
  }
  if (value->op != Op::Load || value->literal_count ||
      !analysis::is_plain_access(context.module, value))
    return nullptr;
  Inst* pointer = value->arg(0);
  return pointer->type->op == Op::TypePointer &&
                 analysis::region_of(pointer) == analysis::Region::ReadOnly
             ? value
             : nullptr;
}

/// An index into descriptors or push constants must be the same in all invocations that use it.
/// Whether that still holds if `access` reads from where `original` did.
bool stays_uniform(const Inst* original, const Access& access) {
  const Inst* source = original->arg(0);
  const bool of_descriptors = !source->block && pointee_of(source)->op == Op::TypeArray &&
                              without_arrays(pointee_of(source))->has(kBlock);
  if ((of_descriptors || storage_of(source) == StorageClass::PushConstant) &&
      !is_fixed(access.path))
    return false;
  // Invocations that leave a loop on different trips bring different indices.
  const Block* loop = source->block ? original->block->own_loop() : nullptr;
  return !loop || analysis::loop_contains(loop, access.inst->block);
}

bool read_from_source(Context& context, const Local& local) {
  Module& module = context.module;
  Vec<Inst*> path(context.scratch);
  const Inst* original = load_of(context, local.accesses[0].inst->arg(1), path);
  const size_t prefix = path.size();
  if (!original || prefix > 32) return false;
  Inst* source = original->arg(0);
  Inst* source_type = type_at(pointee_of(source), Insts(path));
  const std::span<Access> loads(local.accesses.begin() + 1, local.accesses.end());
  for (const Access& load : loads) {
    Inst* type = type_at(source_type, load.path);
    if (!load.is_in_place() && type != load.inst->type &&
        !(module.at_least(4) && is_aggregate(type)))
      return false;
    if (!stays_uniform(original, load)) return false;
  }
  if (!context.fuel.spend()) return false;

  for (const Access& load : loads) {
    path.truncate(prefix);
    path.append(load.path);
    Inst* pointer = make_chain(module, load.inst, source, Insts(path));
    if (pointer != source) pointer->set(load.inst->arg(0)->flags & kNonUniform);
    if (load.is_in_place()) {
      load.inst->set_arg(0, pointer);
    } else if (pointee_of(pointer) == load.inst->type) {
      module.rewrite(load.inst, Op::Load, {pointer});
    } else {
      module.rewrite(load.inst, Op::CopyLogical,
                     {module.insert(load.inst, Op::Load, pointee_of(pointer), {pointer})});
    }
  }
  erase(local.accesses[0].inst);
  local.erase_variable();
  return true;
}

/// A ray query cannot be copied. In HLSL a copy is another name for the same one, which may be an
/// element of an array.
bool alias_query(const Local& local) {
  bool changed = false;
  for (const Access& access : local.accesses) {
    const Inst* load = access.inst->arg(1);
    if (!access.is_store() || load->op != Op::Load) continue;
    Inst* source = load->arg(0);
    const bool is_only_store = &access == local.accesses.begin() && leading_stores(local) == 1 &&
                               source->type == local.variable->type;
    if (source == access.inst->arg(0)) {
      erase(access.inst);
      changed = true;
    } else if (is_only_store && source->op == Op::Variable) {
      erase(access.inst);
      replace(local.variable, source);
      return true;
    } else if (is_only_store && source->is(kChain) && is_query(local.type())) {
      for (const Access& each : local.accesses) each.inst->set_arg(0, source);
      erase(access.inst);
      local.erase_variable();
      return true;
    }
  }
  return changed;
}

}  // namespace

bool propagate_copy(Context& context, Local& local, Vec<Inst*>& tables) {
  if (is_query(without_arrays(local.type())))
    return context.on(Pass::LegalizeHlsl) && alias_query(local);
  const bool makes_tables = !context.on(Pass::PropagateArrays);
  const bool never_stored = none_of(local.accesses, [](const Access& a) { return a.is_store(); });
  if (never_stored) return makes_tables && local.initializer() && use_table(context, local, tables);

  const size_t stores = leading_stores(local);
  if (stores == 0) return false;
  if (Inst* constant = makes_tables ? stored_constant(context, local, stores) : nullptr;
      constant && context.fuel.spend()) {
    context.module.set_args(local.variable, {constant});
    for (size_t i = 0; i < stores; ++i) erase(local.accesses[i].inst);
    use_table(context, local, tables);
    return true;
  }
  return stores == 1 && local.accesses[0].path.empty() && read_from_source(context, local);
}

}  // namespace spry::opt
