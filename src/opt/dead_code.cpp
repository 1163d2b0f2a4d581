// Aggressive dead-code elimination: everything is dead until a side effect is found to need it.
//  - A value is live member by member, so the dead lanes of a vector keep nothing alive.
//  - A store to a Function variable is live only if the variable is.
//  - A construct is live if anything in it is, and then so are the branches that steer it. A dead
//    one becomes a branch to its merge block. Loops are taken to end.
#include "analysis/pointers.hpp"
#include "ir/debug.hpp"
#include "opt/edit.hpp"
#include "opt/passes.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// One bit for each of a composite's first members; the last bit stands for all the rest. A live
/// instruction keeps its members in Inst::slot.
using Members = uint32_t;
constexpr Members kAll = ~Members{0};
constexpr uint32_t kLastMember = 31;

constexpr Members member_bit(uint32_t index) { return Members{1} << std::min(index, kLastMember); }

void add_use(Inst* value) { value->uses += value->uses != UINT16_MAX; }

class DeadCodeRemover {
 public:
  DeadCodeRemover(Context& context, Function& function)
      : context_(context),
        module_(context.module),
        function_(function),
        live_(module_.new_mark()),
        has_stores_(module_.new_mark()),
        work_(context.scratch),
        waiting_(context.scratch),
        constructs_(context.scratch.array<Construct>(function.blocks.size())) {
    waiting_.push_back({});
    work_.reserve(64);
  }

