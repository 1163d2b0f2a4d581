#include "opt/memory/forwarding.hpp"

#include "opt/memory/locals.hpp"
#include "opt/values/hoist.hpp"

namespace spry::opt {

using namespace ir;
using analysis::Region;

namespace {

constexpr int kMaxAscent = 8;  // in the dominator tree
constexpr int kMaxEntryPoints = 64;

/// Whether the earlier block is off the way to the later one, as one arm of an `if` is to the
/// other.
bool is_bypassed(const Block* earlier, const Block* later) {
  for (int step = 0; step < kMaxAscent && later->idom && later->index > earlier->index; ++step) {
    if (later->idom->index < earlier->index) return later->preds.size() == 1;
    later = later->idom;
  }
  return false;
}

/// Whether no other invocation can write the outputs of this one.
bool has_own_outputs(const Module& module) {
  int count = 0;
  for (const Inst* entry_point : module.entry_points) {
    if (++count > kMaxEntryPoints) return false;
    const auto model = ExecutionModel(entry_point->literal(0));
    if (model != ExecutionModel::Vertex && model != ExecutionModel::TessellationEvaluation &&
        model != ExecutionModel::Geometry && model != ExecutionModel::Fragment)
      return false;
  }
  return count > 0;
}

}  // namespace

bool MemoryState::was_read(Inst* pointer, Region region, uint32_t since) const {
  const Log& log = logs_[size_t(region)];
  if (since < log.read_whole || log.time - since > kLogSize) return true;
  for (uint32_t time = since; time < log.time; ++time) {
    const Inst* entry = log.entries[time % kLogSize];
    if (entry->op == Op::Load && analysis::may_alias(entry->arg(0), pointer, region)) return true;
  }
  return false;
}

bool MemoryState::was_written(Inst* pointer, Region region, uint32_t since, const Block* block) {
  if (region == Region::ReadOnly) return false;
  const Log& log = logs_[size_t(region)];
  if (since < log.clobbered || log.time - since > kLogSize) return true;
  for (uint32_t time = since; time < log.time; ++time) {
    const Inst* entry = log.entries[time % kLogSize];
    const bool writes =
        entry->op == Op::Label
            ? loops_.may_change(entry->block, pointer, region)
            : entry->op == Op::Store && analysis::may_alias(entry->arg(0), pointer, region);
    if (writes && !(has_cfg_ && is_bypassed(entry->block, block))) return true;
  }
  return false;
}

const MemoryState::Known* MemoryState::known_in(const Block* block, const Inst* pointer) const {
  const Known* known = known_.find(pointer);
  for (int step = 0; known && !known->access->block->dominates(block); ++step)
    known = step < kMaxAscent ? known->outer : nullptr;
  return known;
}

Inst* MemoryState::known_value(Inst* pointer, Region region, const Inst* access) {
  const Known* known = known_in(access->block, pointer);
  if (!known) return nullptr;
  Inst* value = known->value->resolved();
  // An image is loaded in the block that uses it.
  if (is_image(value->type) && known->access->block != access->block) return nullptr;
  // A relaxed load may have lost digits, and a rounding mode binds a conversion to its store.
  if (value->has(kDecorated) && value->block) return nullptr;
  if (known->access->has(kRelaxedPrecision) && !access->has(kRelaxedPrecision)) return nullptr;
  if (was_written(pointer, region, known->time, access->block)) return nullptr;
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

/// An earlier load of the same read-only memory, once it has been moved out of its branch.
Inst* MemoryState::hoisted_value(const Inst* load) {
  const Known* known = known_.find(load->arg(0));
  if (!has_cfg_ || !context_.on(Pass::HoistRepeats) || context_.fuel.left == 0) return nullptr;
  Inst* earlier = known->access;
  if (earlier->block->dominates(load->block) || earlier->type != load->type ||
      ((earlier->flags ^ load->flags) & kDecorationFlags) ||
      !hoist_repeated(context_.module, earlier, load))
    return nullptr;
  context_.fuel.spend();
  return earlier;
}

/// A component of an input is taken from the whole vector, which the other components then share.
Inst* MemoryState::lane_of_input(Inst* load) {
  const Inst* chain = load->arg(0);
  Inst* variable = chain->arg(0);
  if (!is_vector(pointee_of(variable)) || !context_.on(Pass::Vectorize) || !chain->is(kChain) ||
      variable->op != Op::Variable || chain->has(kNonUniform) || load->has(kNonUniform) ||
      load->literal_count || load->type->has(kStorageOnly))
    return nullptr;
  const std::optional<uint32_t> lane = member_index(pointee_of(variable), chain->arg(1));
  if (!lane || !context_.fuel.spend()) return nullptr;
  Inst* whole = context_.module.insert(load, Op::Load, pointee_of(variable), {variable});
  whole->set(load->flags & kRelaxedPrecision);
  this->load(whole);
  return emitter_.emit(load, Op::CompositeExtract, load->type, {whole->resolved()}, {*lane});
}

/// A store to a component of an output whose value is known becomes one to the whole, which makes
/// the store before it dead and spares the load after it.
bool MemoryState::widen_store(Inst* store) {
  Module& module = context_.module;
  const Inst* chain = store->arg(0);
  Inst* variable = chain->arg(0);
  if (!chain->is(kChain) || variable->op != Op::Variable || !is_vector(pointee_of(variable)) ||
      !context_.on(Pass::Vectorize) || store->literal_count ||
      store->arg(1)->type->has(kStorageOnly) || store->arg(1)->has(kDecorated))
    return false;
  const Known* known = known_.find(variable);
  if (!known || known->access->block != store->block) return false;
  Inst* whole = known_value(variable, Region::Output, store);
  const std::optional<uint32_t> lane = member_index(pointee_of(variable), chain->arg(1));
  if (!whole || !lane || !has_own_outputs(module) || !context_.fuel.spend()) return false;
  module.set_args(store, {variable, emitter_.emit(store, Op::CompositeInsert, whole->type,
                                                  {store->arg(1), whole}, {*lane})});
  return true;
}

void MemoryState::remember(Inst* access, Inst* value, Region region) {
  uint32_t time = 0;
  if (region != Region::ReadOnly) {
    logs_[size_t(region)].add(access);
    time = logs_[size_t(region)].time;
  }
  const Known* outer = access->op == Op::Store ? known_.find(access->arg(0)) : nullptr;
  if (outer) {
    outer = outer->access->block == access->block ? outer->outer
                                                  : &(*context_.scratch.make<Known>() = *outer);
  }
  known_.set(access->arg(0), {value, access, time, outer});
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
    if (!value && region == Region::ReadOnly && known_.find(pointer)) value = hoisted_value(load);
    if (!value && pointer->arg_count == 2 && storage_of(pointer) == StorageClass::Input)
      value = lane_of_input(load);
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
  if (region == Region::Output && pointer->arg_count == 2 && widen_store(store))
    return this->store(store), true;
  bool changed = false;
  if (context_.on(Pass::RemoveDeadStores)) {
    const Known* earlier = known_in(store->block, pointer);
    const bool is_there =
        earlier && earlier->value->resolved() == value && known_value(pointer, region, store);
    if ((value->has(kDontCare) || is_there) && context_.fuel.spend()) return erase(store), true;
    if (earlier && earlier->access->op == Op::Store && earlier->access->block == store->block &&
        earlier->access->arg(1)->type == value->type && !was_read(pointer, region, earlier->time) &&
        context_.fuel.spend()) {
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

void MemoryState::enter_loop(const Block* header) {
  if (!has_cfg_ || !header->function->structured || !header->is_loop_header()) return clobber_all();
  for (Log& log : logs_) log.add(header->label);
}

void MemoryState::clobber_all() {
  for (Log& log : logs_) log.clobber();
}

}  // namespace spry::opt
