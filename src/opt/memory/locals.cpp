// Finds each Function variable's accesses in one sweep, then splits it, promotes it, or replaces it
// by what it is a copy of.
#include "opt/memory/locals.hpp"

#include "ir/debug.hpp"
#include "opt/legalize/resources.hpp"
#include "opt/steps.hpp"

namespace spry::opt {

using namespace ir;

namespace {

constexpr size_t kMaxPath = 32;

class LocalFinder {
 public:
  LocalFinder(Context& context, Function& function)
      : context_(context),
        function_(function),
        pointers_(context.module, context.scratch),
        locals_(context.scratch) {}

  Vec<Local*> find() {
    const bool all = traces_resources(context_) ||
                     context_.enabled.has_any(
                         {Pass::SplitAggregates, Pass::PromoteVariables, Pass::PropagateCopies});
    for (Inst* inst : function_.entry()->insts) {
      if (!is_variable(inst) && !inst->is(kDebug)) break;
      if (inst->op != Op::Variable || inst->type->op != Op::TypePointer || inst->has(kVolatile))
        continue;
      if (!all && !inst->has(kTemporary)) continue;
      Local* local = new (context_.scratch.allocate(sizeof(Local))) Local(inst, context_.scratch);
      add_pointer(inst, {locals_.push_back(local), {}});
    }
    if (locals_.empty()) return locals_;
    for (const Block* block : analysis::dominator_order(function_, context_.scratch)) {
      for (Inst* inst : block->insts) {
        if (names_any(inst, is_pointer_)) visit(inst);
      }
    }
    // A phi may name a pointer that the sweep meets later.
    for (const Block* block : function_.blocks) {
      for (const Inst* phi : block->phis()) {
        if (names_any(phi, is_pointer_)) escape(phi->args());
      }
    }
    return locals_;
  }

  bool changed() const { return changed_; }
  bool has_false_types() const { return has_false_types_; }

 private:
  struct Pointer {
    Local* local;
    Insts path;
  };

  void add_pointer(Inst* inst, Pointer pointer) {
    pointers_.set(inst, pointer);
    inst->mark = is_pointer_;
  }

  void escape(const Inst* value) {
    if (value->mark != is_pointer_) return;
    pointers_.find(value)->local->escapes = true;
  }
  void escape(Insts args) {
    for (const Inst* arg : args) escape(arg);
  }

  [[gnu::always_inline]] void visit(Inst* inst) {
    if (inst->op == Op::CopyMemory) return lower_copy(inst);
    if (inst->is(kDebug)) return visit_debug(inst);
    const Pointer* base = pointers_.find(inst->arg(0));
    const bool is_done = !base || track(inst, *base);
    for (size_t i = is_done; i < inst->arg_count; ++i) escape(inst->arg(i));
  }

  /// A declaration follows its variable. Any other mention of a pointer would outlive it.
  [[gnu::noinline]] void visit_debug(Inst* inst) {
    size_t mentions = 0;
    for (const Inst* arg : inst->each_arg()) mentions += pointers_.find(arg) != nullptr;
    const Pointer* declared = mentions == 1 ? pointers_.find(inst->arg(kDebugValue)) : nullptr;
    if (declared && declared->path.empty() && is_debug(inst, DebugOp::DebugDeclare)) {
      declared->local->declares.push_back(inst);
    } else if (mentions) {
      erase(inst);
    }
  }

  /// Whether `inst` is an access or a derived pointer that the passes understand.
  bool track(Inst* inst, Pointer base) {
    if (inst->op == Op::Load || inst->op == Op::Store) {
      if (inst->literal(0) & uint32_t(MemoryAccess::Volatile)) return false;
      // Before legalization a variable may hold a pointer of another storage class, or an image
      // of another format.
      const Inst* type = (inst->op == Op::Load ? inst : inst->arg(1))->type;
      if (type != pointee_of(inst->arg(0))) {
        if ((!is_pointer(type) && !is_image(type)) || !traces_resources(context_)) return false;
        has_false_types_ = true;
      }
      base.local->accesses.push_back({inst, base.path});
      return true;
    }
    if ((!inst->is(kChain) && inst->op != Op::CopyObject) ||
        base.path.size() + inst->arg_count > kMaxPath)
      return track_in_place(inst, base);
    Insts path = inst->args().subspan(1);
    if (!base.path.empty()) {
      const std::span<Inst*> joined = context_.scratch.array<Inst*>(base.path.size() + path.size());
      std::copy(path.begin(), path.end(),
                std::copy(base.path.begin(), base.path.end(), joined.begin()));
      path = joined;
    }
    base.local->pointers.push_back(inst);
    add_pointer(inst, {base.local, path});
    return true;
  }