  bool run() {
    for (Block* block : function_.blocks) find_roots(block);
    for (Inst* root : roots_) mark(root, kAll);
    while (!work_.empty()) propagate(work_.pop_back());
    // Dead code is removed all together or not at all, since its parts use each other.
    if (context_.fuel.left == 0) return count_uses(function_), false;
    for (Block* block : function_.blocks) sweep(block);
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

  void wait(uint32_t& list, Inst* inst) {
    waiting_.push_back({inst, list});
    list = waiting_.size() - 1;
  }
  void release(uint32_t list) {
    for (; list; list = waiting_[list].next) mark(waiting_[list].inst, kAll);
  }

  void find_roots(Block* block) {
    for (Inst* inst : block->insts) {
      if (inst->is(kTerminator)) {
        find_branch_roots(block);
      } else if (Inst* variable = local_written_by(inst)) {
        if (variable->mark != has_stores_) variable->slot = 0;
        variable->mark = has_stores_;
        wait(variable->slot, inst);
      } else if (!inst->is(kDebug) && !analysis::is_removable(module_, inst)) {
        roots_.push_back(inst);
      }
    }
  }

  Inst* local_written_by(const Inst* inst) const {
    if (inst->op != Op::Store && inst->op != Op::CopyMemory) return nullptr;
    for (uint32_t literal : inst->literals().first(
             std::min<size_t>(inst->literal_count, inst->op == Op::Store ? 1 : 8))) {
      if (literal & uint32_t(MemoryAccess::Volatile)) return nullptr;
    }
    if (inst->op == Op::CopyMemory && (analysis::memory_flags(module_, inst->arg(1)) & kVolatile))
      return nullptr;
    Inst* root = analysis::root_of(inst->arg(0));
    return analysis::is_variable(root) && root->block && !root->has(kVolatile) ? root : nullptr;
  }

  void find_branch_roots(Block* block) {
    Inst* branch = block->terminator();
    const bool ends = block->targets().empty() && branch->op != Op::Unreachable;
    // A construct that never reaches its merge block cannot be skipped.
    const bool is_endless = block->merge && !block->merge_block()->reachable;
    if (!function_.structured || ends || is_endless || (!block->merge && !block->construct)) {
      roots_.push_back(branch);
      return;
    }
    wait(constructs_[(block->merge ? block : block->construct)->index].waiting, branch);
    // A break or a continue steers the construct that it leaves.
    for (const Inst* label : block->targets()) {
      const Block* left =
          label->block->merge_of ? label->block->merge_of : label->block->continue_of;
      if (left && left != block && left != label->block && block->reachable)
        wait(constructs_[left->index].waiting, branch);
    }
  }

  void mark(Inst* inst, Members members) {
    if (!inst->block || members == 0) return;
    if (inst->mark == live_) {
      if ((members & ~inst->slot) == 0) return;
      members |= inst->slot;
    } else if (inst->op == Op::Label || inst->op == Op::Function) {
      return;
    }
    const uint32_t stores = inst->mark == has_stores_ ? inst->slot : 0;
    inst->mark = live_;
    inst->slot = members;
    inst->uses = 0;
    work_.push_back(inst);
    release(stores);
  }

  void mark_construct(const Block* header) {
    for (; header && !constructs_[header->index].is_live; header = header->construct) {
      constructs_[header->index].is_live = true;
      release(constructs_[header->index].waiting);
    }
  }

  /// Calls `visit(i, members)` with what a live instruction needs of each argument.
  template <class Visit>
  static void for_each_need(const Inst* inst, Visit visit) {
    const Members wanted = inst->slot;
    switch (inst->op) {
      case Op::CompositeExtract:
        return visit(0, inst->literal_count ? member_bit(inst->literal(0)) : wanted);
      case Op::CompositeInsert: {
        const Members member = inst->literal_count ? member_bit(inst->literal(0)) : kAll;
        const bool overwrites = inst->literal_count == 1 && inst->literal(0) < kLastMember;
        visit(0, wanted & member ? kAll : 0);
        return visit(1, overwrites ? wanted & ~member & all_members(inst) : wanted);
      }
      case Op::VectorShuffle: {
        const uint32_t first = lanes_of(inst->arg(0)->type);
        Members needs[2] = {};
        for (uint32_t i = 0; i < inst->literal_count; ++i) {
          const uint32_t lane = inst->literal(i);
          if ((wanted & member_bit(i)) && lane != UINT32_MAX)
            needs[lane >= first] |= member_bit(lane >= first ? lane - first : lane);
        }
        visit(0, needs[0]);
        return visit(1, needs[1]);
      }
      case Op::CompositeConstruct:
        if (wanted == kAll || member_count(inst->type) == 0) break;
        for (uint32_t i = 0, lane = 0; i < inst->arg_count; ++i) {
          const Inst* type = inst->arg(i)->type;
          const bool spreads = is_vector(inst->type) && is_vector(type);
          const bool is_needed =
              wanted & member_bit(lane) || (!spreads && !is_scalar(type) && !is_plain_data(type));
          visit(i, spreads
                       ? wanted >> std::min(lane, kLastMember) & (member_bit(lanes_of(type)) - 1)
                   : is_needed ? kAll
                               : 0);
          lane += spreads ? lanes_of(type) : 1;
        }
        return;
      default: break;
    }
    const bool passes_lanes =
        wanted != kAll && (inst->op == Op::Phi || (inst->is(kLanewise) && is_vector(inst->type)));
    for (uint32_t i = 0; i < inst->arg_count; ++i) {
      visit(i,
            passes_lanes && (inst->op == Op::Phi || is_vector(inst->arg(i)->type)) ? wanted : kAll);
    }
  }

  static Members all_members(const Inst* inst) {
    const uint32_t count = member_count(inst->type);
    return count == 0 || count > kLastMember ? kAll : member_bit(count) - 1;
  }

  void propagate(Inst* inst) {
    if (inst->op == Op::FunctionParameter) return;
    if (inst->type->has(kStorageOnly)) inst->slot = kAll;  // there is no undef of such a type
    for_each_need(inst, [&](size_t i, Members members) { mark(inst->arg(i), members); });
    const Block* block = inst->block;
    if (!function_.structured) return;
    mark_construct(block->is_loop_header() || (block->merge && inst->is(kTerminator))
                       ? block
                       : block->construct);
    if (inst->op != Op::Phi) return;
    for (const Block* pred : block->preds) mark(pred->terminator(), kAll);
  }

  bool is_live(const Inst* inst) const {
    return !inst->block || inst->mark == live_ || inst->op == Op::Function || inst->op == Op::Label;
  }

  void sweep(Block* block) {
    if (function_.structured && block->construct && !constructs_[block->construct->index].is_live)
      return;
    for (Inst* inst : block->insts) {
      if (inst->mark == live_) {
        drop_unneeded_operands(inst);
      } else if (inst->is(kDebug)) {
        sweep_debug(inst);
      } else if (!inst->is(kTerminator)) {
        erase(inst);
        changed_ = true;
      } else if (block->merge) {
        branch_to(module_, block, block->merge_block());
        block->merge = nullptr;
        changed_ = true;
      }
    }
  }

  void drop_unneeded_operands(Inst* inst) {
    const bool has_parts = inst->op == Op::CompositeInsert || inst->op == Op::VectorShuffle ||
                           inst->op == Op::CompositeConstruct;
    if (has_parts &&
        !(inst->op == Op::VectorShuffle && inst->arg(0) == inst->arg(1) && is_live(inst->arg(0)))) {
      bool skipped = false;
      for_each_need(inst, [&](size_t i, Members members) {
        Inst* arg = inst->arg(i);
        if (members || !arg->block) return;
        inst->set_arg(i, module_.undef(arg->type));
        skipped |= inst->op == Op::CompositeInsert && i == 0;
        changed_ = context_.simplify_again = true;
      });
      if (skipped && !inst->has(kNonUniform)) {
        inst->arg(1)->uses = UINT16_MAX;
        return replace(inst, inst->arg(1));
      }
    }
    for (Inst* arg : inst->each_arg()) add_use(arg);
  }

  void sweep_debug(Inst* inst) {
    for (Inst*& arg : inst->args()) {
      if (is_live(arg) || arg->is(kDebug) || arg->op == Op::FunctionParameter) continue;
      if (!is_debug(inst, DebugOp::DebugValue) || !is_plain_data(arg->type)) return erase(inst);
      arg = module_.undef(arg->type);  // the variable's earlier value must not seem to last
    }
  }

  Context& context_;
  Module& module_;
  Function& function_;
  const uint32_t live_;
  const uint32_t has_stores_;  // marks a variable whose `slot` heads the list of its stores
  Vec<Inst*> work_;
  Vec<Inst*> roots_{context_.scratch};
  Vec<Waiting> waiting_;
  std::span<Construct> constructs_;  // by the header's index
  bool changed_ = false;
};

}  // namespace

bool remove_dead_code(Context& context, Function& function) {
  return DeadCodeRemover(context, function).run();
}

void count_uses(const Function& function) {
  for (const Block* block : function.blocks) {
    for (Inst* inst : block->insts) inst->uses = 0;
  }
  for (const Block* block : function.blocks) {
    for (const Inst* inst : block->insts) {
      if (inst->is(kDebug)) continue;
      for (Inst* arg : inst->each_arg()) add_use(arg);
    }
  }
}

}  // namespace spry::opt
