// A loop's trip count is found by running its exit test on constants. Inner loops are planned
// first, and count for the loops around them at their unrolled size.
//
// -O and -Os honour a mark where that pays, and otherwise leave it for the driver, which would get
// the same machine code from more input.
#include "opt/loops/unroll_plan.hpp"

#include <algorithm>

#include "analysis/loop_values.hpp"
#include "analysis/pointers.hpp"
#include "opt/control/branches.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr uint32_t kMaxMarkedTrips = 4096;
constexpr uint32_t kMaxLegalizedTrips = kMaxArgs / 2;  // what a phi at the exit can take
constexpr uint32_t kMaxUnmarkedTrips = 16;
constexpr uint32_t kMaxUnmarkedBlocks = 16;
/// The instructions in a marked loop whose copies would save only its counting.
constexpr uint32_t kMaxPlainBody = 64;
/// Blocks times trips, to count the trips of a loop that has no test of its own.
constexpr uint32_t kMaxTracedBlocks = 4096;
/// Of the phis after an unrolled loop, for each of its instructions.
constexpr uint32_t kMaxExitEntries = 2;

/// What unrolling does to a loop and the loops inside it.
struct Nest {
  uint64_t growth = 0;
  uint32_t depth = 0;       // of unrolled loops
  bool holds_loop = false;  // one inside stays, whatever the counters around it are
};

/// Whether `block` is the merge block, or does nothing but go there.
bool leaves(const Block* block, const Block* merge) {
  return block == merge || (block->terminator()->op == Op::Branch &&
                            block->terminator()->arg(0) == merge->label && !block->merge);
}

bool depends_on_specialization(const Inst* value, int depth) {
  if (!value->block) return value->op >= Op::SpecConstantTrue && value->op <= Op::SpecConstantOp;
  if (depth == 0 || !value->is(kPure) || value->arg_count > 3) return false;
  return any_of(value->args(),
                [&](const Inst* arg) { return depends_on_specialization(arg, depth - 1); });
}

struct Counters {
  bool is_all = true;    // there is nothing else but constants
  bool has_own = false;  // that, and one is the given loop's
};

/// What `value` is computed from. A counter is a header's phi that starts from constants and other
/// counters.
Counters counters_in(const Inst* value, const Block* header, int depth = 8) {
  if (value->is(kConstant)) return {};
  if (!value->block || depth == 0) return {false};
  const bool is_counter = value->op == Op::Phi && value->block->is_loop_header();
  if (!is_counter && (!value->is(kPure) || value->arg_count > 3)) return {false};
  Counters found = {.has_own = is_counter && value->block == header};
  for (const Inst* arg : value->args().first(is_counter ? 1 : value->arg_count)) {
    const Counters inner = counters_in(arg, header, depth - 1);
    if (!inner.is_all) return inner;
    found.has_own |= inner.has_own;
  }
  return found;
}

/// The indices that a driver cannot simply add to an address.
Insts register_indices(const Inst* inst) {
  if (inst->op == Op::VectorExtractDynamic || inst->op == Op::VectorInsertDynamic)
    return inst->args().last(inst->arg_count > 0);
  if (!inst->is(kChain) || inst->arg_count < 2) return {};
  switch (storage_of(inst)) {
    case StorageClass::Workgroup:
    case StorageClass::PhysicalStorageBuffer: return {};
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer:
      return inst->args().subspan(1, is_variable(inst->arg(0)));  // which descriptor, if any
    default: return inst->args().subspan(1);
  }
}

/// The condition on which `block` leaves its loop, or null.
const Inst* exit_condition(Block* block) {
  const Block* loop = block->own_loop();
  const Insts targets = block->targets();
  const auto exits = [&](const Inst* label) { return leaves(label->block, loop->merge_block()); };
  return loop && targets.size() == 2 && any_of(targets, exits) ? block->terminator()->arg(0)
                                                               : nullptr;
}

class Planner {
 public:
  Planner(Context& context, Block* header, Nest& nest)
      : context_(context),
        header_(header),
        merge_(header->merge_block()),
        blocks_(std::span(header->function->blocks)
                    .subspan(header->index, merge_->index - header->index)),
        nest_(nest),
        values_(context.module, context.scratch, context.floats) {}

