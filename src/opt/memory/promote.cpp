// Mem2reg: promotes one variable to SSA form, after Cytron and others. Phis go to the iterated
// dominance frontier of the stores. The accesses, the phis and the phis' incoming edges are then
// visited in a preorder walk of the dominator tree, with a stack of the definitions in scope. Only
// blocks that concern the variable are touched, so the cost is not blocks times variables.
//
// The phis could still be that large, as when each of many exits follows a store to another
// variable. So a variable whose phis outweigh its accesses is promoted only while all the
// function's phis are no larger than the rest of its code.
#include <algorithm>
#include <utility>

#include "ir/debug.hpp"
#include "opt/legalize/resources.hpp"
#include "opt/memory/locals.hpp"

namespace spry::opt {

using namespace ir;

namespace {

constexpr size_t kMaxPath = 32;
/// A larger aggregate that is written piece by piece is better off in memory.
constexpr uint32_t kMaxInsertedMembers = 1024;
/// If splitting has not had its turn, this many: it cannot undo a long chain of inserts later.
constexpr uint32_t kMaxUnsplitMembers = 64;
/// Dominance frontiers grow by the square of a loop nest's depth, which in a kernel has no limit.
constexpr uint64_t kFreeFrontiers = 1 << 22;
constexpr uint64_t kFrontiersPerBlock = 16;
/// Sizes are in words. Phis up to this size for each access, and one more, are always worth it.
constexpr uint64_t kFreePhisPerAccess = 6;
/// Larger ones draw on the function's room, up to this many times that size.
constexpr uint64_t kMaxPhiExcess = 24;
constexpr int64_t kBasePhiRoom = 512;
constexpr int64_t kUsualInstruction = 4;
constexpr uint64_t kUnlimited = UINT64_MAX;
constexpr uint32_t kDefinesPhi = UINT32_MAX;

/// An access's path as literals, but for a last index that picks a vector's lane at run time.
struct Selection {
  uint32_t indices[kMaxPath];
  size_t count = 0;
  Inst* type;  // that the literals select
  Inst* dynamic_lane = nullptr;
  bool valid = true;

