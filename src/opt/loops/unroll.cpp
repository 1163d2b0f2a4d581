// Full unrolling, of whole nests at once. One walk in the function's order builds the function
// anew, and goes through each unrolled loop once for each trip. Instructions in those loops are
// copied, and the others are moved. All pass through the emitter, so what depends on the trip folds
// as it is made: a branch that folds leads to one side only, and a block with one way in continues
// the block before it.
//
// A loop with a `break` stays, to run once and give the breaks a place to go. Where there is a
// `continue`, each trip gets a construct to break from. Later steps remove those that they can.
#include <utility>

#include "opt/control/branches.hpp"
#include "opt/loops/unroll_plan.hpp"
#include "opt/memory/demote.hpp"
#include "opt/memory/forwarding.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

class Unroller {
 public:
  Unroller(Context& context, Function& function, LoopPlans plans)
      : context_(context),
        module_(context.module),
        function_(function),
        plans_(plans),
        // Adding blocks may move the function's list, but the arena keeps the old one.
        blocks_(function.blocks),
        places_(context.scratch.array<Place>(blocks_.size())),
        emitter_(context.emitter(std::min(module_.inst_count(), 32 * function.blocks.size()))),
        memory_(context, emitter_) {}

  void run() {
    for (const Block* block : blocks_) {
      Place& place = places_[block->index];
      place.is_copied =
          plans_[block->index] || (block->loop && places_[block->loop->index].is_copied);
      place.folds = may_fold(block);
    }
    const InstList entry = std::exchange(blocks_[0]->insts, {});
    begin_block(blocks_[0], 0);
    fill(blocks_[0], entry, nullptr);
    walk(1, uint32_t(blocks_.size()), nullptr);
    function_.invalidate_cfg();
  }

 private:
  /// An edge of the new code, in a list for the original block that it leads to.
  struct Arrival {
    Block* from;
    Inst** values;  // for that block's phis
    Arrival* next;
    uint32_t location;
  };
  /// What is known of an original block.
  struct Place {
    // These two are for its next visit.
    Arrival* arrivals = nullptr;  // the latest first
    Block* named = nullptr;       // the block that it must begin, once something names that
    Block* header = nullptr;      // of a loop that stays: what it became, for the back edge
    bool is_copied = false;
    bool folds = false;  // its branch does, if the condition is constant
  };
  struct Trip {
    const Block* header;
    const LoopPlan& plan;
    bool is_last;
  };
  /// What stands for an instruction of an unrolled loop. Times count calls of `define`.
  struct Copy {
    Inst* value;
    uint32_t made;
    uint32_t changed;
  };

  /// A loop that stays needs its back edge.
  bool may_fold(const Block* block) const {
    const Inst* branch = block->terminator();
    return branch->op == Op::BranchConditional && context_.on(Pass::PruneBranches) &&
           !closes_loop(block, branch->arg(1)->block) &&
           !closes_loop(block, branch->arg(2)->block) && !block->is_loop_header() &&
           folds_alone(block);
  }

  /// `trip` is that of the innermost unrolled loop.
  void walk(uint32_t begin, uint32_t end, const Trip* trip) {
    for (uint32_t index = begin; index < end;) {
      Block* block = blocks_[index++];
      if (const LoopPlan* plan = plans_[block->index]) {
        unroll(block, *plan);  // recurses, at most kMaxUnrolledNest deep
        index = block->merge_block()->index;
      } else {
        visit(block, trip);
      }
    }
  }

  void unroll(Block* header, const LoopPlan& plan) {
    if (!enter(header, header->insts, false)) return;
    Block* merge = header->merge_block();
    Block* once = plan.has_breaks ? begin_loop(merge) : nullptr;
    for (uint32_t copy = 1; copy <= plan.copies; ++copy) {
      const Trip trip = {header, plan, copy == plan.copies};
      if (copy > 1 && !enter(header, header->insts, false)) break;
      if (plan.has_continues && !continues_after_test(trip)) begin_trip(trip);
      fill(header, {header->first_non_phi(), header->terminator()}, &trip);
      walk(header->index + 1, merge->index, &trip);
    }
    if (!once) return;
    // If the test stays as a branch, the last trip has a back edge, which is never taken.
    Block* target = named(header);
    const Place place = take(header);
    link(place.arrivals, target);
    end_with(module_, target, Op::Branch, {once->label});
    once->merge->set_arg(1, target->label);
  }

