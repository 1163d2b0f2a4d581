// Aggressive dead-code elimination: everything is dead until a side effect is found to need it.
//  - A value is live member by member, so the dead lanes of a vector keep nothing alive.
//  - A store to a Function variable is live only if the variable is.
//  - A construct is live if anything in it is, and then so are the branches that steer it. A dead
//    one becomes a branch to its merge block. Loops are taken to end, but one that waits for
//    another invocation is live.
// One backward sweep meets nearly every use before its definition. What is needed after the sweep
// has passed it goes through a work list.
#include <algorithm>
#include <utility>

#include "analysis/pointers.hpp"
#include "analysis/waits.hpp"
#include "ir/debug.hpp"
#include "opt/control/branches.hpp"
#include "opt/dead/members.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

void add_use(Inst* value) { value->uses += value->uses != UINT16_MAX; }

// An instruction's slot holds its live members. While a variable is dead, it lists its stores.
Members& live(const Inst* inst) { return Slots::of(inst); }
uint32_t& stores_of(const Inst* variable) { return Slots::of(variable); }

class DeadCodeRemover {
 public:
  DeadCodeRemover(Context& context, Function& function)
      : context_(context),
        module_(context.module),
        function_(function),
        constructs_(context.scratch.array<Construct>(function.blocks.size())) {
    waiting_.reserve(2 * size_t{function.blocks.size()} + 8);
    waiting_.push_back({});
    unneeded_.reserve(64);
  }

  void find_live(std::span<Block* const> live_loops) {
    for (const Block* header : live_loops) need_construct(header);
    for (Block* block : reversed(function_.blocks)) sweep(block);
    while (!work_.empty()) revisit(work_.pop_back());
  }

  bool has_dead_loop() const {
    return function_.has_loops && function_.structured &&
           any_of(function_.blocks, [&](const Block* block) {
             return block->is_loop_header() && !constructs_[block->index].is_live;
           });
  }

  bool remove_dead() {
    // Dead code is removed all together or not at all, since its parts use each other.
    if (context_.fuel.left == 0) return count_uses(function_), false;
    for (Inst* inst : reversed(with_spare_operands_)) drop_spare_operands(inst);
    for (Inst* inst : unneeded_) {
      if (!is_live(inst)) remove(inst);
    }
    for (Inst* note : notes_) update_note(note);
    if (changed_) context_.fuel.spend();
    return changed_;
  }

 private:
  /// An instruction that becomes live with a variable or a construct; `next` links the list.
  struct Waiting {
    Inst* inst;
    uint32_t next;
  };
  struct Construct {
    uint32_t waiting = 0;
    bool is_live = false;
  };
  struct Work {
    Inst* inst;
    bool was_dead;
  };

  void wait(uint32_t& list, Inst* inst) {
    waiting_.push_back({inst, list});
    list = waiting_.size() - 1;
  }
  void release(uint32_t list) {
    for (; list; list = waiting_[list].next) need(waiting_[list].inst, kAllMembers, false);
  }

  /// The live members of an instruction that has no list of stores.
  Members members_of(const Inst* inst) const { return inst->mark >= ahead_ ? live(inst) : 0; }

  /// Labels and globals pass through here too, which is harmless and quicker than telling them out.
  [[gnu::always_inline]] void need(Inst* inst, Members members, bool is_use) {
    if (inst->mark > ahead_) [[unlikely]]
      return need_late(inst, members, is_use);
    const uint32_t if_known = inst->mark == ahead_ ? UINT32_MAX : 0;
    inst->mark = ahead_;
    live(inst) = (live(inst) & if_known) | members;
    inst->uses = uint16_t(std::min<uint32_t>((inst->uses & if_known) + is_use, UINT16_MAX));
  }

  [[gnu::noinline]] void need_late(Inst* inst, Members members, bool is_use) {
    if (inst->mark == has_stores_) {
      if (!members) return;
      inst->mark = passed_;
      inst->uses = 0;
      release(std::exchange(stores_of(inst), 0));
    }
    if (is_use) add_use(inst);
    if ((members & ~live(inst)) == 0) return;
    work_.push_back({inst, live(inst) == 0});
    live(inst) |= members;
  }

