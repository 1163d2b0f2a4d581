// Keeps one entry point. The others go, with their execution modes and the functions that only they
// call.
#include "grammar/grammar.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

std::string_view name_of(const Inst* entry_point) {
  return binary::read_string(entry_point->literals().subspan(1));
}

/// Stages may share a name, which is then not enough: "main:Fragment".
std::string full_name_of(const Inst* entry_point) {
  return concat(name_of(entry_point), ":",
                grammar::name(grammar::OperandKind::ExecutionModel, entry_point->literal(0)));
}

}  // namespace

bool select_entry_point(Context& context) {
  Module& module = context.module;
  const std::string& wanted = context.options.entry_point;
  if (!context.is_fully_known("select an entry point")) return false;
  std::vector<const Inst*> matches;
  std::string choices;
  for (const Inst* inst : module.entry_points) {
    if (inst->op != Op::EntryPoint) continue;
    if (name_of(inst) == wanted || full_name_of(inst) == wanted) matches.push_back(inst);
    append(choices, choices.empty() ? "; the choices are " : ", ", full_name_of(inst));
  }
  if (matches.size() != 1) {
    const char* count = matches.empty() ? "no entry point is" : "several entry points are";
    return context.refuse<ErrorCode::Argument>(count, " named '", wanted, "'", choices);
  }
  const Inst* kept = matches[0];
  if (!remove_from(module.entry_points, [&](const Inst* inst) { return inst != kept; }))
    return false;
  remove_from(module.execution_modes,
              [&](const Inst* mode) { return mode->arg(0) != kept->arg(0); });
  remove_dead_functions(context);
  return true;
}

}  // namespace spry::opt