  std::optional<LoopPlan> plan() {
    const uint32_t control = header_->merge->literal(0);
    const bool marked = is_marked();
    if ((control & uint32_t(LoopControl::DontUnroll)) || !header_->continue_target()->reachable)
      return std::nullopt;
    // What is left of the loops inside shows in the next round, which looks at this one again.
    const bool may_wait = nest_.depth > 0;
    if (marked ? nest_.depth == kMaxUnrolledNest : may_wait || blocks_.size() > kMaxUnmarkedBlocks)
      return std::nullopt;

    const char* obstacle = find_obstacle(marked);
    if (obstacle && marked && !may_wait)
      context_.remark(header_->label, "loop not unrolled: ", obstacle);
    return obstacle ? std::nullopt : std::optional(plan_);
  }

  /// Whether unrolling the loops around it may give it a trip count.
  bool awaits_counters() const {
    return !is_counted_ && is_marked() && any_of(blocks_, [&](Block* block) {
      const Inst* condition = block->own_loop() == header_ ? exit_condition(block) : nullptr;
      return condition && counters_in(condition, header_).is_all;
    });
  }

 private:
  bool is_marked() const { return header_->merge->literal(0) & uint32_t(LoopControl::Unroll); }

  const char* find_obstacle(bool marked) {
    const uint32_t limit = context_.on(Pass::LegalizeHlsl) ? kMaxLegalizedTrips : kMaxMarkedTrips;
    is_counted_ = count_trips(marked ? limit : kMaxUnmarkedTrips);
    if (!is_counted_) return "its trip count is not known, or is over 4096";
    if (holds_unspecialized_loop() && !context_.on(Pass::LegalizeHlsl))
      return "a loop inside it has a specialization constant for a bound";
    find_jumps();
    if (context_.on(Pass::UnrollMarked) && (!marked || plan_.has_breaks || plan_.has_continues))
      return "it has a break or a continue, which only --unroll takes";
    if (plan_.continues_from_switch && plan_.has_breaks)
      return "it has a break, and continues from inside a switch";
    // With both, a trip is in two constructs. So may be those of the loops inside.
    if (plan_.has_breaks && plan_.has_continues &&
        header_->function->depth + nest_.depth >= analysis::kMaxNesting)
      return "control flow would nest too deeply";
    uint64_t size = 0;
    for (const Block* block : blocks_) size += size_of(block);
    if (!marked && is_unrolled_already()) return "it would stay as it is";
    if (!marked && !shrinks(size)) return "the code would grow";
    if (const char* reason = marked ? reason_to_leave(size + nest_.growth) : nullptr) return reason;
    if (!context_.on(Pass::LegalizeHlsl) && exits_outweigh(size))
      return "each exit would need a phi entry for each element that the loop stores";
    if (2 * merge_->preds.size() * (plan_.copies + size_t{1}) > kMaxArgs)
      return "it has too many exits";

    // The phis at the exit grow with the copies.
    for (const Inst* phi : plan_.has_breaks ? merge_->phis() : InstList::Iterator<true>(nullptr))
      size += weight_of(phi);
    const uint64_t unrolled = (size + nest_.growth) * plan_.copies;
    if (!context_.afford(unrolled)) return "the copies would be over the budget";
    nest_.growth = unrolled - size;
    ++nest_.depth;
    return nullptr;
  }

  /// Whether it is what unrolling leaves when the branches do not fold: a loop that carries no
  /// value, and whose back edge is never taken. Each round would find that one again.
  bool is_unrolled_already() const {
    return plan_.copies == 1 && header_->insts.first->op != Op::Phi &&
           !(plan_.test && folds_alone(plan_.test));
  }

  /// For a marked loop that could be unrolled.
  const char* reason_to_leave(uint64_t size) const {
    if (plan_.copies <= 2 || !context_.weighs_gain()) return nullptr;
    if (nest_.holds_loop) return "a loop inside it stays, so the mark is left for the driver";
    if (indexes_by_counter()) return nullptr;
    if (size > kMaxPlainBody) return "its body is large, so the mark is left for the driver";
    return keeps_branches() ? "its branches would be copied, so the mark is left for the driver"
                            : nullptr;
  }

