// Functions and calls. A function is written when it is first called, and only finished ones are
// called again, so there is no recursion.
#include <algorithm>
#include <utility>

#include "generator/context.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kMaxCallDepth = 3;
/// Of one call site, in instructions that run.
constexpr uint32_t kMaxCallCost = 6000;

}  // namespace

Id Context::declare_parameter(List& header, TypeRef type) {
  const Id id = module_.emit(header, Op::FunctionParameter, type, {});
  function_->signature.parameters.push_back(type);
  annotate(id, Op::FunctionParameter);
  if (type->kind == Type::Pointer) module_.decorate(id, Decoration::Aliased);
  describe(id, true);
  return id;
}

void Context::declare_parameters(List& header) {
  for (uint32_t left = random_.below(4); left; --left) {
    TypeRef type = any_type();
    const bool by_pointer = sometimes(Feature::PointerParameters, 50);
    const StorageClass storage =
        sometimes(Feature::Privates, 20) ? StorageClass::Private : StorageClass::Function;
    const Id id = declare_parameter(header, by_pointer ? module_.pointer(storage, type) : type);
    if (by_pointer) {
      function_->state.places.push_back({.base = id, .type = type, .declared = true});
    } else {
      function_->state.values.push_back(id);
    }
  }
  if (sometimes(Feature::Images, 60)) {
    TypeRef type = type_of(random_.pick(handles_))->element;
    TypeRef handle = type->count ? type->element : type;
    const Id id = declare_parameter(header, module_.pointer(StorageClass::UniformConstant, handle));
    function_->handles.push_back(type->count ? mark_non_uniform(id) : id);
  }
  if (sometimes(Feature::DescriptorArrays, 40) &&
      type_of(buffer_array_)->storage == StorageClass::StorageBuffer) {
    module_.require(Capability::VariablePointersStorageBuffer);
    const Id id = declare_parameter(header, module_.pointer(StorageClass::StorageBuffer, uint_));
    function_->state.places.push_back({mark_non_uniform(id), uint_});
    function_->buffer_parameter = id;
  }
}

void Context::start_function() {
  Function& function = *function_;
  const bool is_main = function.call_depth == 0;
  function.invocation = invocation_index();
  if (invocations_ > 1) function.state.values.push_back(function.invocation);
  if (is_main) {
    function.state.values.push_back(from_input(uint_));
    start_stage();
    if (has(Feature::Workgroup) && !workgroup_is_zeroed_) {
      const Id first = leaf(workgroup_.type);  // before the address, which makes it visible
      store(address(workgroup_, workgroup_.type), first);
    }
    if (has(Feature::Workgroup)) globals_.push_back(workgroup_);
  }
  if (function.buffer_parameter) observe(load(function.buffer_parameter));
  if (sometimes(Feature::PhysicalPointers, 60)) open_physical_buffer();
  if (!is_main && random_.chance(30)) {
    // A local one starts afresh on each call, even if inlined into a loop; a Private one does not.
    const StorageClass storage = random_.pick({StorageClass::Function, StorageClass::Private});
    const Id counter = declare_variable(storage, uint_, module_.number(7));
    const Id count = load(counter);
    observe(count);
    store(counter, emit(Op::IAdd, uint_, {count, module_.number(1)}));
  }
  TypeRef type =
      function.signature.result->kind == Type::Void ? any_type() : function.signature.result;
  for (uint32_t left = has(Feature::Registers) ? random_.between(1, is_main ? 4 : 2) : 0; left;
       --left) {
    const Id first = sometimes(Feature::Unset, 15) ? module_.interned(Op::Undef, type) : leaf(type);
    function.state.registers.push_back(first);
    if (random_.chance(50)) type = any_type();
  }
  for (uint32_t left = has(Feature::Variables) ? random_.between(is_main, is_main ? 3 : 2) : 0;
       left; --left) {
    add_variable();
  }
}

