// Variables, pointers into them, loads and stores.
#include <algorithm>

#include "generator/context.hpp"

namespace spry::generator {

/// An index in bounds that is not a constant, though it may fold to one.
Id Context::dynamic_index(TypeRef composite) {
  // Small and not a load itself, which could ask for another index, and so on for ever.
  List choices = function_->state.registers;
  choices.insert(choices.end(), function_->state.values.begin(), function_->state.values.end());
  std::erase_if(choices, [&](Id id) { return type_of(id)->kind != Type::Int; });
  const Id value = choices.empty() ? any_constant(uint_) : random_.pick_recent(choices);
  const Id length =
      composite->spec_length ? composite->spec_length : module_.number(composite->count);
  return emit(Op::UMod, uint_, {to_word(value), length});
}

/// A pointer to something in `place` that matches `part`, in the slice of `invocation` if given.
Id Context::address(const Place& place, TypeRef part, Id invocation) {
  const StorageClass storage = type_of(place.base)->storage;
  List chain = {place.base};
  TypeRef type = place.type;
  const auto emit_chain = [&] {
    const Op op = sometimes(Feature::OddForms, 20) ? Op::InBoundsAccessChain : Op::AccessChain;
    chain = {emit(op, module_.pointer(storage, type), chain)};
    if (!invocation && place.base != output_.base && place.base != input_.base) {
      function_->state.places.push_back({chain[0], type, place.writable});
    }
  };
  if (place.sliced) {
    if (storage != StorageClass::Workgroup) chain.push_back(module_.number(0));
    chain.push_back(invocation ? invocation : function_->invocation);
  }
  while (type->original != part->original) {
    if (chain.size() > 1 && random_.chance(15)) emit_chain();
    const uint32_t index = step_toward(type, part);
    if (type->kind != Type::Struct && sometimes(Feature::DynamicIndices, 30)) {
      chain.push_back(storage == StorageClass::PushConstant ? uniform_index(type)
                                                            : dynamic_index(type));
    } else {
      chain.push_back(module_.constant(
          type->kind == Type::Struct ? either_sign(uint_) : any_scalar(Type::Int), index));
    }
    type = type->part(index);
  }
  if (chain.size() > 1 || sometimes(Feature::OddForms, 8)) emit_chain();
  // Only a chain hands on the layout of a physical pointer.
  if (storage == StorageClass::PhysicalStorageBuffer) return chain[0];
  return sometimes(Feature::OddForms, 8) ? emit(Op::CopyObject, type_of(chain[0]), chain)
                                         : chain[0];
}

/// Like `address`, but also in the ways that only some modules have.
Id Context::any_address(const Place& place, TypeRef part) {
  if (type_of(place.base)->storage == StorageClass::StorageBuffer && part->width != 0) {
    if (sometimes(Feature::VariablePointers, 25)) return either_address(place, part);
    if (sometimes(Feature::UntypedPointers, 30)) return untyped_address(place, part);
  }
  return address(place, part);
}

/// One of two pointers into a buffer, by a select or a phi.
Id Context::either_address(const Place& place, TypeRef part) {
  module_.require(Capability::VariablePointersStorageBuffer);
  const List operands = {from_input(bool_), address(place, part), address(place, part)};
  if (!may_nest() || random_.chance(50)) return emit(Op::Select, type_of(operands[1]), operands);
  return choose(
      operands[0], [&] { return operands[1]; }, [&] { return operands[2]; });
}

Id Context::untyped_address(const Place& place, TypeRef part) {
  List operands = {type_of(place.base)->element->id, place.base};
  if (place.sliced) operands.insert(operands.end(), {module_.number(0), function_->invocation});
  for (TypeRef type = place.type; type != part;) {
    const uint32_t index = step_toward(type, part);
    operands.push_back(module_.number(index));
    type = type->part(index);
  }
  return emit(Op::UntypedAccessChainKHR, module_.untyped_pointer(StorageClass::StorageBuffer, part),
              operands);
}

std::optional<Place> Context::find_place(TypeRef part, bool writable) {
  std::vector<Place> choices;
  for (const auto* places : {&globals_, &function_->state.places}) {
    for (const Place& place : *places) {
      if ((place.writable || !writable) && (!part || contains(place.type, part)))
        choices.push_back(place);
    }
  }
  if (choices.empty()) return std::nullopt;
  return random_.chance(50) ? random_.pick(choices) : random_.pick_recent(choices);
}

/// The type of `whole`, or of something inside it, that expressions can make.
TypeRef Context::any_part(TypeRef whole) {
  const auto is_value = [&](TypeRef type) {
    return !type->is_aggregate() || std::count(palette_.begin(), palette_.end(), type->original);
  };
  while (whole->count && (!is_value(whole) || random_.chance(55))) {
    whole = whole->part(random_.below(whole->count));
  }
  return whole->original;
}

Id Context::declare_variable(StorageClass storage, TypeRef type, Id initializer) {
  List operands = {word(storage)};
  if (initializer) operands.push_back(initializer);
  const Id id = storage == StorageClass::Function
                    ? module_.emit(function_->variables, Op::Variable,
                                   module_.pointer(storage, type), operands)
                    : module_.variable(storage, type, initializer);
  // It may be reached both by its name and through a parameter.
  if (storage == StorageClass::Private && has(Feature::PointerParameters)) {
    module_.decorate(id, Decoration::Aliased);
  }
  ++instructions_;
  annotate(id, Op::Variable);
  if (storage == StorageClass::Function) {
    describe(id);
  } else if (debug_) {
    debug_->global(id);
  }
  return id;
}

Place Context::new_variable(StorageClass storage, TypeRef type) {
  Id initializer = 0;
  if (type->spec_length || sometimes(Feature::Initializers, 60)) {
    const bool specialized =
        type == type->original && !type->spec_length && sometimes(Feature::SpecConstants, 20);
    initializer = specialized ? spec_constant(type, 1) : any_constant(type);
  }
  const Place place = {
      .base = declare_variable(storage, type, initializer), .type = type, .declared = true};
  if (!initializer && !sometimes(Feature::Unset, 35)) initialize(place.base);
  const bool shared = initializer && storage == StorageClass::Private && random_.chance(50);
  (shared ? globals_ : function_->state.places).push_back(place);
  return place;
}

void Context::initialize(Id pointer) {
  TypeRef type = type_of(pointer)->element;
  if (type->count == 0 || random_.chance(75)) {
    store(pointer, expression(type->original, random_.pick({0, 0, 1})));
    return;
  }
  for (uint32_t i = 0; i < type->count; ++i) {
    TypeRef part = module_.pointer(type_of(pointer)->storage, type->part(i));
    initialize(emit(Op::AccessChain, part, {pointer, module_.number(i)}));
  }
}

/// Reads a variable that is set on some paths, or in some parts, or only from its own value.
bool Context::read_unset() {
  TypeRef type = any_type();
  const StorageClass storage =
      sometimes(Feature::Privates, 30) ? StorageClass::Private : StorageClass::Function;
  const Place place = {.base = declare_variable(storage, type), .type = type, .declared = true};
  const auto set = [&] {
    TypeRef part = any_part(type);
    const Id pointer = address(place, part);
    Id value = expression(part, random_.pick({0, 1}));
    if (part->holds(Type::Int) && random_.chance(60)) {
      const Op op = random_.pick({Op::IAdd, Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseAnd});
      value = emit(op, part, {load(pointer), value});
    }
    store(pointer, value);
  };
  if (may_nest() && random_.chance(50)) {
    only_if(condition(), set);
  } else {
    set();
  }
  function_->state.places.push_back(place);
  observe(load(place.base));
  // Inlined into a loop, the next call must not see this.
  if (function_->call_depth > 0 && random_.chance(50)) set();
  return true;
}

/// Adds the memory operands to those of a load or a store.
List Context::with_access(List operands) {
  TypeRef pointer = type_of(operands[0]);
  const uint32_t mask = sometimes(Feature::Volatile, 8) ? word(MemoryAccess::Volatile) : 0;
  if (pointer->storage == StorageClass::PhysicalStorageBuffer) {
    const uint32_t width = pointer->element->width;
    operands.insert(operands.end(), {mask | word(MemoryAccess::Aligned), width ? width / 8 : 8});
  } else if (mask) {
    operands.push_back(mask);
  }
  return operands;
}

Id Context::load(Id pointer) {
  TypeRef type = type_of(pointer)->element;
  return as_type(emit(Op::Load, type, with_access({pointer})), type->original);
}

void Context::store(Id pointer, Id value) {
  emit_void(Op::Store, with_access({pointer, as_type(value, type_of(pointer)->element)}));
}

Id Context::load_any(TypeRef type, int) {
  const std::optional<Place> place = find_place(type, false);
  return place ? load(any_address(*place, type)) : 0;
}

bool Context::store_any() {
  const std::optional<Place> place = find_place(nullptr, true);
  if (!place) return false;
  TypeRef type = any_part(place->type);
  const Id pointer = any_address(*place, type);
  if (type->holds(Type::Int) && random_.chance(35)) {
    const Op op = random_.pick({Op::IAdd, Op::ISub, Op::BitwiseXor});
    store(pointer, emit(op, type, {load(pointer), expression(type, 1)}));
  } else {
    store(pointer, expression(type));
  }
  return true;
}

bool Context::copy_memory() {
  const std::optional<Place> target = find_place(nullptr, true);
  if (!target) return false;
  TypeRef type = any_part(target->type);
  const Id to = address(*target, type);
  const Id from = address(*find_place(type, false), type);
  const bool needs_alignment = type_of(to)->storage == StorageClass::PhysicalStorageBuffer ||
                               type_of(from)->storage == StorageClass::PhysicalStorageBuffer;
  if (type_of(to)->element == type_of(from)->element && !needs_alignment && random_.chance(70)) {
    emit_void(Op::CopyMemory, {to, from});
  } else {
    store(to, load(from));
  }
  return true;
}

bool Context::add_variable() {
  TypeRef type = any_type();
  if (has(Feature::Arrays) && sometimes(Feature::SpecConstants, 25)) {
    Id length = spec_scalar(uint_, 2, 4);
    if (random_.chance(50)) {
      length =
          module_.global(Op::SpecConstantOp, uint_, {word(Op::IAdd), length, module_.number(1)});
    }
    type = module_.array(type, 2, nullptr, length);
  } else if (sometimes(Feature::Twins, 30)) {
    type = twin(type);
  }
  new_variable(sometimes(Feature::Privates, 40) ? StorageClass::Private : StorageClass::Function,
               type);
  return true;
}

}  // namespace spry::generator