  /// Whether the copies would have constant indices where the loop picks from something that is
  /// not laid out in memory: a local array, a vector, or an array of descriptors.
  bool indexes_by_counter() const {
    const auto counts = [&](const Inst* index) { return counters_in(index, header_).has_own; };
    return any_of(blocks_, [&](const Block* block) {
      for (const Inst* inst : block->insts) {
        if (any_of(register_indices(inst), counts)) return true;
      }
      return false;
    });
  }

  /// Whether the copies would branch on something other than counters.
  bool keeps_branches() const {
    return any_of(blocks_, [&](const Block* block) {
      return block->targets().size() > 1 && block != plan_.test &&
             !counters_in(block->terminator()->arg(0), header_).is_all;
    });
  }

  /// Each trip's store to a local array would be to a variable of its own, whose value differs
  /// from exit to exit: trips times trips.
  bool exits_outweigh(uint64_t size) const {
    uint64_t stores = 0;
    for (const Block* block : plan_.has_breaks ? blocks_ : std::span<Block*>()) {
      for (const Inst* inst : block->insts) stores += stores_to_element(inst);
    }
    const uint64_t breaks = std::max<size_t>(analysis::pred_index(merge_, merge_), 1) - 1;
    return breaks * stores * plan_.copies > kMaxExitEntries * size;
  }

  bool stores_to_element(const Inst* inst) const {
    const Inst* chain = inst->arg(0);
    if (inst->op != Op::Store || !chain->is(kChain) || storage_of(chain) != StorageClass::Function)
      return false;
    return any_of(chain->args(), [&](const Inst* index) {
      return index->block && analysis::loop_contains(header_, index->block);
    });
  }

  /// Whether a loop inside has a bound that specialization will settle. Copies of it would only
  /// multiply that work, so the whole nest keeps its marks until then.
  bool holds_unspecialized_loop() const {
    return any_of(blocks_, [&](Block* block) {
      const Inst* condition = block->own_loop() == header_ ? nullptr : exit_condition(block);
      return condition && depends_on_specialization(condition, 3);
    });
  }

  /// Whether the test is the only way out, and can simply go.
  bool has_plain_exit() const {
    const Block* test = plan_.test;
    if (!test) return false;
    const Block* exit = test->terminator()->arg(plan_.exits_if ? 1 : 2)->block;
    // The merge block may itself be a loop's header.
    const size_t exits = analysis::pred_index(merge_, merge_);
    return exits <= 1 && (exit == merge_ || exit->preds.size() <= 1) &&
           (test == header_ || test->construct == header_) && folds_alone(test);
  }

  void find_jumps() {
    plan_.has_breaks = !has_plain_exit();
    plan_.has_continues = has_continues(header_);
    if (!plan_.has_continues) return;
    for (const Block* pred : header_->continue_target()->preds)
      plan_.continues_from_switch |= leaves_switch(pred, header_);
  }

  /// Tries each branch that runs on every trip and may leave.
  bool count_trips(uint32_t limit) {
    constexpr int kMaxTests = 4;
    const Block* latch = header_->preds.back();
    int tests = 0;
    for (Block* block : blocks_) {
      const Inst* branch = block->terminator();
      if (branch->op != Op::BranchConditional || block->own_loop() != header_ ||
          !block->dominates(latch))
        continue;
      plan_.exits_if = leaves(branch->arg(1)->block, merge_);
      if (plan_.exits_if == leaves(branch->arg(2)->block, merge_)) continue;
      if (++tests > kMaxTests) return false;
      values_.enter(header_);
      for (plan_.copies = 1; plan_.copies <= limit + 1; ++plan_.copies) {
        const Constant* condition = values_.value_of(branch->arg(0));
        if (!condition) break;
        if (bool(condition->bits[0]) == plan_.exits_if) return plan_.test = block, true;
        if (!values_.advance()) break;  // every later trip is like this one
      }
    }
    return tests == 0 && trace_trips(limit);
  }

  /// For a loop whose exits are all nested: finds the first trip that cannot reach the back edge.
  bool trace_trips(uint32_t limit) {
    limit = std::min<uint32_t>(limit + 1, kMaxTracedBlocks / blocks_.size());
    values_.enter(header_);
    for (plan_.copies = 1; plan_.copies <= limit; ++plan_.copies) {
      if (!trace_trip([](const Block*, Insts) {})) return true;
      if (!values_.advance()) break;
    }
    return false;
  }