  /// Whether a trip's construct can leave out the test, whose exit then needs no loop to leave.
  static bool continues_after_test(const Trip& trip) {
    return !trip.plan.has_breaks && trip.plan.test->index < trip.header->continue_target()->index;
  }

  /// Begins the construct that a `continue` breaks from. From a switch it can break only a loop.
  void begin_trip(const Trip& trip) {
    Block* target = trip.header->continue_target();
    if (trip.plan.continues_from_switch) {
      Block* once = begin_loop(target);
      Block* unreached = module_.add_block(function_);
      end_with(module_, unreached, Op::Branch, {once->label});
      once->merge->set_arg(1, unreached->label);
    } else {
      Block* header = current_;
      begin_once(module_, header, branch_onwards(), named(target));
    }
  }

  /// Begins the body of a loop that runs once. Gives its header, which still needs a continue
  /// target.
  Block* begin_loop(Block* merge) {
    Block* header = branch_onwards();
    header->merge = module_.make(Op::LoopMerge, nullptr, {named(merge)->label, header->label}, {0});
    branch_onwards();
    return header;
  }

  Block* branch_onwards() {
    Block* next = module_.add_block(function_);
    end_with(module_, current_, Op::Branch, {next->label});
    begin_block(next, current_->dom_begin);
    return next;
  }

  void visit(Block* block, const Trip* trip) {
    Place& place = places_[block->index];
    if (!place.arrivals && !place.named) return;
    // Phis that move lose their links, so where the rest begins is noted first.
    const InstList rest = {block->first_non_phi(), block->terminator()};
    const InstList insts = trip ? block->insts : std::exchange(block->insts, {});
    if (block->is_loop_header()) place.header = named(block);
    if (enter(block, insts, block->is_loop_header())) fill(block, rest, trip);
  }

  // Blocks and edges.

  Block* named(Block* block) {
    Place& place = places_[block->index];
    if (!place.named) place.named = place.is_copied ? module_.add_block(function_) : block;
    return place.named;
  }

  Place take(const Block* block) {
    const Place place = places_[block->index];
    places_[block->index].arrivals = nullptr;
    places_[block->index].named = nullptr;
    return place;
  }

  /// Keeps Block::dominates good for the emitter. The dominators of the current block are open
  /// intervals, and one closes at the first block that has a predecessor from before it.
  void begin_block(Block* block, uint32_t earliest_pred) {
    ++block_count_;
    while (!dominators_.empty() && dominators_.back()->dom_begin > earliest_pred)
      dominators_.pop_back()->dom_end = block_count_;
    block->dom_begin = block_count_;
    block->dom_end = UINT32_MAX;
    current_ = dominators_.push_back(block);
  }

  /// Writes the unconditional branches, which wait in case their target continues their block.
  /// Gives the earliest predecessor's number.
  uint32_t link(const Arrival* arrivals, const Block* target) {
    uint32_t earliest = UINT32_MAX;
    for (const Arrival* at = arrivals; at; at = at->next) {
      earliest = std::min(earliest, at->from->dom_begin);
      if (!at->from->insts.last || !at->from->insts.last->is(kTerminator))
        end_with(module_, at->from, Op::Branch, {target->label})->location = at->location;
    }
    return earliest;
  }

  /// Finds the block for `block`'s instructions, and settles its phis. False if nothing leads
  /// there.
  bool enter(Block* block, InstList insts, bool has_back_edge) {
    const Arrival* arrivals = places_[block->index].arrivals;
    if (arrivals && (arrivals->next || arrivals->from != current_)) named(block);
    if (Block* target = take(block).named) {
      if (!arrivals) {
        target->merge = nullptr;
        return end_with(module_, target, Op::Unreachable, {}), false;
      }
      begin_block(target, link(arrivals, target));
    }
    if (!arrivals) return false;
    if (has_back_edge) memory_.clobber_all();
    size_t i = 0;
    for (Inst* phi : InstList::Iterator<true>(insts.first))
      settle_phi(phi, places_[block->index].is_copied, arrivals, i++, has_back_edge);
    return true;
  }

