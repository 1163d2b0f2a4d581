#include "analysis/loop_values.hpp"

#include "analysis/cfg.hpp"

namespace spry::analysis {

using namespace ir;

namespace {

constexpr int kMaxDepth = 24;

bool equal(const Constant& a, const Constant& b) {
  return a.lanes == b.lanes && std::equal(a.bits, a.bits + a.lanes, b.bits);
}

/// The one value that all edges from outside the loop bring, or null.
Inst* entry_value(const Inst* phi) {
  Inst* value = nullptr;
  for (size_t i = 0; i < phi->block->preds.size(); ++i) {
    if (is_back_edge(phi->block->preds[i], phi->block)) continue;
    if (value && value != phi->arg(2 * i)) return nullptr;
    value = phi->arg(2 * i);
  }
  return value;
}

}  // namespace

bool LoopValues::enter(Block* header) {
  header_ = header;
  phis_.clear();
  for (Inst* inst : header->phis()) {
    Phi phi = {inst, entry_value(inst), {}};
    if (phi.entry_value && phi.entry_value->type == inst->type &&
        read_constant(phi.entry_value, phi.value))
      phis_.push_back(phi);
  }
  start_trip();
  return !phis_.empty();
}

void LoopValues::start_trip() {
  ++trip_;
  for (const Phi& phi : phis_) value_for(phi.inst) = {phi.value, trip_, true};
}

LoopValues::Value& LoopValues::value_for(Inst* inst) {
  Value** found = values_.find(inst);
  return *(found ? *found : values_.set(inst, scratch_.make<Value>()));
}

const Constant* LoopValues::next_value(const Inst* phi) {
  const Constant* next = nullptr;
  for (size_t i = 0; i < header_->preds.size(); ++i) {
    if (!is_back_edge(header_->preds[i], header_)) continue;
    const Constant* value = value_of(phi->arg(2 * i));
    if (!value || (next && !equal(*next, *value))) return nullptr;
    next = value;
  }
  return next;
}

bool LoopValues::advance() {
  // The trip's values are copies, so updating one phi does not disturb the others.
  size_t kept = 0;
  bool changed = false;
  for (const Phi& phi : phis_) {
    const Constant* next = next_value(phi.inst);
    changed |= !next || !equal(*next, phi.value);
    if (next) phis_[kept++] = {phi.inst, phi.entry_value, *next};
  }
  phis_.truncate(kept);
  start_trip();
  return changed;
}

bool LoopValues::drop_changing_phis() {
  const uint32_t before = phis_.size();
  phis_.erase_if([&](const Phi& phi) {
    const Constant* next = next_value(phi.inst);
    return !next || !equal(*next, phi.value);
  });
  start_trip();
  return phis_.size() < before;
}

const Constant* LoopValues::evaluate(Inst* inst, int depth) {
  if (Value** found = values_.find(inst); found && (*found)->trip >= trip_)
    return (*found)->is_constant ? &(*found)->constant : nullptr;
  const bool in_loop = inst->block && inst->op != Op::Function && header_->dominates(inst->block);
  if (!inst->is(kConstant) && (!in_loop || depth > kMaxDepth)) return nullptr;
  Value& value = value_for(inst);
  value.trip = in_loop ? trip_ : UINT32_MAX;
  value.is_constant = false;
  value.is_constant =
      in_loop ? compute(inst, depth + 1, value.constant) : read_constant(inst, value.constant);
  return value.is_constant ? &value.constant : nullptr;
}

bool LoopValues::compute(Inst* inst, int depth, Constant& result) {
  if (inst->op == Op::Phi) return compute_phi(inst, depth, result);
  if (!inst->is(kPure) || inst->arg_count > 4 || !is_understood(inst) ||
      !set_shape(result, inst->type))
    return false;
  if (inst->op == Op::Select) {
    const Constant* condition = evaluate(inst->arg(0), depth);
    const Constant* chosen = condition && condition->lanes == 1
                                 ? evaluate(inst->arg(condition->bits[0] ? 1 : 2), depth)
                                 : nullptr;
    if (chosen) return result = *chosen, true;
  }
  Constant operands[4];
  for (size_t i = 0; i < inst->arg_count; ++i) {
    const Constant* operand = evaluate(inst->arg(i), depth);
    if (!operand) return false;
    operands[i] = *operand;
  }
  if (inst->op == Op::CompositeExtract && is_vector(inst->arg(0)->type) &&
      inst->literal_count == 1) {
    result.bits[0] = operands[0].bits[inst->literal(0) % operands[0].lanes];
    return result.lanes == 1;
  }
  // A trip count that hangs on an approximation could differ from the device's.
  const FloatFolding floats = std::min(floats_.folding(inst), FloatFolding::Exact);
  return inst->literal_count == 0 &&
         ir::evaluate(inst->op, {operands, inst->arg_count}, floats, result);
}

/// The phi of a selection: the edges that its condition leaves open must agree.
bool LoopValues::compute_phi(Inst* phi, int depth, Constant& result) {
  const Block* block = phi->block;
  const Block* fork = block->idom;
  if (block == header_ || !fork) return false;
  const Inst* branch = fork->terminator();
  const Constant* condition = branch->op == Op::BranchConditional && !fork->is_loop_header()
                                  ? evaluate(branch->arg(0), depth)
                                  : nullptr;
  const Block* skipped = condition && branch->arg(1) != branch->arg(2)
                             ? branch->arg(condition->bits[0] ? 2 : 1)->block
                             : nullptr;

  const Constant* agreed = nullptr;
  for (size_t i = 0; i < block->preds.size(); ++i) {
    const Block* pred = block->preds[i];
    if (is_back_edge(pred, block)) return false;
    if (!pred->reachable || (skipped == block && pred == fork)) continue;
    if (skipped && skipped != block && skipped->preds.size() == 1 && skipped->dominates(pred))
      continue;
    const Constant* value = evaluate(phi->arg(2 * i), depth);
    if (!value || (agreed && !equal(*agreed, *value))) return false;
    agreed = value;
  }
  if (agreed) result = *agreed;
  return agreed != nullptr;
}

}  // namespace spry::analysis
