// Memory that the host or other invocations see.
#include <algorithm>

#include "generator/context.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kInputWords = 8;
constexpr uint32_t kOutputWords = 16;
constexpr uint32_t kViewBytes = 16;

/// Floats could bring a NaN's bits out, or an inexact value into a portable module.
bool fits_in_buffer(TypeRef type, bool floats) {
  if (type->element) return fits_in_buffer(type->element, floats);
  if (type->count == 0) return type->width >= 32 && (floats || type->kind == Type::Int);
  return std::all_of(type->members.begin(), type->members.end(),
                     [&](TypeRef member) { return fits_in_buffer(member, floats); });
}

}  // namespace

Place Context::sliced_buffer(uint32_t binding, TypeRef type, uint32_t bytes) {
  if (binding != kViews || resources_.back().binding != binding) {
    resources_.push_back(
        {binding, Resource::Kind::Storage, List(size_t{invocations_} * bytes / 4)});
  }
  return {.base = module_.storage_buffer(binding, type, bytes, random_.chance(50)),
          .type = type,
          .sliced = true};
}

void Context::declare_buffers() {
  input_ = sliced_buffer(kInput, module_.strided_array(uint_, kInputWords, 4), 4 * kInputWords);
  if (random_.chance(50))
    module_.decorate_member(type_of(input_.base)->element, 0, Decoration::NonWritable);
  output_ = sliced_buffer(kOutput, module_.strided_array(uint_, kOutputWords, 4), 4 * kOutputWords);
  if (has(Feature::Views)) {
    TypeRef pairs = module_.strided_array(module_.vector(uint_, 2), 2, 8);
    TypeRef words = module_.strided_array(module_.integer(32, random_.chance(30)), 4, 4);
    for (TypeRef view : {words, pairs}) {
      globals_.push_back(sliced_buffer(kViews, view, kViewBytes));
      module_.decorate(globals_.back().base, Decoration::Aliased);
    }
  }
  if (has(Feature::Records)) declare_block(false);
  if (has(Feature::Uniforms)) declare_block(true);
  if (has(Feature::Atomics)) {
    total_ = sliced_buffer(kTotal, uint_, 4).base;
    total_op_ = random_.pick({Op::AtomicIAdd, Op::AtomicXor, Op::AtomicUMax});
  }
  if (has(Feature::Workgroup)) declare_workgroup();
}

void Context::declare_workgroup() {
  TypeRef type = any_type();
  TypeRef slices = module_.array(type, invocations_);
  workgroup_is_zeroed_ = sometimes(Feature::Initializers, 50);
  const Id initializer = workgroup_is_zeroed_ ? module_.interned(Op::ConstantNull, slices) : 0;
  const Id variable = module_.variable(StorageClass::Workgroup, slices, initializer);
  workgroup_ = {.base = variable, .type = type, .sliced = true};
  if (debug_) debug_->global(variable);
}

std::vector<TypeRef> Context::any_members(bool floats) {
  std::vector<TypeRef> choices = palette_;
  std::erase_if(choices, [&](TypeRef type) { return !fits_in_buffer(type, floats); });
  std::vector<TypeRef> members(random_.between(1, 5));
  for (TypeRef& member : members) member = random_.pick_recent(choices);
  return members;
}

void Context::declare_block(bool uniform) {
  const auto [type, bytes] = lay_out(module_.structure(any_members(uniform && !options_.portable)));
  if (uniform) {
    resources_.push_back({kUniforms, Resource::Kind::Uniform, List(bytes / 4)});
    module_.decorate(type->id, Decoration::Block);
    globals_.push_back({module_.bind(kUniforms, StorageClass::Uniform, type), type, false});
  } else {
    globals_.push_back(sliced_buffer(kRecords, type, bytes));
  }
  if (debug_) debug_->global(globals_.back().base);
}

/// Makes the output depend on the value, and on how often and in what order this point is reached.
void Context::observe(Id value) {
  Id digest = to_word(value);
  const uint32_t slot = observations_++;
  TypeRef type = module_.pointer(type_of(output_.base)->storage, uint_);
  const Id pointer = emit(Op::AccessChain, type,
                          {output_.base, module_.number(0), function_->invocation,
                           module_.number(slot % kOutputWords)});
  if (slot >= kOutputWords || function_->call_depth > 0 || function_->nesting.trips > 1) {
    const Id earlier = emit(Op::IMul, uint_, {load(pointer), module_.number(33)});
    digest = emit(Op::IAdd, uint_, {earlier, digest});
  }
  store(pointer, digest);
}