  /// The values of all the block's phis are in the arrivals, so they take them at once.
  void settle_phi(Inst* phi, bool is_copied, const Arrival* arrivals, size_t i,
                  bool has_back_edge) {
    Inst* value = arrivals->values[i];
    size_t count = 0;
    bool agree = !has_back_edge;
    for (const Arrival* at = arrivals; at; at = at->next, ++count) agree &= at->values[i] == value;
    if (!agree || phi->has(kNonUniform)) {
      Inst* made = current_->insert(nullptr, is_copied ? module_.clone(phi) : phi);
      if (count == 1 && agree) {
        value = emitter_.process(module_.rewrite(made, Op::CopyObject, {value}));
      } else {
        set_entries(value = made, arrivals, count, i, has_back_edge);
      }
    }
    if (is_copied) {
      define(phi, value);
    } else if (value != phi && !phi->replacement) {
      phi->replacement = value;
    }
  }

  /// A back edge's entry stays as it is, for `close_loop`.
  void set_entries(Inst* phi, const Arrival* arrivals, size_t count, size_t i, bool has_back_edge) {
    const Insts kept = phi->args().last(has_back_edge ? 2 : 0);
    module_.allocate_operands(phi, 2 * count + kept.size(), 0);
    std::copy(kept.begin(), kept.end(), phi->operands + 2 * count);
    for (const Arrival* at = arrivals; at; at = at->next) {
      phi->set_arg(2 * --count, at->values[i]);
      phi->set_arg(2 * count + 1, at->from->label);
    }
  }

  void close_loop(const Block* header) {
    for (const Inst* phi : header->phis()) {
      const std::span<Inst*> entry = phi->args().last(2);
      entry[0] = now(entry[0]);
      entry[1] = current_->label;
    }
  }

  bool closes_loop(const Block* from, const Block* to) const {
    return analysis::is_back_edge(from, to) && !plans_[to->index];
  }

  /// Notes an edge from the current block, which stands for the original one from `from` to `to`.
  void arrive(const Block* from, const Block* to, uint32_t location) {
    Arrival*& arrivals = places_[to->index].arrivals;
    if (arrivals && arrivals->from == current_) return;
    Arena& scratch = context_.scratch;
    arrivals = &(*scratch.make<Arrival>() = {current_, nullptr, arrivals, location});
    if (to->insts.first->op != Op::Phi) return;
    Vec<Inst*> values(scratch);
    const size_t entry = analysis::pred_index(to, from);
    for (const Inst* phi : to->phis()) values.push_back(now(phi->arg(2 * entry)));
    arrivals->values = values.data();
  }

  void end_block(Block* block, Inst* branch, const Trip* trip) {
    Inst* merge = plans_[block->index] ? nullptr : block->merge;
    if (!trip) block->merge = nullptr;
    const bool is_test = trip && block == trip->plan.test;
    std::optional<uint64_t> outcome;
    if (is_test) {
      outcome = trip->is_last == trip->plan.exits_if;
    } else if (places_[block->index].folds) {
      outcome = scalar_bits(now(branch->arg(0)));
    }
    if (outcome && (is_test ? folds_alone(block) : context_.fuel.spend())) {
      if (is_test && trip->plan.has_continues && !trip->is_last && continues_after_test(*trip))
        begin_trip(*trip);
      return arrive(block, branch->arg(*outcome ? 1 : 2)->block, branch->location);
    }
    if (branch->op == Op::Branch && !merge && !closes_loop(block, branch->arg(0)->block))
      return arrive(block, branch->arg(0)->block, branch->location);

    if (merge) {
      current_->merge = trip ? module_.clone(merge) : merge;
      for (Inst*& label : current_->merge->args()) {
        // A header may be its own continue target.
        const bool is_own = label == block->label;
        label = (is_own ? places_[block->index].header : named(label->block))->label;
      }
    }
    add_branch(block, trip ? module_.clone(branch) : branch);
    if (is_test) current_->terminator()->set_arg(0, module_.boolean(*outcome));
  }

