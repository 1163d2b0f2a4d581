// Full unrolling. A loop's trip count is found by running its exit test on constants. The copies
// are chained inside what remains of the loop, which now runs once and still gives breaks a place
// to go; where there is a `continue`, each copy also gets a construct to break from. The test's
// outcome in each copy is written in, and later steps remove the constructs.
#include "analysis/loop_values.hpp"
#include "opt/demote.hpp"
#include "opt/edit.hpp"
#include "opt/passes.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr uint32_t kMaxMarkedTrips = 4096;
constexpr uint32_t kMaxLegalizedTrips = kMaxArgs / 2;  // what a phi at the exit can take
constexpr uint32_t kMaxUnmarkedTrips = 16;
constexpr uint32_t kMaxUnmarkedBlocks = 16;

struct Plan {
  Block* header;
  std::span<Block*> blocks;
  Block* test;      // whose branch ends the loop
  bool exits_if;    // the condition on which it does
  uint32_t copies;  // the last goes only as far as the test
  bool has_continues;
};

/// Whether `block` is the merge block, or does nothing but go there.
bool leaves(const Block* block, const Block* merge) {
  return block == merge || (block->terminator()->op == Op::Branch &&
                            block->terminator()->arg(0) == merge->label && !block->merge);
}

bool depends_on_specialization(const Inst* value, int depth) {
  if (!value->block) return value->op >= Op::SpecConstantTrue && value->op <= Op::SpecConstantOp;
  if (depth == 0 || !value->is(kPure) || value->arg_count > 3) return false;
  const Insts args = value->args();
  return std::any_of(args.begin(), args.end(),
                     [&](const Inst* arg) { return depends_on_specialization(arg, depth - 1); });
}

/// Whether a loop inside has a bound that specialization will settle. Copies of it would only
/// multiply that work, so the whole nest keeps its marks until then.
bool holds_unspecialized_loop(const Plan& plan) {
  return std::any_of(plan.blocks.begin(), plan.blocks.end(), [&](Block* block) {
    const Block* loop = block->own_loop();
    const Insts targets = block->targets();
    const auto exits = [&](const Inst* label) { return leaves(label->block, loop->merge_block()); };
    return loop && loop != plan.header && targets.size() == 2 &&
           std::any_of(targets.begin(), targets.end(), exits) &&
           depends_on_specialization(block->terminator()->arg(0), 3);
  });
}

class Planner {
 public:
  Planner(Context& context, Block* header)
      : context_(context),
        header_(header),
        merge_(header->merge_block()),
        values_(context.scratch, context.floats) {}

  std::optional<Plan> plan() {
    const uint32_t control = header_->merge->literal(0);
    const bool marked = control & uint32_t(LoopControl::Unroll);
    const std::span<Block*> blocks = std::span(header_->function->blocks)
                                         .subspan(header_->index, merge_->index - header_->index);
    if ((control & uint32_t(LoopControl::DontUnroll)) || !header_->continue_target()->reachable)
      return std::nullopt;
    if (!marked && blocks.size() > kMaxUnmarkedBlocks) return std::nullopt;

    Plan plan = {.header = header_, .blocks = blocks, .has_continues = has_continues(header_)};
    const char* obstacle = find_obstacle(plan, marked);
    if (obstacle && marked) context_.remark(header_->label, "loop not unrolled: ", obstacle);
    return obstacle ? std::nullopt : std::optional(plan);
  }

 private:
  const char* find_obstacle(Plan& plan, bool marked) {
    const uint32_t limit = context_.on(Pass::LegalizeHlsl) ? kMaxLegalizedTrips : kMaxMarkedTrips;
    if (!count_trips(plan, marked ? limit : kMaxUnmarkedTrips))
      return "its trip count is not known, or is over 4096";
    if (holds_unspecialized_loop(plan) && !context_.on(Pass::LegalizeHlsl))
      return "a loop inside it has a specialization constant for a bound";
    const Block* target = header_->continue_target();
    for (const Block* pred : target == header_ ? std::span<Block*>() : target->preds) {
      if (leaves_switch(pred, header_)) return "it continues from inside a switch";
    }
    uint64_t size = 0;
    for (const Block* block : plan.blocks) size += size_of(block);
    if (!marked && !shrinks(plan, size)) return "the code would grow";
    if (2 * merge_->preds.size() * (plan.copies + size_t{1}) > kMaxArgs)
      return "it has too many exits";
    return context_.afford(size * plan.copies) ? nullptr : "the copies would be over the budget";
  }