  void sweep(Block* block) {
    Inst* branch = block->terminator();
    prefetch_before(block);
    prefetch_before(branch);
    if (pass(branch, is_needed_branch(block))) revisit({branch, true});
    bool any_live = false;
    for (Inst* inst = branch->prev; inst; inst = inst->prev) {
      prefetch_before(inst);
      if (inst->is(kDebug)) [[unlikely]] {
        notes_.push_back(inst);
      } else if (inst->mark == has_stores_) [[unlikely]] {
        unneeded_.push_back(inst);
      } else if (pass(inst, !analysis::is_removable(module_, inst) && is_needed_effect(inst))) {
        need_operands(inst, true);
        any_live = true;
      }
    }
    if (any_live) need_construct(block->is_loop_header() ? block : block->construct);
  }

  /// Gives whether the instruction is live so far.
  [[gnu::always_inline]] bool pass(Inst* inst, bool is_root) {
    const Members members = members_of(inst);
    if (inst->mark < ahead_) inst->uses = 0;
    inst->mark = passed_;
    live(inst) = is_root ? kAllMembers : members;
    if (!live(inst)) unneeded_.push_back(inst);
    return live(inst);
  }

  /// glslang makes such a store to an output that it does not list, when HLSL returns no members.
  static bool stores_nothing(const Inst* inst) {
    if (inst->op != Op::Store) return false;
    const Inst* type = inst->arg(1)->type;
    return type->arg_count == 0 && type->op == Op::TypeStruct && inst->literal(0) == 0;
  }

  bool is_needed_effect(Inst* inst) {
    if (stores_nothing(inst)) return false;
    Inst* variable = local_written_by(inst);
    if (!variable || (variable->mark != has_stores_ && members_of(variable))) return true;
    if (std::exchange(variable->mark, has_stores_) != has_stores_) stores_of(variable) = 0;
    wait(stores_of(variable), inst);
    return false;
  }

  Inst* local_written_by(const Inst* inst) const {
    if (inst->op != Op::Store && inst->op != Op::CopyMemory) return nullptr;
    Inst* root = analysis::root_of(inst->arg(0));
    if (!root->block || !is_variable(root) || root->has(kVolatile)) return nullptr;
    for (uint32_t literal : inst->literals().first(
             std::min<size_t>(inst->literal_count, inst->op == Op::Store ? 1 : 8))) {
      if (literal & uint32_t(MemoryAccess::Volatile)) return nullptr;
    }
    if (inst->op == Op::CopyMemory && (analysis::memory_flags(module_, inst->arg(1)) & kVolatile))
      return nullptr;
    return root;
  }

  /// If the branch is not needed yet, it waits for the constructs that it steers.
  bool is_needed_branch(Block* block) {
    const Block* around = block->merge ? block : block->construct;
    if (!function_.structured || !around || constructs_[around->index].is_live) return true;
    Inst* branch = block->terminator();
    const Insts targets = block->targets();
    // A construct that never reaches its merge block cannot be skipped.
    if (targets.empty() ? branch->op != Op::Unreachable
                        : block->merge && !block->merge_block()->reachable)
      return true;
    if (members_of(branch)) return true;
    wait(constructs_[around->index].waiting, branch);
    // A break or a continue steers the construct that it leaves.
    for (const Inst* label : targets) {
      const Block* left =
          label->block->merge_of ? label->block->merge_of : label->block->continue_of;
      if (!left || left == block || left == around || left == label->block || !block->reachable)
        continue;
      if (constructs_[left->index].is_live) return true;
      wait(constructs_[left->index].waiting, branch);
    }
    return false;
  }

  void need_construct(const Block* header) {
    for (; header && !constructs_[header->index].is_live; header = header->construct) {
      constructs_[header->index].is_live = true;
      release(constructs_[header->index].waiting);
    }
  }

  void revisit(Work work) {
    need_operands(work.inst, work.was_dead);
    const Block* block = work.inst->block;
    const bool is_own = block->is_loop_header() || (block->merge && work.inst->is(kTerminator));
    need_construct(is_own ? block : block->construct);
  }