  /// `branch` ends `block`, and still has its original operands.
  void add_branch(const Block* block, Inst* branch) {
    current_->insert(nullptr, branch);
    const std::span<Inst*> targets = current_->targets();
    for (Inst*& arg : branch->args().first(branch->arg_count - targets.size())) arg = now(arg);
    const Block* closed = nullptr;
    for (Inst*& label : targets) {
      Block* to = label->block;
      if (closes_loop(block, to)) {
        closed = places_[to->index].header;
        label = closed->label;
      } else {
        arrive(block, to, 0);
        label = named(to)->label;
      }
    }
    if (closed) close_loop(closed);
  }

  // Instructions.

  void fill(Block* block, InstList insts, const Trip* trip) {
    for (Inst* inst : insts) {
      if (inst->is(kTerminator)) return end_block(block, inst, trip);
      if (!trip) {
        add(inst);
      } else if (!is_unchanged(inst)) {
        Inst* value = add(module_.clone(inst));
        if (inst->has(kHasResult)) define(inst, value);
      }
    }
  }

  /// Whether an earlier trip's copy will do, as no operand has changed since.
  bool is_unchanged(const Inst* inst) {
    const Copy* copy = copies_.find(inst);
    if (!copy || !inst->is(kRepeatable) || inst->is(kConvergent) || inst->has(kDecorated))
      return false;
    for (const Inst* arg : inst->each_arg()) {
      const Copy* operand = copies_.find(arg);
      if (operand && operand->changed > copy->made) return false;
    }
    const Block* home = copy->value->block;
    return (!home || home->dominates(current_)) && copy->value->op != Op::SampledImage &&
           context_.on(Pass::NumberValues) && context_.fuel.spend();
  }

  /// `inst` still has its original operands. Gives what stands for it.
  Inst* add(Inst* inst) {
    for (Inst*& arg : inst->args()) arg = now(arg);
    current_->insert(nullptr, inst);
    if (inst->is(kRepeatable)) return emitter_.process(inst);
    memory_.visit(inst);
    return inst->resolved();
  }

  Inst* now(Inst* original) const {
    const Copy* copy = copies_.find(original);
    return copy ? copy->value : original;
  }

  void define(Inst* original, Inst* value) {
    const Copy* copy = copies_.find(original);
    ++time_;
    copies_.set(original, {value, time_, copy && copy->value == value ? copy->changed : time_});
  }

  Context& context_;
  Module& module_;
  Function& function_;
  LoopPlans plans_;
  std::span<Block*> blocks_;  // the original ones
  std::span<Place> places_;
  Emitter emitter_;
  MemoryState memory_;
  InstMap<Copy> copies_{context_.module, context_.scratch};
  uint32_t time_ = 0;

  Block* current_ = nullptr;
  Vec<Block*> dominators_{context_.scratch};
  uint32_t block_count_ = 0;
};

/// A value that leaves a loop with breaks may come from any trip, so it goes through a variable.
void demote_results(Context& context, Function& function, LoopPlans plans) {
  // By block: the innermost such loop that it is in.
  const std::span<const Block*> loops = context.scratch.array<const Block*>(plans.size());
  bool any = false;
  for (const Block* block : function.blocks) {
    const bool breaks = plans[block->index] && plans[block->index]->has_breaks;
    loops[block->index] = breaks ? block : block->loop ? loops[block->loop->index] : nullptr;
    any |= breaks;
  }
  if (!any) return;
  demote_values(context, function, [&](const Block* home, const Block* user) {
    return loops[home->index] && !analysis::loop_contains(loops[home->index], user);
  });
}

}  // namespace

bool unroll_loops(Context& context, Function& function) {
  if (!function.has_loops || !function.structured || has_opaque_results(context, function))
    return false;
  const LoopPlans plans = plan_unrolling(context, function);
  if (plans.empty()) return false;
  demote_results(context, function, plans);
  Unroller(context, function, plans).run();
  context.normalize_cfg(function);
  if (!context.on(Pass::PromoteVariables)) optimize_locals(context, function);
  return true;
}

}  // namespace spry::opt