  /// Tries each branch that runs on every trip and may leave.
  bool count_trips(Plan& plan, uint32_t limit) {
    constexpr int kMaxTests = 4;
    const Block* latch = header_->preds.back();
    int tests = 0;
    for (Block* block : plan.blocks) {
      const Inst* branch = block->terminator();
      if (branch->op != Op::BranchConditional || block->own_loop() != header_ ||
          !block->dominates(latch))
        continue;
      plan.exits_if = leaves(branch->arg(1)->block, merge_);
      if (plan.exits_if == leaves(branch->arg(2)->block, merge_)) continue;
      if (++tests > kMaxTests) return false;
      values_.enter(header_);
      for (plan.copies = 1; plan.copies <= limit + 1; ++plan.copies, values_.advance()) {
        const Constant* condition = values_.value_of(branch->arg(0));
        if (!condition) break;
        if (bool(condition->bits[0]) == plan.exits_if) return plan.test = block, true;
      }
    }
    return false;
  }

  /// Whether the copies, less what is sure to fold, are no larger than the loop.
  bool shrinks(const Plan& plan, uint64_t size) {
    uint64_t unrolled = 0;
    values_.enter(header_);
    for (uint32_t copy = 1; copy <= plan.copies; ++copy, values_.advance()) {
      for (Block* block : plan.blocks) {
        if (copy == plan.copies && block->index > plan.test->index && !leaves(block, merge_))
          continue;
        const bool stays = block != header_ && block != plan.test && block->targets().size() > 1;
        unrolled += stays ? 6 : 0;  // the branch, its merge, and the labels and branches after them
        for (Inst* inst : block->insts) {
          const bool is_free = inst->is(kDebug) || inst->is(kTerminator) ||
                               (inst->op == Op::Phi && block == header_);
          unrolled += !is_free && !values_.value_of(inst);
        }
        if (unrolled > size) return false;
      }
    }
    return true;
  }

  Context& context_;
  Block* header_;
  Block* merge_;
  analysis::LoopValues values_;
};

class Unroller {
 public:
  Unroller(Context& context, const Plan& plan)
      : module_(context.module),
        scratch_(context.scratch),
        plan_(plan),
        header_(plan.header),
        function_(*header_->function),
        merge_(header_->merge_block()),
        cloner_(module_, scratch_),
        carried_(scratch_),
        exits_(scratch_) {}

  void run() {
    for (Inst* phi : header_->phis()) carried_.push_back(phi);
    for (Inst* phi : merge_->phis()) exits_.push_back({phi, Vec<Inst*>(scratch_)});

    Block* first = module_.add_block(function_);
    Block* start = first;
    for (uint32_t copy = 1; copy <= plan_.copies; ++copy) {
      Block* next = module_.add_block(function_);
      copy_trip(start, next, copy == plan_.copies);
      start = next;
    }
    // The last copy's back edge, which is never taken, leads to the new continue target.
    end_with(module_, start, Op::Branch, {header_->label});
    for (Exit& exit : exits_) {
      // The merge block may itself be a loop's header.
      for (size_t i = 0; i < merge_->preds.size(); ++i) {
        if (analysis::is_back_edge(merge_->preds[i], merge_))
          exit.entries.append(Insts(exit.phi->args()).subspan(2 * i, 2));
      }
      module_.set_args(exit.phi, Insts(exit.entries));
    }

    for (Inst* inst : InstList{header_->first_non_phi(), header_->terminator()}) {
      if (!inst->is(kTerminator)) erase(inst);
    }
    branch_to(module_, header_, first);
    module_.rewrite(header_->merge, Op::LoopMerge, {merge_->label, start->label}, {0});
  }

 private:
  struct Exit {
    Inst* phi;
    Vec<Inst*> entries;
  };

  /// Whether no construct depends on the test's branch, so that it can be folded at once.
  bool has_plain_test() const { return !plan_.has_continues && is_top_level(plan_.test, header_); }

  /// Whether the last copy can do without the block.
  bool is_after_test(const Block* block) const {
    const Block* onwards = plan_.test->terminator()->arg(plan_.exits_if ? 2 : 1)->block;
    return has_plain_test() && onwards != header_ && onwards->preds.size() == 1 &&
           onwards->dominates(block);
  }

