// Removes the types, constants, variables, strings and imports that nothing uses, and with them
// their names and decorations. An entry point's interface does not keep a variable alive, unless
// the pipeline would notice its absence.
#include "analysis/pointers.hpp"
#include "analysis/roots.hpp"
#include "ir/debug.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

class GlobalRemover {
 public:
  explicit GlobalRemover(Context& context)
      : context_(context),
        options_(context.options),
        module_(context.module),
        needed_(module_.new_mark()),
        passed_(module_.new_mark()) {}

  bool run() {
    need_roots();
    // Nearly every global comes before its users, so one backward sweep finds them.
    for (Inst* inst = module_.globals.last; inst; inst = inst->prev) {
      prefetch_before(inst);
      if (inst->mark == needed_ || is_root(inst)) {
        inst->mark = needed_;
        need_operands(inst);
      } else {
        inst->mark = passed_;
      }
    }
    finish_work();
    if (uses_glsl_) need(module_.glsl_import);
    if (!context_.fuel.spend()) return false;

    const auto goes = [&](const Inst* inst) {
      return is_dead(inst->op == Op::TypeForwardPointer ? inst->arg(0) : inst);
    };
    for (Inst* entry_point : module_.entry_points) remove_args(entry_point, goes);
    bool changed = false;
    for (InstList* list : {&module_.globals, &module_.sources, &module_.preamble})
      changed |= remove_from(*list, goes);
    module_.reintern();
    if (module_.debug_import && is_dead(module_.debug_import)) module_.debug_import = nullptr;
    for (const auto& [note, variable] : mentions_) {
      if (!is_dead(variable)) continue;
      forget_in_debug_info(module_, variable);
      if (note->block) erase(note), note->block = nullptr;
    }
    return changed;
  }

 private:
  bool is_dead(const Inst* inst) const { return !inst->block && inst->mark != needed_; }

  static bool is_frozen(const Inst* inst) { return inst->block && !inst->block->label; }

  /// It does no harm to mark what is no global.
  void need(Inst* inst) {
    if (inst->mark == passed_) [[unlikely]]
      work_.push_back(inst);
    inst->mark = needed_;
  }

  [[gnu::always_inline]] void need_operands(Inst* inst) {
    need(inst->type);
    if (inst->is(kDebug) && !is_frozen(inst)) [[unlikely]] {
      need_all_but_variables(inst);
    } else {
      inst->touch_args([&](Inst* arg) { need(arg); });
    }
    uses_glsl_ |= is_glsl(inst->op);
    if (inst->location != last_location_) need_location(inst->location);
    if (module_.facts.id_decorations) need_decorations(inst);
  }

  void need_all_but_variables(Inst* note) {
    for (Inst* arg : note->each_arg()) {
      if (is_variable(arg)) {
        mentions_.push_back({note, arg});
      } else {
        need(arg);
      }
    }
  }

  void need_location(uint32_t index) {
    const Location& location = module_.locations[last_location_ = index];
    for (Inst* part : {location.line, location.debug_line, location.scope}) {
      if (!part || part->mark == needed_) continue;
      part->mark = needed_;
      need(part->type);
      for (Inst* arg : part->each_arg()) need(arg);
    }
  }

  void need_decorations(const Inst* inst) {
    for (const Inst* note = inst->annotations; note; note = note->next) {
      for (Inst* arg : note->each_arg()) need(arg);
    }
  }

  void need_operands_in(const InstList& list) {
    for (Inst* inst : list) need_operands(inst);
  }

  /// Whether it may go if no code names it.
  bool is_spare_output(const Inst* variable) const {
    if (!context_.on(Pass::RemoveDeadOutputs) || storage_of(variable) != StorageClass::Output)
      return false;
    // Transform feedback captures what has an Offset, written or not.
    for (const Inst* target : {variable, without_arrays(pointee_of(variable))}) {
      for (const Inst* note = target->annotations; note; note = note->next) {
        if (!is_name(note) && Decoration(note->literal(is_on_member(note))) == Decoration::Offset)
          return false;
      }
    }
    return variable->arg_count == 0;
  }

  void need_roots() {
    for (const Function* function : module_.functions) {
      work_.push_back(function->inst);
      need_operands_in(function->parameters);
      need_operands_in(function->frozen_body);
      for (const Block* block : function->blocks) need_operands_in(block->insts);
    }
    for (const Inst* entry_point : module_.entry_points) {
      for (Inst* arg : entry_point->each_arg()) {
        if (!is_variable(arg) || options_.preserve_interface || !removes_all_ ||
            (analysis::stays_in_interface(arg) && !is_spare_output(arg)))
          need(arg);
      }
    }
    for (const InstList* list :
         {&module_.execution_modes, &module_.trailer, &module_.unknown_annotations}) {
      need_operands_in(*list);
    }
    for (const InstList* list : {&module_.preamble, &module_.sources}) {
      for (Inst* inst : *list) {
        if (inst->has(kHasResult) && !inst->has(kPinned) && removes_all_) continue;
        inst->mark = needed_;
        if (inst->arg_count) work_.push_back(inst);
      }
    }
    finish_work();
  }

  void finish_work() {
    while (!work_.empty()) need_operands(work_.pop_back());
  }

  /// For the passes that remove one kind of global.
  bool is_of_asked_kind(const Inst* inst) const {
    if (context_.on(Pass::RemoveDeadVariables)) return is_variable(inst);
    return !is_variable(inst) && !inst->is(kDebug) && inst->type != module_.none();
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
  const uint32_t needed_;
  const uint32_t passed_;  // by the sweep, and not needed then
  const bool removes_all_ =
      context_.on(Pass::RemoveDeadGlobals) || context_.on(Pass::RemoveDeadOutputs);
  Vec<Inst*> work_{context_.scratch};
  Vec<std::pair<Inst*, Inst*>> mentions_{context_.scratch};  // a debug instruction, and a variable
  uint32_t last_location_ = 0;
  bool uses_glsl_ = false;
};

}  // namespace

bool remove_dead_globals(Context& context) { return GlobalRemover(context).run(); }

}  // namespace spry::opt
