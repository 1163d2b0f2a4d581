// Removes the types, constants, variables, strings and imports that nothing uses, and with them
// their names and decorations. An entry point's interface does not keep a variable alive, unless
// the pipeline would notice its absence.
#include "analysis/pointers.hpp"
#include "analysis/roots.hpp"
#include "ir/debug.hpp"
#include "opt/passes.hpp"

namespace spry::opt {
namespace {

using namespace ir;

class GlobalRemover {
 public:
  explicit GlobalRemover(Context& context)
      : context_(context),
        options_(context.options),
        module_(context.module),
        live_(module_.new_mark()),
        work_(context.scratch) {
    work_.reserve(64);
  }

  bool run() {
    mark_roots();
    while (!work_.empty()) mark_operands(work_.pop_back());
    if (!context_.fuel.spend()) return false;

    for (Inst* entry_point : module_.entry_points) {
      const std::span<Inst*> args = entry_point->args();
      entry_point->arg_count = uint16_t(
          std::remove_if(args.begin(), args.end(), [&](const Inst* arg) { return is_dead(arg); }) -
          args.begin());
    }
    for (InstList* list : {&module_.globals, &module_.sources, &module_.preamble}) {
      for (Inst* inst : *list) {
        if (inst->op == Op::TypeForwardPointer ? !is_dead(inst->arg(0)) : !is_dead(inst)) continue;
        list->remove(inst);
        changed_ = true;
      }
    }
    module_.reintern();
    if (module_.debug_import && is_dead(module_.debug_import)) module_.debug_import = nullptr;
    for (Inst* variable : forgotten_) {
      if (is_dead(variable)) forget_in_debug_info(module_, variable);
    }
    return changed_;
  }

 private:
  bool is_dead(const Inst* inst) const { return !inst->block && inst->mark != live_; }

  void mark(Inst* inst) {
    if (inst->block || inst->mark == live_) return;
    inst->mark = live_;
    work_.push_back(inst);
  }

  void mark_operands(const Inst* inst) {
    mark(inst->type);
    for (Inst* arg : inst->each_arg()) {
      if (inst->is(kDebug) && analysis::is_variable(arg) && !inst->block) {
        forgotten_.push_back(arg);
      } else {
        mark(arg);
      }
    }
    if (is_glsl(inst->op)) mark(module_.glsl_import);
    if (inst->location != last_location_) {
      const Location& location = module_.locations[last_location_ = inst->location];
      for (Inst* part : {location.line, location.debug_line, location.scope}) {
        if (part && part->mark != live_) work_.push_back(part)->mark = live_;
      }
    }
    for (const Inst* note = inst->has(kDecorated) ? inst->annotations : nullptr; note;
         note = note->next) {
      for (Inst* arg : note->each_arg()) mark(arg);
    }
  }

  void mark_roots() {
    for (const Function* function : module_.functions) {
      mark_operands(function->inst);
      for (const Inst* inst : function->parameters) mark_operands(inst);
      for (const Inst* inst : function->frozen_body) mark_operands(inst);
      for (const Block* block : function->blocks) {
        for (const Inst* inst : block->insts) mark_operands(inst);
      }
    }
    for (const Inst* entry_point : module_.entry_points) {
      for (Inst* arg : entry_point->each_arg()) {
        if (!analysis::is_variable(arg) || options_.preserve_interface || !removes_all_ ||
            analysis::stays_in_interface(arg))
          mark(arg);
      }
    }
    for (const InstList* list :
         {&module_.execution_modes, &module_.trailer, &module_.unknown_annotations}) {
      for (const Inst* inst : *list) mark_operands(inst);
    }
    for (const InstList* list : {&module_.preamble, &module_.sources}) {
      for (Inst* inst : *list) {
        if (!inst->has(kHasResult) || inst->has(kPinned) || !removes_all_) mark(inst);
      }
    }
    for (Inst* inst : module_.globals) {
      if (is_root(inst)) mark(inst);
    }
  }

  /// For the passes that remove one kind of global.
  bool is_of_asked_kind(const Inst* inst) const {
    if (context_.on(Pass::RemoveDeadVariables)) return analysis::is_variable(inst);
    return !analysis::is_variable(inst) && !inst->is(kDebug) && inst->type != module_.none();
  }

  bool is_root(const Inst* inst) const {
    if (!removes_all_ && !is_of_asked_kind(inst)) return true;
    const analysis::Root root = analysis::root_kind(inst);
    return root == analysis::Root::Always ||
           (root == analysis::Root::Binding && options_.preserve_bindings) ||
           (root == analysis::Root::SpecConstant && options_.preserve_spec_constants);
  }

  Context& context_;
  const OptimizerOptions& options_;
  Module& module_;
  const uint32_t live_;
  const bool removes_all_ = context_.on(Pass::RemoveDeadGlobals);
  Vec<Inst*> work_;
  Vec<Inst*> forgotten_{context_.scratch};  // variables that debug information names
  uint32_t last_location_ = 0;
  bool changed_ = false;
};

}  // namespace

bool remove_dead_globals(Context& context) { return GlobalRemover(context).run(); }

}  // namespace spry::opt
