// Keeps one entry point. The others go, with their execution modes and the functions that only they
// call.
#include "binary/entry_points.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {

using namespace ir;

bool select_entry_point(Context& context) {
  Module& module = context.module;
  if (!context.is_fully_known("select an entry point")) return false;
  std::vector<const Inst*> insts;
  std::vector<binary::EntryPoint> all;
  for (const Inst* inst : module.entry_points) {
    if (inst->op != Op::EntryPoint) continue;
    insts.push_back(inst);
    all.push_back({std::string(binary::read_string(inst->literals().subspan(1))),
                   ExecutionModel(inst->literal(0))});
  }
  const Result<size_t> found = binary::find_only_entry_point(all, context.options.entry_point);
  if (!found) return context.refuse<ErrorCode::Argument>(found.error().message);
  const Inst* kept = insts[*found];
  if (!remove_from(module.entry_points, [&](const Inst* inst) { return inst != kept; }))
    return false;
  remove_from(module.execution_modes,
              [&](const Inst* mode) { return mode->arg(0) != kept->arg(0); });
  remove_dead_functions(context);
  return true;
}

}  // namespace spry::opt