  /// Legalization lets an image or an input go through promotion as a value. `fix_texel_pointers`
  /// and `fix_interpolants` then find the pointer that it came from.
  [[gnu::noinline]] bool track_in_place(Inst* inst, Pointer base) {
    if (!traces_resources(context_) || !uses_in_place(inst)) return false;
    if (context_.on(Pass::LegalizeHlsl) && !is_query(pointee_of(inst->arg(0)))) {
      inst->set_arg(
          0, context_.module.insert(inst, Op::Load, pointee_of(inst->arg(0)), {inst->arg(0)}));
      inst = inst->arg(0);
      changed_ = true;
    }
    base.local->accesses.push_back({inst, base.path});
    return true;
  }

  [[gnu::noinline]] void lower_copy(Inst* copy) {
    Inst* target = copy->arg(0);
    Inst* source = copy->arg(1);
    const bool typed =
        source->type->op == Op::TypePointer && pointee_of(source) == pointee_of(target);
    if (!typed || copy->literal_count || (!pointers_.find(target) && !pointers_.find(source)) ||
        pointee_of(source)->has(kStorageOnly) || !context_.fuel.spend()) {
      return escape(copy->args());
    }
    Inst* value = context_.module.insert(copy, Op::Load, pointee_of(source), {source});
    visit(value);
    visit(context_.module.rewrite(copy, Op::Store, {target, value}));
    changed_ = true;
  }

  Context& context_;
  Function& function_;
  InstMap<Pointer> pointers_;
  Vec<Local*> locals_;
  const uint32_t is_pointer_ = context_.module.new_mark();  // quicker than `pointers_`
  bool changed_ = false;
  bool has_false_types_ = false;
};

/// Puts a member that stays in memory into the function.
void materialize(Module& module, Function& function, const Local& local) {
  function.entry()->insert(function.entry()->insts.first, local.variable);
  for (const Access& access : local.accesses) {
    access.inst->set_arg(0, make_chain(module, access.inst, local.variable, access.path));
  }
  // Only the non-semantic set can declare a part of a variable.
  for (Inst* declare : local.declares) {
    if (ext_set_of(declare->arg(0)) != grammar::ExtSet::ShaderDebugInfo) erase(declare);
  }
}

/// If so it needs no phi, and promotion keeps its debug information.
bool is_set_once_and_whole(const Local& local) {
  return !local.accesses.empty() && is_set_first(local) &&
         all_of(std::span(local.accesses).subspan(1),
                [](const Access& access) { return access.is_whole_load(); });
}

}  // namespace

void Local::erase_variable() const {
  if (!is_member) erase(variable);
  for (Inst* pointer : pointers) erase(pointer);
  for (Inst* declare : declares) erase(declare);
}

Inst* type_at(Inst* type, Insts path) {
  for (Inst* index : path)
    type = member_type(type, uint32_t(scalar_bits(index->resolved()).value_or(0)));
  return type;
}

Inst* make_chain(Module& module, Inst* position, Inst* base, Insts path) {
  if (path.empty()) return base;
  Inst* chain =
      module.insert(position, Op::AccessChain,
                    module.pointer_type(storage_of(base), type_at(pointee_of(base), path)), {});
  module.allocate_operands(chain, 1 + path.size(), 0);
  chain->operands[0] = base;
  std::copy(path.begin(), path.end(), chain->operands + 1);
  chain->set(base->flags & kNonUniform);
  return chain;
}

Inst* make_chain(Context& context, Inst* position, Inst* base, Literals indices) {
  Vec<Inst*> path(context.scratch);
  for (const uint32_t index : indices) path.push_back(context.module.uint_constant(index));
  return make_chain(context.module, position, base, Insts(path));
}

bool optimize_locals(Context& context, Function& function) {
  LocalFinder finder(context, function);
  Vec<Local*> work = finder.find();
  bool changed = finder.changed();
  Promoter promoter(context, function);
  Vec<Local*> in_memory(context.scratch);
  for (size_t i = 0; i < work.size(); ++i) {
    Local& local = *work[i];
    if (local.escapes) continue;
    const bool may_promote = context.on(Pass::PromoteVariables) || local.variable->has(kTemporary);
    if (context.on(Pass::ConvertLocalChains)) {
      changed |= convert_chains(context, local);
    } else if (context.on(Pass::ForwardInBlocks)) {
      changed |= forward_in_blocks(context, local);
    } else if (context.on(Pass::ForwardSingleStores)) {
      changed |= is_set_once_and_whole(local) ? promoter.promote(local)
                                              : forward_single_store(context, local);
    } else if ((context.on(Pass::SplitAggregates) && split_local(context, local, work)) ||
               (may_promote && promoter.promote(local))) {
      changed = true;
    } else if (local.is_member) {
      materialize(context.module, function, local);
    } else if (context.on(Pass::PropagateCopies)) {
      in_memory.push_back(&local);
    }
  }
  // What these are copies of shows only once the others are values.
  Vec<Inst*> tables(context.scratch);
  changed |= propagate_local_copies(context, in_memory);
  for (Local* local : in_memory)
    changed |= !local->escapes && propagate_copy(context, *local, tables);
  if (changed && context.on(Pass::RewriteToSsa)) remove_unused_phis(context, function);
  if (changed && finder.has_false_types()) fix_types(context, function);
  return changed;
}

}  // namespace spry::opt