  /// Copies the loop's blocks, entered from the empty block `start`, with the back edge to `next`.
  void copy_trip(Block* start, Block* next, bool is_last) {
    cloner_.reset();
    size_t i = 0;
    for (Inst* phi : header_->phis()) cloner_.map(phi, carried_[i++]);
    Block* body = plan_.has_continues ? module_.add_block(function_) : start;
    for (const Block* block : plan_.blocks) {
      if (is_last && is_after_test(block)) continue;
      cloner_.map(block->label, (block == header_ ? body : module_.add_block(function_))->label);
    }
    if (plan_.has_continues) {
      end_with(module_, start, Op::Branch, {body->label});
      begin_once(module_, start, body, cloner_[header_->continue_target()->label]->block);
    }

    for (const Block* block : plan_.blocks) {
      if (is_last && is_after_test(block)) continue;
      Block* copy = cloner_[block->label]->block;
      if (block->merge && block != header_) copy->merge = cloner_.clone(block->merge);
      for (Inst* inst : block->insts) {
        if (block != header_ || inst->op != Op::Phi) copy->insert(nullptr, cloner_.clone(inst));
      }
    }
    cloner_.finish();
    Block* test = cloner_[plan_.test->label]->block;
    const bool outcome = is_last == plan_.exits_if;
    if (has_plain_test()) {
      branch_to(module_, test, test->terminator()->arg(outcome ? 1 : 2)->block);
    } else {
      test->terminator()->set_arg(0, module_.boolean(outcome));
    }
    for (const Block* pred : header_->preds) {
      if (!analysis::is_back_edge(pred, header_)) continue;
      const std::span<Inst*> targets = cloner_[pred->label]->block->targets();
      std::replace(targets.begin(), targets.end(), body->label, next->label);
    }

    for (Exit& exit : exits_) {
      for (size_t edge = 0;
           edge < merge_->preds.size() && !analysis::is_back_edge(merge_->preds[edge], merge_);
           ++edge) {
        exit.entries.push_back(cloner_[exit.phi->arg(2 * edge)]);
        exit.entries.push_back(cloner_[exit.phi->arg(2 * edge + 1)]);
      }
    }
    // The cloner still has this trip's values, so all phis take their new ones at once.
    i = 0;
    for (const Inst* phi : header_->phis()) carried_[i++] = cloner_[phi->arg(phi->arg_count - 2u)];
  }

  Module& module_;
  Arena& scratch_;
  const Plan& plan_;
  Block* header_;
  Function& function_;
  Block* merge_;
  Cloner cloner_;
  Vec<Inst*> carried_;  // what the header's phis hold on entering the next copy
  Vec<Exit> exits_;
};

}  // namespace

bool unroll_loops(Context& context, Function& function) {
  if (!function.has_loops || !function.structured) return false;
  // Inner loops first. A loop around one that is unrolled waits for the next round, and so does one
  // that begins at its merge block.
  Vec<Plan> plans(context.scratch);
  uint32_t first_taken = UINT32_MAX;
  for (Block* header : reversed(function.blocks)) {
    if (!header->is_loop_header() || header->merge_block()->index >= first_taken) continue;
    std::optional<Plan> plan;
    {
      const Arena::Scope scope(context.scratch);
      plan = Planner(context, header).plan();
    }
    if (!plan || !context.fuel.spend()) continue;
    plans.push_back(*plan);
    first_taken = header->index;
  }
  if (plans.empty()) return false;

  const std::span<const Block*> owners =
      context.scratch.array<const Block*>(function.blocks.size());
  for (const Plan& plan : plans) {
    for (const Block* block : plan.blocks) owners[block->index] = plan.header;
  }
  const auto leaves_its_loop = [](const void* data, const Block* home, const Block* user) {
    const auto* owner = static_cast<const Block* const*>(data);
    return owner[home->index] && owner[home->index] != owner[user->index];
  };
  Demoter(context, function, leaves_its_loop, owners.data()).run();

  // Adding blocks may move the function's list, but the arena keeps the old one that plans view.
  for (const Plan& plan : plans) {
    const Arena::Scope scope(context.scratch);
    Unroller(context, plan).run();
  }
  context.update_cfg(function);
  if (!context.on(Pass::PromoteVariables)) optimize_locals(context, function);
  return true;
}

}  // namespace spry::opt
