// Removes the types, constants, variables, strings and imports that nothing uses, and with them
// their names and decorations. An entry point's interface does not keep a variable alive, unless
// the pipeline would notice its absence.
#include "analysis/calls.hpp"
#include "analysis/pointers.hpp"
#include "ir/debug.hpp"
#include "opt/passes.hpp"

namespace spry::opt {
namespace {

using namespace ir;

std::optional<BuiltIn> built_in(const Inst* inst) {
  const Inst* decoration = find_decoration(inst, Decoration::BuiltIn);
  return decoration ? std::optional(BuiltIn(decoration->literal(1))) : std::nullopt;
}

/// Declaring such an input turns on shading for each sample.
bool asks_for_samples(const Inst* variable) {
  if (built_in(variable) == BuiltIn::SampleId || built_in(variable) == BuiltIn::SamplePosition)
    return true;
  for (const Inst* note = pointee_of(variable)->annotations; note; note = note->next) {
    if (note->op == Op::MemberDecorate && Decoration(note->literal(1)) == Decoration::Sample)
      return true;
  }
  return find_decoration(variable, Decoration::Sample) != nullptr;
}

/// Debug instructions that only describe what names them.
bool is_debug_detail(const Inst* inst) {
  const auto op = DebugOp(inst->literal(0));
  return op == DebugOp::DebugInfoNone ||
         (op >= DebugOp::DebugTypeBasic && op <= DebugOp::DebugTypeTemplateParameterPack) ||
         (op >= DebugOp::DebugFunctionDeclaration && op <= DebugOp::DebugExpression) ||
         op == DebugOp::DebugTypeMatrix;
}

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
        if (!analysis::is_variable(arg) || stays_in_interface(arg)) mark(arg);
      }
    }
    for (const InstList* list :
         {&module_.execution_modes, &module_.trailer, &module_.unknown_annotations}) {
      for (const Inst* inst : *list) mark_operands(inst);
    }
    for (const InstList* list : {&module_.preamble, &module_.sources}) {
      for (Inst* inst : *list) {
        if (!inst->has(kHasResult) || inst->has(kPinned)) mark(inst);
      }
    }
    for (Inst* inst : module_.globals) {
      if (is_root(inst)) mark(inst);
    }
  }

  bool stays_in_interface(const Inst* variable) const {
    const StorageClass storage = storage_of(variable);
    return options_.preserve_interface || storage == StorageClass::Output ||
           (storage == StorageClass::Input && asks_for_samples(variable));
  }

  bool is_root(const Inst* inst) const {
    if (inst->has(kPinned)) return true;
    if (inst->traits & (kType | kRemovable | kConstant) && !inst->has(kDecorated)) return false;
    if (inst->is(kDebug)) return !is_debug_detail(inst);
    if (inst->is(kType) || inst->op == Op::TypeForwardPointer) return false;
    if (analysis::is_exported(inst)) return true;
    if (analysis::is_variable(inst)) {
      // Old ray-tracing instructions name a payload by its location.
      const StorageClass storage = storage_of(inst);
      if (storage == StorageClass::RayPayloadKHR || storage == StorageClass::CallableDataKHR)
        return find_decoration(inst, Decoration::Location);
      return options_.preserve_bindings && (find_decoration(inst, Decoration::Binding) ||
                                            find_decoration(inst, Decoration::DescriptorSet));
    }
    const grammar::Outline* info = grammar::outline(inst->op);
    if (!info || (info->op_class != grammar::OpClass::ConstantCreation && inst->op != Op::Undef))
      return true;
    return built_in(inst) ||
           (options_.preserve_spec_constants && find_decoration(inst, Decoration::SpecId));
  }

  Context& context_;
  const OptimizerOptions& options_;
  Module& module_;
  const uint32_t live_;
  Vec<Inst*> work_;
  Vec<Inst*> forgotten_{context_.scratch};  // variables that debug information names
  uint32_t last_location_ = 0;
  bool changed_ = false;
};

}  // namespace

bool remove_dead_globals(Context& context) { return GlobalRemover(context).run(); }

}  // namespace spry::opt