/// Observes most of what would otherwise be lost at the end of the function.
void Context::observe_state() {
  const bool is_main = function_->call_depth == 0;
  const uint32_t percent = is_main ? 90 : 50;
  const State state = function_->state;
  for (const Id value : state.registers) {
    if (random_.chance(percent)) observe(value);
  }
  if (is_main && stage_output_ && random_.chance(50)) {
    store(stage_output_, expression(type_of(stage_output_)->element, 1));
  }
  std::vector<Place> places = state.places;
  if (is_main) places.insert(places.end(), globals_.begin(), globals_.end());
  for (const Place& place : places) {
    if ((place.declared || place == workgroup_) && random_.chance(percent)) {
      observe(load(address(place, any_part(place.type))));
    }
  }
}

/// Reads or writes a neighbour's slice of Workgroup memory, between two barriers.
bool Context::exchange() {
  if (!converged()) return false;
  function_->signature.needs_convergence = true;
  const Id scope = module_.number(word(Scope::Workgroup));
  const Id semantics =
      module_.number(word(MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory));
  TypeRef type = any_part(workgroup_.type);
  Id value = expression(type, 1);
  const Id own = address(workgroup_, type);
  const Id neighbour =
      emit(Op::BitwiseXor, uint_, {function_->invocation, module_.number(invocations_ - 1)});
  const Id other = address(workgroup_, type, neighbour);
  const bool reads = random_.chance(50);
  store(own, reads ? value : leaf(type));
  emit_void(Op::ControlBarrier, {scope, scope, semantics});
  if (reads) {
    value = emit_once(Op::Load, type, {other});
  } else {
    store(other, value);
  }
  emit_void(Op::ControlBarrier, {scope, scope, semantics});
  if (reads && random_.chance(50)) store(own, leaf(type));
  observe(reads ? value : load(own));
  return true;
}

/// All invocations update one word, in an order that does not matter.
bool Context::count_atomically() {
  const Id zero = module_.number(0);
  const Id scope = module_.number(word(Scope::Device));
  const Id pointer =
      emit(Op::AccessChain, module_.pointer(type_of(total_)->storage, uint_), {total_, zero, zero});
  emit_once(total_op_, uint_, {pointer, scope, zero, expression(uint_, 1)});
  if (random_.chance(20)) {
    const MemorySemantics semantics =
        MemorySemantics::AcquireRelease | MemorySemantics::UniformMemory;
    emit_void(Op::MemoryBarrier, {scope, module_.number(word(semantics))});
  }
  return true;
}

/// On the invocation's own slice, among its plain loads and stores.
Id Context::atomic(TypeRef type, int depth) {
  if (type->kind != Type::Int || type->width != 32) return 0;
  const std::optional<Place> place = find_place(type, true);
  if (!place) return 0;
  const StorageClass storage = type_of(place->base)->storage;
  if (storage == StorageClass::Function || storage == StorageClass::Private ||
      storage == StorageClass::Output)
    return 0;
  const Scope scope = stage_ == ExecutionModel::GLCompute ? Scope::Workgroup : Scope::Device;
  const Id relaxed = module_.number(0);
  List operands = {address(*place, type), module_.number(word(scope)), relaxed};
  const auto op = Op{random_.between(word(Op::AtomicLoad), word(Op::AtomicXor))};
  switch (op) {
    case Op::AtomicLoad:
    case Op::AtomicIIncrement:
    case Op::AtomicIDecrement: return emit_once(op, type, operands);
    case Op::AtomicCompareExchange:
    case Op::AtomicCompareExchangeWeak:  // which Vulkan lacks
      operands.insert(operands.end(), {relaxed, expression(type, depth), leaf(type)});
      return emit_once(Op::AtomicCompareExchange, type, operands);
    case Op::AtomicStore:
      operands.push_back(expression(type, depth));
      emit_void(op, operands);
      return load(operands[0]);
    default: operands.push_back(expression(type, depth)); return emit_once(op, type, operands);
  }
}

}  // namespace spry::generator