  /// The first time, it also counts them as used.
  [[gnu::always_inline]] void need_operands(Inst* inst, bool is_first_time) {
    if (live(inst) != kAllMembers || inst->op == Op::Phi || takes_members(inst->op))
      return need_members(inst, is_first_time);
    for (Inst* arg : inst->each_arg()) need(arg, kAllMembers, is_first_time);
  }

  void need_members(Inst* inst, bool is_first_time) {
    if (inst->type->has(kStorageOnly)) live(inst) = kAllMembers;  // it has no filler
    bool has_spare = false;
    for_each_need(inst, live(inst), [&](size_t i, Members members) {
      Inst* arg = inst->arg(i);
      has_spare |= !members && arg->block;
      need(arg, members, is_first_time);
    });
    if (!is_first_time) return;
    if (has_spare) with_spare_operands_.push_back(inst);
    if (inst->op != Op::Phi) return;
    for (const Block* pred : inst->block->preds) need(pred->terminator(), kAllMembers, false);
  }

  bool is_live(const Inst* inst) const { return inst->mark != has_stores_ && members_of(inst); }

  void remove(Inst* inst) {
    Block* block = inst->block;
    if (!inst->is(kTerminator)) {
      erase(inst);
    } else if (block->merge) {
      branch_to(module_, block, block->merge_block());
      block->merge = nullptr;
    }
    changed_ = true;
  }

  void drop_spare_operands(Inst* inst) {
    if (inst->op == Op::VectorShuffle && inst->arg(0) == inst->arg(1) && is_live(inst->arg(0)))
      return;
    bool skipped = false;
    for_each_need(inst, live(inst), [&](size_t i, Members members) {
      Inst* arg = inst->arg(i);
      if (members || !arg->block) return;
      inst->set_arg(i, module_.filler(arg->type));
      arg->uses -= arg->uses != 0 && arg->uses != UINT16_MAX;
      skipped |= inst->op == Op::CompositeInsert && i == 0;
      changed_ = context_.simplify_again = true;
    });
    if (!skipped || inst->has(kNonUniform)) return;
    inst->arg(1)->uses = UINT16_MAX;
    replace(inst, inst->arg(1));
  }

  void update_note(Inst* note) {
    for (Inst*& arg : note->args()) {
      if (!arg->block || is_live(arg) || arg->is(kDebug) || arg->op == Op::FunctionParameter ||
          arg->op == Op::Function || arg->op == Op::Label)
        continue;
      if (!is_debug(note, DebugOp::DebugValue) || !is_plain_data(arg->type)) return erase(note);
      arg = module_.undef(arg->type);  // the variable's earlier value must not seem to last
    }
  }

  Context& context_;
  Module& module_;
  Function& function_;
  // With these two marks, `live` holds and Inst::uses is being counted.
  const uint32_t ahead_ = module_.new_mark();  // the sweep has not reached it yet
  const uint32_t passed_ = module_.new_mark();
  const uint32_t has_stores_ = module_.new_mark();  // a dead variable: `stores_of` holds
  std::span<Construct> constructs_;                 // by the header's index
  Vec<Waiting> waiting_{context_.scratch};
  Vec<Work> work_{context_.scratch};
  Vec<Inst*> unneeded_{context_.scratch};  // when the sweep passed them
  Vec<Inst*> with_spare_operands_{context_.scratch};
  Vec<Inst*> notes_{context_.scratch};  // debug instructions
  bool changed_ = false;
};

}  // namespace

bool remove_dead_code(Context& context, Function& function) {
  const Slots liveness(context.module);
  DeadCodeRemover remover(context, function);
  remover.find_live({});
  if (!remover.has_dead_loop()) return remover.remove_dead();
  // That is rare, so only now is it worth looking for waits, and starting over.
  const Vec<Block*> waiting = analysis::waiting_loops(context.module, function, context.scratch);
  DeadCodeRemover careful(context, function);
  careful.find_live(waiting);
  return careful.remove_dead();
}

void count_uses(const Function& function) {
  for (Inst* inst : function.insts()) inst->uses = 0;
  for (const Inst* inst : function.insts()) {
    if (inst->is(kDebug)) continue;
    for (Inst* arg : inst->each_arg()) add_use(arg);
  }
}

}  // namespace spry::opt
