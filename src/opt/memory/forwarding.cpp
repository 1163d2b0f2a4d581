#include "opt/memory/forwarding.hpp"

#include "opt/memory/locals.hpp"

namespace spry::opt {

using namespace ir;
using analysis::Region;

bool MemoryState::was_touched(Inst* pointer, Region region, uint32_t since, bool by_write) const {
  if (region == Region::ReadOnly) return false;
  const Log& log = logs_[size_t(region)];
  if (since < (by_write ? log.clobbered : log.read_whole) || log.time - since > kLogSize)
    return true;
  for (uint32_t time = since; time < log.time; ++time) {
    const Log::Entry& entry = log.entries[time % kLogSize];
    if (entry.writes == by_write && analysis::may_alias(entry.pointer, pointer, region))
      return true;
  }
  return false;
}

Inst* MemoryState::known_value(Inst* pointer, Region region, const Inst* access) const {
  const Known* known = known_.find(pointer);
  if (!known || !known->access->block->dominates(access->block)) return nullptr;
  Inst* value = known->value->resolved();
  // An image is loaded in the block that uses it.
  if (is_image(value->type) && known->access->block != access->block) return nullptr;
  // A relaxed load may have lost digits, and a rounding mode binds a conversion to its store.
  if (value->has(kDecorated) && value->block) return nullptr;
  if (known->access->has(kRelaxedPrecision) && !access->has(kRelaxedPrecision)) return nullptr;
  if (was_touched(pointer, region, known->time, true)) return nullptr;
  return region == Region::Function ? held_value(context_.module, value) : value;
}

/// The loaded value as a member of a composite whose value is known.
Inst* MemoryState::known_part(Inst* load, Region region) {
  Inst* chain = load->arg(0);
  if (!chain->is(kChain) || chain->arg_count < 2 || chain->has(kDecorationFlags) ||
      load->type->has(kStorageOnly))
    return nullptr;
  const Insts args = chain->args();
  Inst* whole = args[0];
  if (args.size() > 2) {
    Inst* type = type_at(pointee_of(whole), args.subspan(1, args.size() - 2));
    if (!is_vector(type) && type->op != Op::TypeMatrix) return nullptr;
    Inst* pointer_type = context_.module.pointer_type(storage_of(whole), type);
    whole = emitter_.find({chain->op, pointer_type, args.first(args.size() - 1), {}}, load->block);
  }
  Inst* value = whole ? known_value(whole, region, load) : nullptr;
  const std::optional<uint32_t> index =
      value ? member_index(value->type, args.back()) : std::nullopt;
  return index && context_.fuel.spend()
             ? emitter_.emit(load, Op::CompositeExtract, load->type, {value}, {*index})
             : nullptr;
}

void MemoryState::remember(Inst* access, Inst* value, Region region) {
  uint32_t time = 0;
  if (region != Region::ReadOnly) {
    logs_[size_t(region)].add(access->arg(0), access->op == Op::Store);
    time = logs_[size_t(region)].time;
  }
  known_.set(access->arg(0), {value, access, time});
}

bool MemoryState::load(Inst* load) {
  Inst* pointer = load->arg(0);
  const Region region = analysis::region_of(pointer);
  if (region == Region::Other || !analysis::is_plain_access(context_.module, load))
    return other(load), false;
  if (context_.on(Pass::ForwardLoads)) {
    Inst* value = known_value(pointer, region, load);
    if (value && (value->type != load->type || !context_.fuel.spend())) value = nullptr;
    if (!value) value = known_part(load, region);
    if (value) return substitute(context_.module, load, value), true;
  }
  remember(load, load, region);
  return false;
}

bool MemoryState::store(Inst* store) {
  Inst* pointer = store->arg(0);
  Inst* value = store->arg(1);
  const Region region = analysis::region_of(pointer);
  if (region >= Region::Other || !analysis::is_plain_access(context_.module, store))
    return clobber_all(), false;
  bool changed = false;
  if (context_.on(Pass::RemoveDeadStores)) {
    const Known* earlier = known_.find(pointer);
    const bool is_there =
        earlier && earlier->value->resolved() == value && known_value(pointer, region, store);
    if ((value->has(kDontCare) || is_there) && context_.fuel.spend()) return erase(store), true;
    if (earlier && earlier->access->op == Op::Store && earlier->access->block == store->block &&
        earlier->access->arg(1)->type == value->type &&
        !was_touched(pointer, region, earlier->time, false) && context_.fuel.spend()) {
      erase(earlier->access);
      changed = true;
    }
  }
  remember(store, value, region);
  return changed;
}

void MemoryState::other(const Inst* inst) {
  if (inst->is(kRemovable) && !(inst->op == Op::Load && inst->literal_count)) {
    // It may read anything, as an image may be a view of a buffer.
    for (Log& log : logs_) log.read_whole = log.time + 1;
    return;
  }
  // Nothing reaches a function's variables but through a pointer.
  const bool takes_pointer =
      inst->op == Op::FunctionCall ||
      any_of(inst->args(), [](const Inst* arg) { return is_pointer(arg->type); });
  for (size_t region = takes_pointer ? 0 : 1; region < kRegions; ++region) logs_[region].clobber();
}

void MemoryState::clobber_all() {
  for (Log& log : logs_) log.clobber();
}

}  // namespace spry::opt
