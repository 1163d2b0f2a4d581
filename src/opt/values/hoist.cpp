#include "opt/values/hoist.hpp"

#include "analysis/cfg.hpp"
#include "analysis/pointers.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr int kMaxAscent = 16;    // in the dominator tree
constexpr int kMaxDistance = 64;  // from the start of an arm
/// Before one branch. Each may leave a debug note in its arm, which all the later ones walk past.
constexpr uint16_t kMaxHoisted = 256;

/// Whether it only names a value or a place anew, which takes no machine instruction.
bool is_free(const Inst* inst) {
  if (inst->is(kChain)) return analysis::is_harmless(inst);
  return inst->op == Op::CompositeExtract || inst->op == Op::VectorShuffle ||
         inst->op == Op::CompositeConstruct;
}

/// Whether `inst` runs whenever `header` takes one of its arms.
bool begins_arm(const Block* header, const Inst* inst) {
  if (inst->block->preds.size() != 1 || inst->block->preds[0] != header) return false;
  int distance = 0;
  for (const Inst* before = inst->prev; before; before = before->prev) {
    if (before->is(kDebug)) continue;
    if (++distance > kMaxDistance || (!before->is(kRemovable) && before->op != Op::Store))
      return false;
  }
  return true;
}

}  // namespace

bool hoist_repeated(const Module& module, Inst* earlier, const Inst* later) {
  const bool takes_no_time = is_free(earlier);
  // An index that is computed may be uniform within each arm only.
  const bool is_fixed_load = earlier->op == Op::Load && analysis::is_fixed_place(earlier->arg(0));
  if (!takes_no_time && !is_fixed_load && !analysis::is_harmless(earlier)) return false;
  if (!earlier->block->function->structured || earlier->has(kNonUniform) ||
      (!is_plain_data(earlier->type) && !earlier->is(kChain)) ||
      !analysis::is_movable(module, earlier))
    return false;

  Block* common = earlier->block->idom;
  for (int step = 0; common && !common->dominates(later->block); ++step)
    common = step < kMaxAscent ? common->idom : nullptr;
  // Once a branch has folded, an operand may reach further than the dominator tree yet says.
  const auto is_late = [&](const Inst* arg) {
    return arg->block && arg->op != Op::FunctionParameter && !arg->block->dominates(common);
  };
  if (!common || any_of(earlier->each_arg(), is_late)) return false;
  if (const Block* loop = common->own_loop();
      loop && !(analysis::loop_contains(loop, earlier->block) &&
                analysis::loop_contains(loop, later->block)))
    return false;
  Inst* branch = common->terminator();
  if (!takes_no_time) {
    uint16_t& hoisted = branch->uses;  // nothing uses a branch, so the count is free
    if (branch->op != Op::BranchConditional || hoisted >= kMaxHoisted ||
        !begins_arm(common, earlier) || !begins_arm(common, later))
      return false;
    ++hoisted;
  }
  move_before(branch, earlier);
  return true;
}

}  // namespace spry::opt