  /// Visits the blocks that the current trip may reach, each with the targets that it may take.
  /// Tells whether there may be another trip.
  template <class Visit>
  bool trace_trip(Visit visit) {
    const uint32_t reached = context_.module.new_mark();
    for (const Block* block : blocks_) {
      if (block != header_ && block->label->mark != reached) continue;
      const Insts targets = open_targets(block);
      for (Inst* label : targets) label->mark = reached;
      visit(block, targets);
    }
    return header_->label->mark == reached;
  }

  /// Whether the copies, less what is sure to fold, are no larger than the loop.
  bool shrinks(uint64_t size) {
    uint64_t unrolled = 0;
    values_.enter(header_);
    for (uint32_t copy = 1; copy <= plan_.copies && unrolled <= size; ++copy, values_.advance()) {
      trace_trip([&](const Block* block, Insts targets) {
        // A branch that stays has its merge, and the labels and branches after them.
        unrolled += size_on_trip(block) + (targets.size() > 1 && block != header_ ? 6 : 0);
      });
    }
    return unrolled <= size;
  }

  /// Where the block may branch on the current trip.
  Insts open_targets(const Block* block) {
    const Inst* branch = block->terminator();
    const Constant* condition =
        branch->op == Op::BranchConditional ? values_.value_of(branch->arg(0)) : nullptr;
    return condition ? block->targets().subspan(!condition->bits[0], 1) : block->targets();
  }

  uint32_t size_on_trip(const Block* block) {
    uint32_t size = 0;
    for (Inst* inst : block->insts) {
      if (inst->is(kDebug) || inst->is(kTerminator) || inst->mark == shared_) continue;
      if ((inst->op == Op::Phi && block == header_) || values_.value_of(inst)) continue;
      ++size;
      if (block->dominates(header_->preds.back()) && is_invariant(inst)) inst->mark = shared_;
    }
    return size;
  }

  bool is_invariant(const Inst* inst) const {
    const bool is_fixed = inst->op == Op::Load
                              ? analysis::region_of(inst->arg(0)) == analysis::Region::ReadOnly
                              : inst->is(kRepeatable) && !inst->is(kConvergent);
    return is_fixed && all_of(inst->args(), [&](const Inst* arg) {
             return !arg->block || arg->mark == shared_ || !header_->dominates(arg->block);
           });
  }

  Context& context_;
  Block* header_;
  Block* merge_;
  std::span<Block*> blocks_;
  Nest& nest_;
  analysis::LoopValues values_;
  LoopPlan plan_ = {};
  bool is_counted_ = false;
  const uint32_t shared_ = context_.module.new_mark();  // what later trips take from the first
};

}  // namespace

bool folds_alone(const Block* block) {
  if (!block->merge || block->is_loop_header()) return true;
  return none_of(block->merge_block()->preds, [&](const Block* pred) {
    return pred->index > block->index && pred->index < block->merge_block()->index &&
           pred->terminator()->op != Op::Branch;
  });
}

LoopPlans plan_unrolling(Context& context, const Function& function) {
  const size_t count = function.blocks.size();
  const std::span<Nest> nests = context.scratch.array<Nest>(count);
  std::span<const LoopPlan*> plans;
  for (Block* header : reversed(function.blocks)) {
    if (!header->is_loop_header()) continue;
    Nest& nest = nests[header->index];
    std::optional<LoopPlan> plan;
    {
      const Arena::Scope scope(context.scratch);
      Planner planner(context, header, nest);
      plan = planner.plan();
      if (!plan && header->loop && !planner.awaits_counters()) nest.holds_loop = true;
    }
    if (plan && context.fuel.spend()) {
      if (plans.empty()) plans = context.scratch.array<const LoopPlan*>(count);
      plans[header->index] = &(*context.scratch.make<LoopPlan>() = *plan);
    }
    if (!header->loop) continue;
    Nest& outer = nests[header->loop->index];
    outer = {outer.growth + nest.growth, std::max(outer.depth, nest.depth),
             outer.holds_loop || nest.holds_loop};
  }
  return plans;
}

}  // namespace spry::opt