  Selection(Inst* whole, Insts path) : type(whole) {
    for (size_t i = 0; i < path.size() && valid; ++i) {
      Inst* index = path[i]->resolved();
      if (const std::optional<uint32_t> member = member_index(type, index)) {
        indices[count++] = *member;
        type = member_type(type, *member);
      } else {
        dynamic_lane = index;
        valid = is_vector(type) && i + 1 == path.size() && !index->is(kConstant);
      }
    }
  }
  Literals literals() const { return {indices, count}; }
};

uint64_t size_of_phi(const Block* join) { return 3 + 2 * join->preds.size(); }

}  // namespace

bool Promoter::find_frontiers() {
  if (!frontiers_.empty()) return frontier_room_ > 0;
  frontier_room_ = kFreeFrontiers + kFrontiersPerBlock * function_.blocks.size();
  frontiers_ = context_.scratch.array<Frontier*>(function_.blocks.size());
  has_phi_ = context_.scratch.array<uint32_t>(function_.blocks.size());
  for (Block* join : function_.blocks) {
    if (join->preds.size() < 2) continue;
    for (const Block* runner : join->preds) {
      if (!runner->reachable) continue;
      for (; runner && runner != join->idom; runner = runner->idom) {
        Frontier*& first = frontiers_[runner->index];
        if (first && first->block == join) break;
        if (--frontier_room_ == 0) {
          context_.remark(function_.inst, "variables stay in memory: its loops nest too deeply");
          return false;
        }
        first = new (context_.scratch.allocate(sizeof(Frontier))) Frontier{join, first};
      }
    }
  }
  return true;
}

uint64_t Promoter::find_phi_blocks(const Local& local, uint64_t limit) {
  phis_.clear();
  if (function_.blocks.size() == 1 || local.accesses.empty()) return 0;
  // No phi is needed outside the region that such a first store dominates.
  const Block* scope = is_set_first(local) ? local.accesses[0].inst->block : function_.entry();
  if (scope == local.accesses.back().inst->block) return 0;
  work_.clear();
  for (const Access& access : local.accesses) {
    if (access.is_store() && access.inst->block != scope) work_.push_back(access.inst->block);
  }
  if (!work_.empty() && !find_frontiers()) return kUnlimited;
  ++variable_number_;
  uint64_t size = 0;
  while (!work_.empty() && size <= limit) {
    for (const Frontier* at = frontiers_[work_.pop_back()->index]; at; at = at->next) {
      Block* join = at->block;
      if (has_phi_[join->index] == variable_number_ || join == scope || !scope->dominates(join))
        continue;
      has_phi_[join->index] = variable_number_;
      work_.push_back(phis_.push_back(join));
      size += size_of_phi(join);
    }
  }
  return size;
}

/// The phis that are there count, so that later rounds and runs do not add as much again.
int64_t Promoter::room_for_phis() const {
  int64_t room = kBasePhiRoom;
  for (const Block* block : function_.blocks) {
    for (const Inst* inst : block->insts) {
      if (inst->is(kDebug)) continue;
      room += inst->op == Op::Phi ? -int64_t(size_of_phi(block)) : kUsualInstruction;
    }
  }
  return room;
}

bool Promoter::plan_phis(const Local& local, bool at_any_cost) {
  const uint64_t free = kFreePhisPerAccess * (local.accesses.size() + 1);
  const uint64_t size = find_phi_blocks(local, at_any_cost ? kUnlimited : kMaxPhiExcess * free);
  if (size == kUnlimited) return false;
  if (size > free && !at_any_cost) {
    if (!phi_room_) phi_room_ = room_for_phis();
    if (size > kMaxPhiExcess * free || int64_t(size) > *phi_room_) {
      context_.remark(local.variable, "stays in memory: its phis would be too large");
      return false;
    }
  }
  if (phi_room_) *phi_room_ -= int64_t(size);
  return true;
}

void Promoter::list_events(const Local& local) {
  // Within a block: its phi, its accesses in order, then the edges that leave it.
  const auto order = [&](const Block* block, uint64_t phase) {
    return uint64_t{block->dom_begin} << 34 | phase << 32 | events_.size();
  };
  events_.clear();
  for (uint32_t i = 0; i < local.accesses.size(); ++i)
    events_.push_back({order(local.accesses[i].inst->block, 1), nullptr, i});
  for (Block* join : phis_) {
    Inst* phi = join->insert(join->insts.first, context_.module.make(Op::Phi, local.type()));
    phi->set(local.variable->flags & kRelaxedPrecision);
    context_.module.allocate_operands(phi, 2 * join->preds.size(), 0);
    events_.push_back({order(join, 0), phi, kDefinesPhi});
    for (uint32_t i = 0; i < join->preds.size(); ++i)
      events_.push_back({order(join->preds[i], 2), phi, i});
  }
  if (phis_.empty()) return;
  std::sort(events_.begin(), events_.end(),
            [](const Event& a, const Event& b) { return a.order < b.order; });
}

Inst* Promoter::value_in(const Block* block, const Local& local) {
  while (!definitions_.empty() && !definitions_.back().block->dominates(block))
    definitions_.pop_back();
  if (!block->reachable) return context_.module.unread(local.type());
  if (!definitions_.empty()) return definitions_.back().value->resolved();
  if (local.initializer()) return local.initializer();
  return local.variable->has(kTemporary) ? context_.module.unread(local.type())
                                         : unset_value(context_.module, local.type());
}

/// Debug information is told the new value before `position`, or after the block's phis.
void Promoter::define(const Block* block, Inst* value, Inst* position, const Local& local) {
  while (!definitions_.empty() && !definitions_.back().block->dominates(block))
    definitions_.pop_back();
  definitions_.push_back({block, value});
  if (local.declares.empty()) return;
  const Inst* declare = local.declares[0];
  Inst* note = context_.module.clone(declare);
  note->literals()[0] = uint32_t(DebugOp::DebugValue);
  note->set_arg(kDebugValue, value);
  position = position ? position : block->insts.first;
  while (position->op == Op::Phi) position = position->next;
  if (position->location) note->location = position->location;
  position->block->insert(position, note);
}

void Promoter::rewrite_load(const Access& load, Inst* whole) {
  Module& module = context_.module;
  const Selection selection(whole->type, load.path);
  if (load.path.empty()) {
    substitute(module, load.inst, whole);
  } else if (!selection.dynamic_lane) {
    module.rewrite(load.inst, Op::CompositeExtract, {whole}, selection.literals());
  } else {
    Inst* vector = selection.count ? module.insert(load.inst, Op::CompositeExtract, selection.type,
                                                   {whole}, selection.literals())
                                   : whole;
    module.rewrite(load.inst, Op::VectorExtractDynamic, {vector, selection.dynamic_lane});
  }
}

/// Gives the variable's new value.
Inst* Promoter::rewrite_store(const Access& store, const Local& local) {
  Inst* value = held_value(context_.module, store.inst->arg(1));
  if (store.path.empty()) return value;
  const auto make = [&](Op op, Inst* type, Span<Inst*> args, Literals literals) {
    Inst* inst = context_.module.insert(store.inst, op, type, args, literals);
    inst->set(local.variable->flags & kRelaxedPrecision);
    return inst;
  };
  Inst* whole = value_in(store.inst->block, local);
  const Selection selection(local.type(), store.path);
  if (selection.dynamic_lane) {
    Inst* vector = selection.count
                       ? make(Op::CompositeExtract, selection.type, {whole}, selection.literals())
                       : whole;
    value =
        make(Op::VectorInsertDynamic, selection.type, {vector, value, selection.dynamic_lane}, {});
  }
  return selection.count
             ? make(Op::CompositeInsert, local.type(), {value, whole}, selection.literals())
             : value;
}

bool Promoter::promote(const Local& local) {
  const uint32_t max_members =
      context_.on(Pass::SplitAggregates) ? kMaxInsertedMembers : kMaxUnsplitMembers;
  size_t stores = 0;
  for (const Access& access : local.accesses) {
    stores += access.is_store();
    if (access.is_in_place()) return false;
    if (access.path.empty()) continue;
    if (context_.on(Pass::RewriteToSsa) || !Selection(local.type(), access.path).valid)
      return false;
    if (access.is_store() && member_count(local.type()) > max_members) return false;
  }
  if (holds_query(local.type()) && !local.accesses.empty()) return false;
  // An image or a logical pointer can be neither merged nor undefined, but legalization must try.
  // A temporary for a pointer must go too, since no variable may hold that.
  const bool must_go = local.variable->has(kTemporary) && !is_opaque(local.type());
  const bool restricted = context_.module.facts.shader && !must_go &&
                          !is_plain_data(local.type()) &&
                          (!traces_resources(context_) || local.type()->has(kStorageOnly));
  if (restricted && !local.accesses.empty() && !is_set_first(local)) return false;
  if (restricted && stores > 1 && (is_aggregate(local.type()) || local.type()->has(kStorageOnly)))
    return false;
  if (!plan_phis(local, context_.module.facts.shader && !is_plain_data(local.type()))) return false;
  for (const Block* join : phis_) {
    if (restricted || 2 * join->preds.size() > kMaxArgs) return false;
  }
  if (!local.variable->has(kTemporary) && !context_.fuel.spend()) return false;

  list_events(local);
  definitions_.clear();
  if (local.initializer() && !local.declares.empty())
    define(function_.entry(), local.initializer(), local.declares[0], local);
  for (const Event& event : events_) {
    if (event.index == kDefinesPhi) {
      define(event.phi->block, event.phi, nullptr, local);
    } else if (event.phi) {
      const Block* pred = event.phi->block->preds[event.index];
      event.phi->operands[2 * size_t{event.index}] = value_in(pred, local);
      event.phi->operands[2 * size_t{event.index} + 1] = pred->label;
    } else if (const Access& access = local.accesses[event.index]; access.is_store()) {
      define(access.inst->block, rewrite_store(access, local), access.inst, local);
      erase(access.inst);
    } else {
      rewrite_load(access, value_in(access.inst->block, local));
    }
  }
  local.erase_variable();
  return true;
}

void remove_unused_phis(Context& context, const Function& function) {
  const uint32_t used = context.module.new_mark();
  Vec<const Inst*> work(context.scratch);
  const auto use_operands = [&](const Inst* user) {
    for (Inst* arg : user->each_arg()) {
      if (arg->op == Op::Phi && std::exchange(arg->mark, used) != used) work.push_back(arg);
    }
  };
  for (const Inst* inst : function.insts()) {
    if (inst->op != Op::Phi && !inst->is(kDebug)) use_operands(inst);
  }
  while (!work.empty()) use_operands(work.pop_back());
  const auto is_unused = [&](const Inst* inst) {
    return inst->op == Op::Phi && inst->mark != used;
  };
  for (Inst* inst : function.insts()) {
    if (is_unused(inst) || (inst->is(kDebug) && any_of(inst->args(), is_unused))) erase(inst);
  }
}

}  // namespace spry::opt
