// Removes what a driver does not need: debug information, or everything that is non-semantic.
#include "ir/debug.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Removes the imports for which `goes` holds, with their instructions and those that use them.
bool remove_sets(Context& context, bool (*goes)(grammar::ExtSet)) {
  Module& module = context.module;
  const uint32_t gone = module.new_mark();
  const auto is_gone = [&](const Inst* inst) { return inst->mark == gone; };
  for_each_inst(module, [&](Inst* inst) {
    if (inst->op == Op::ExtInstImport
            ? goes(ext_set_of(inst))
            : grammar::is_ext_inst(inst->op) && any_of(inst->args(), is_gone)) {
      inst->mark = gone;
      if (inst->block) erase(inst);
    }
  });
  if (!remove_from(module.preamble, is_gone)) return false;
  remove_from(module.globals, is_gone);
  remove_from(module.trailer, is_gone);
  for (Location& location : module.locations) {
    for (Inst** part : {&location.debug_line, &location.scope}) {
      if (*part && is_gone((*part)->arg(0))) *part = nullptr;
    }
  }
  if (module.debug_import && is_gone(module.debug_import)) module.debug_import = nullptr;
  module.reintern();
  return true;
}

bool is_string_decoration(const Inst* note) {
  return note->op == Op::DecorateString || note->op == Op::MemberDecorateString;
}

bool is_reflection(const Inst* note) {
  if (is_name(note)) return false;
  const auto kind = Decoration(note->literal(is_on_member(note)));
  return kind == Decoration::UserSemantic || kind == Decoration::UserTypeGOOGLE ||
         kind == Decoration::CounterBuffer;
}

}  // namespace

bool strip_debug(Context& context) {
  if (!context.is_fully_known("strip debug information")) return false;
  Module& module = context.module;
  bool changed = remove_sets(context, grammar::is_debug_info);
  // Other extended instructions may use a string, as a printf does.
  const uint32_t used = module.new_mark();
  for_each_inst(module, [&](Inst* inst) {
    changed |= inst->location != 0;
    inst->location = 0;
    changed |= remove_annotations(inst, is_name);
    if (inst->op == Op::Source) return;
    for (Inst* arg : inst->args()) arg->mark = used;
  });
  const auto is_unused = [&](const Inst* inst) { return inst->mark != used; };
  changed |= remove_from(module.sources, is_unused);
  return remove_from(module.processes, is_unused) || changed;
}

bool strip_non_semantic(Context& context) {
  if (!context.is_fully_known("strip non-semantic information")) return false;
  bool changed = remove_sets(context, grammar::is_non_semantic);
  bool has_strings = false;
  for_each_inst(context.module, [&](Inst* inst) {
    changed |= remove_annotations(inst, is_reflection);
    for (const Inst* note = inst->annotations; note; note = note->next)
      has_strings |= is_string_decoration(note);
  });
  const auto is_spent = [&](const Inst* inst) {
    const std::string_view name = inst->op == Op::Extension ? text_of(inst) : "";
    // Each of the last two brings OpDecorateString.
    return name == "SPV_KHR_non_semantic_info" || name == "SPV_GOOGLE_user_type" ||
           (!has_strings &&
            (name == "SPV_GOOGLE_hlsl_functionality1" || name == "SPV_GOOGLE_decorate_string"));
  };
  return remove_from(context.module.preamble, is_spent) || changed;
}

}  // namespace spry::opt
