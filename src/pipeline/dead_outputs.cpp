// Removes the stores to outputs that nothing reads. Where a part of a stored value is read, the
// rest becomes zero, which frees the code that computed it.
#include <algorithm>

#include "ir/walk.hpp"
#include "pipeline/steps.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;

/// Whether the scalars that are not `live` keep some code or some input alive.
bool is_worth_blanking(Inst* value, std::span<const uint8_t> live) {
  // FPRoundingMode is for a conversion that goes straight to its store.
  if (!has_null(value->type) || value->has(kDecorated)) return false;
  const bool is_divisible =
      value->is(kLanewise) || opt::takes_members(value->op) || value->op == Op::Phi ||
      value->op == Op::CompositeConstruct ||
      (value->op == Op::Load && storage_of(value->arg(0)) == StorageClass::Input);
  for (uint32_t i = 0; is_divisible && i < live.size(); ++i) {
    if (!live[i] && !constant_scalar(value, i)) return true;
  }
  return false;
}

/// `value`, with zero for each scalar that is not `live`. New code goes before `store`.
Inst* blank(Module& module, Inst* store, Inst* value, std::span<const uint8_t> live) {
  Inst* type = value->type;
  const size_t kept = size_t(std::count(live.begin(), live.end(), 1));
  if (kept == live.size()) return value;
  const auto zero = [&] { return module.intern(Op::ConstantNull, type); };
  if (kept == 0) return zero();
  if (is_vector(type)) {
    std::vector<uint32_t> lanes;
    for (uint32_t i = 0; i < live.size(); ++i) lanes.push_back(live[i] ? i : lanes_of(type) + i);
    return module.insert(store, Op::VectorShuffle, type, {value, zero()}, Literals(lanes));
  }
  std::vector<Inst*> parts;
  for (uint32_t i = 0; i < member_count(type); ++i) {
    Inst* part = module.insert(store, Op::CompositeExtract, member_type(type, i), {value}, {i});
    const uint32_t size = scalar_count(part->type);
    parts.push_back(blank(module, store, part, live.first(size)));
    live = live.subspan(size);
  }
  return module.insert(store, Op::CompositeConstruct, type, Insts(parts));
}

}  // namespace

bool remove_stores(const Interface& outputs, const SlotSet& wanted) {
  const SlotSet needed = wanted | slots_read(outputs);
  bool changed = false;
  for (const auto& [store, place, unused] : outputs.stores) {
    const Variable& variable = outputs.variables[place.variable];
    std::vector<uint8_t> live(scalar_count(place.type));
    place.for_each_start(variable, [&](uint32_t start) {
      for (size_t i = 0; i < live.size(); ++i) live[i] |= needed[variable.scalars[start + i].slot];
    });
    if (std::count(live.begin(), live.end(), 1) == 0) {
      erase(store);
      changed = true;
    } else if (!place.has_all_vertices && is_worth_blanking(store->arg(1), live)) {
      store->set_arg(1, blank(outputs.module, store, store->arg(1), live));
      changed = true;
    }
  }
  return changed;
}

bool remove_unused_outputs(const Interface& outputs, const Interface& inputs) {
  SlotSet declared;
  for (const Variable& input : inputs.variables) declared |= input.slots();
  const uint32_t unused = outputs.module.new_mark();
  for (const Variable& output : outputs.variables) {
    if (!output.escapes && !output.is_captured() && (output.slots() & declared).none())
      output.inst->mark = unused;
  }
  for (const auto* accesses : {&outputs.pointers, &outputs.reads, &outputs.stores}) {
    for (const Access& access : *accesses) outputs.variables[access.place.variable].inst->mark = 0;
  }
  return remove_args(outputs.entry_point, [&](const Inst* arg) { return arg->mark == unused; });
}

}  // namespace spry::pipeline
