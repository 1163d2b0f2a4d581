// Private and Workgroup variables. A Private variable that one function alone uses becomes local to
// it, if that function runs once and the variable does not escape. Stores to a variable of either
// kind that nothing reads are removed.
#include <utility>

#include "analysis/calls.hpp"
#include "analysis/pointers.hpp"
#include "ir/debug.hpp"
#include "ir/walk.hpp"
#include "opt/legalize/resources.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

struct Global {
  Inst* variable;
  Function* user = nullptr;
  bool has_other_users = false;
  bool is_read = false;
  bool escapes = false;
  Vec<Inst*> pointers;
  Vec<Inst*> stores;
};

class Localizer {
 public:
  explicit Localizer(Context& context)
      : context_(context),
        module_(context.module),
        globals_(context.scratch),
        pointers_(context.module, context.scratch) {}

  bool run() {
    find_candidates();
    if (globals_.empty()) return false;
    undecided_ = globals_.size();
    for (Function* function : module_.functions) scan(*function);
    if (undecided_ == 0) return false;
    for (const InstList* list : {&module_.globals, &module_.trailer}) {
      for (const Inst* inst : *list) {
        if (!(inst->traits & (kType | kConstant))) escape(inst, 0);
      }
    }
    bool changed = false;
    for (const Global& global : globals_) {
      if (global.escapes) continue;
      if (!global.is_read && !global.stores.empty() &&
          context_.enabled.has_any({Pass::RemoveDeadStores, Pass::RemoveDeadCodeAggressively}) &&
          context_.fuel.spend()) {
        for (Inst* store : global.stores) erase(store);
        changed = true;
      } else if (can_be_local(global) && context_.fuel.spend()) {
        make_local(global);
        changed = true;
      }
    }
    for (Inst* entry_point : module_.entry_points)
      remove_args(entry_point,
                  [](const Inst* arg) { return arg->op == Op::Variable && arg->block; });
    for (Inst* inst : module_.debug_import ? module_.globals : InstList()) describe_locals(inst);
    for (Inst* note : notes_) {
      const Block* home = note->arg(kDebugValue)->block;
      if (home && home->function != note->block->function) erase(note);
    }
    return changed;
  }

 private:
  void find_candidates() {
    for (Inst* inst : module_.globals) {
      if (inst->op != Op::Variable || inst->type->op != Op::TypePointer ||
          inst->has(kPinned | kDecorated))
        continue;
      const StorageClass storage = storage_of(inst);
      // Workgroup blocks are views of the same memory.
      if (storage != StorageClass::Private &&
          (storage != StorageClass::Workgroup || pointee_of(inst)->has(kBlock)))
        continue;
      pointers_.set(inst, globals_.size());
      inst->mark = is_pointer_;
      globals_.push_back({.variable = inst,
                          .pointers = Vec<Inst*>(context_.scratch),
                          .stores = Vec<Inst*>(context_.scratch)});
    }
  }

  void escape(const Inst* inst, size_t first_arg) {
    if (inst->is(kDebug)) return;
    for (size_t i = first_arg; i < inst->arg_count; ++i) {
      if (const uint32_t* index = pointers_.find(inst->arg(i))) globals_[*index].escapes = true;
    }
  }

  void scan(Function& function) {
    for (const Inst* inst : function.frozen_body) escape(inst, 0);
    for (const Block* block : function.blocks) {
      if (undecided_ == 0) return;
      for (Inst* inst : block->insts) {
        if (inst->op == Op::FunctionCall && function_of(inst->arg(0)))
          inst->arg(0)->mark = is_called_;
        if (!names_any(inst, is_pointer_)) continue;
        if (inst->is(kDebug) && pointers_.find(inst->arg(kDebugValue))) notes_.push_back(inst);
        const uint32_t* index = pointers_.find(inst->arg(0));
        escape(inst, !index || track(inst, *index, function));
      }
    }
    for (const Block* block : function.blocks) {
      for (const Inst* phi : block->phis()) {
        if (names_any(phi, is_pointer_)) escape(phi, 0);
      }
    }
  }

  bool track(Inst* inst, uint32_t index, Function& function) {
    Global& global = globals_[index];
    global.has_other_users |= global.user && global.user != &function;
    global.user = &function;
    if (inst->is(kChain) || inst->op == Op::CopyObject) {
      pointers_.set(global.pointers.push_back(inst), index);
      inst->mark = is_pointer_;
      return true;
    }
    if (inst->op == Op::Store) global.stores.push_back(inst);
    if (inst->op == Op::Load && !std::exchange(global.is_read, true))
      undecided_ -= storage_of(global.variable) == StorageClass::Workgroup;
    if (inst->op != Op::Load && inst->op != Op::Store)
      return uses_in_place(inst) && (global.is_read = true);
    return !(inst->literal(0) & uint32_t(MemoryAccess::Volatile));
  }

  bool can_be_local(const Global& global) const {
    if (!context_.on(Pass::PrivateToLocal) || storage_of(global.variable) != StorageClass::Private)
      return false;
    if (!global.user || global.has_other_users || module_.facts.has_unknown) return false;
    return global.user->inst->mark != is_called_ && !analysis::is_exported(global.user->inst);
  }

  void make_local(const Global& global) {
    Inst* variable = global.variable;
    module_.globals.remove(variable);
    variable->literals()[0] = uint32_t(StorageClass::Function);
    variable->type = module_.pointer_type(StorageClass::Function, pointee_of(variable));
    for (Inst* pointer : global.pointers)
      pointer->type = module_.pointer_type(StorageClass::Function, pointee_of(pointer));
    global.user->entry()->insert(global.user->entry()->insts.first, variable);
  }

  /// A global debug instruction cannot name a local variable.
  void describe_locals(Inst* inst) {
    for (Inst*& arg : inst->args()) {
      if (arg->op != Op::Variable || !arg->block) continue;
      Inst* variable = std::exchange(arg, debug_info_none(module_));
      if (is_debug(inst, DebugOp::DebugGlobalVariable))
        return describe_as_local(module_, inst, variable);
    }
  }

  Context& context_;
  Module& module_;
  Vec<Global> globals_;
  InstMap<uint32_t> pointers_;          // to the index of their global
  Vec<Inst*> notes_{context_.scratch};  // debug instructions in functions that name a global
  size_t undecided_ = 0;  // all but the Workgroup variables that are read, which must stay
  const uint32_t is_called_ = module_.new_mark();
  const uint32_t is_pointer_ = module_.new_mark();  // quicker to test than `pointers_`
};

}  // namespace

bool localize_globals(Context& context) { return Localizer(context).run(); }

}  // namespace spry::opt