Signature Context::define_function(TypeRef result, uint32_t size) {
  Function function;
  function.signature = {module_.fresh_id(), result};
  function.limit = instructions_ + size;
  if (function_) {
    function.call_depth = function_->call_depth + 1;
    function.outer_trips = function_->outer_trips * function_->nesting.trips;
    function.nesting.converged = converged();
  }
  function.nesting.may_discard =
      result->kind == Type::Void && (!function_ || function_->nesting.may_discard);
  Function* caller = std::exchange(function_, &function);
  if (debug_) function.nesting.debug_scope = debug_->function(function.code, function.signature.id);
  List parameters;
  if (caller) declare_parameters(parameters);
  const Id entry = function.block = module_.fresh_id();
  // What the other statements work on should not use up their room.
  const uint32_t limit = std::exchange(function.limit, 0);
  const uint32_t before = instructions_;
  start_function();
  function.limit = limit + (instructions_ - before) / 2;
  do {
    statement();
  } while (function.block && has_room());
  if (function.block) {
    observe_state();
    return_from_function();
  }

  const uint32_t inline_or_not =
      caller && sometimes(Feature::Hints, 25) ? random_.between(1, 2) : 0;
  const Id type = module_.function_type(result, function.signature.parameters);
  List words;
  append(words, Op::Function, {result->id, function.signature.id, inline_or_not, type});
  words.insert(words.end(), parameters.begin(), parameters.end());
  append(words, Op::Label, {entry});
  words.insert(words.end(), function.variables.begin(), function.variables.end());
  words.insert(words.end(), function.code.begin(), function.code.end());
  append(words, Op::FunctionEnd, {});
  List& all = module_.functions;
  all.insert(random_.chance(50) ? all.begin() : all.end(), words.begin(), words.end());
  annotate(function.signature.id, Op::Function);
  function_ = caller;
  return function.signature;
}

void Context::return_from_function() {
  TypeRef result = function_->signature.result;
  if (result->kind == Type::Void) {
    terminate(Op::Return, {});
  } else {
    terminate(Op::ReturnValue, {expression(result, random_.pick({0, 1}))});
  }
  function_->has_returned = true;
}

Id Context::argument(TypeRef parameter, int depth) {
  if (parameter->kind != Type::Pointer) return expression(parameter, depth);
  if (parameter->storage == StorageClass::UniformConstant)
    return handle_address(parameter->element);
  if (parameter->storage == StorageClass::StorageBuffer) return buffer_argument();
  for (const auto* places : {&function_->state.places, &globals_}) {
    for (const Place& place : *places) {
      if (place.declared && type_of(place.base) == parameter && random_.chance(60))
        return place.base;
    }
  }
  return new_variable(parameter->storage, parameter->element).base;
}

Id Context::call(TypeRef type, int depth) {
  const uint32_t trips = function_->nesting.trips;
  std::vector<Signature> choices = callees_;
  std::erase_if(choices, [&](const Signature& callee) {
    return callee.result != type || (callee.needs_convergence && !converged()) ||
           (callee.discards && !function_->nesting.may_discard) ||
           uint64_t{callee.cost} * trips * function_->outer_trips > kMaxCallCost;
  });
  if (choices.empty() || random_.chance(30)) {
    if (!has_room() || function_->call_depth == kMaxCallDepth) return 0;
    const uint32_t room = std::min(function_->limit - instructions_, 150u);
    choices = {define_function(type, random_.between(room / 4, room * 3 / 4))};
    callees_.push_back(choices[0]);
    if (random_.chance(3)) return 0;  // it may stay uncalled
  }
  const Signature callee = random_.pick(choices);
  List operands = {callee.id};
  for (TypeRef parameter : callee.parameters) operands.push_back(argument(parameter, depth));
  function_->signature.cost += callee.cost * trips;
  function_->signature.needs_convergence |= callee.needs_convergence;
  function_->signature.discards |= callee.discards;
  function_->has_returned |= callee.discards;
  return emit_once(Op::FunctionCall, type, operands);
}

bool Context::call_any() {
  TypeRef type = random_.chance(30) ? module_.void_type() : any_type();
  if (!callees_.empty() && random_.chance(60)) type = random_.pick(callees_).result;
  const Id result = call(type, 0);
  if (!result || type->kind == Type::Void) return result != 0;
  function_->state.values.push_back(result);
  if (random_.chance(70)) observe(result);
  return true;
}

}  // namespace spry::generator
