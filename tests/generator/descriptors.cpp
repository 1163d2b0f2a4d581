// Push constants and arrays of descriptors, where it matters whether an index is uniform.
#include "generator/context.hpp"

namespace spry::generator {
namespace {

// The members of the push constants, after those that hold addresses.
constexpr uint32_t kPushedWord = 2;
constexpr uint32_t kPushedTable = 3;
constexpr uint32_t kPushOffsets[] = {0, 8, 16, 32};
constexpr uint32_t kPushBytes = 128;

constexpr uint32_t kBufferWords = 4;

}  // namespace

void Context::declare_push_constants() {
  TypeRef unused = module_.vector(uint_, 2);
  TypeRef address = physical_ && random_.chance(70) ? physical_ : unused;
  TypeRef block = module_.structure({address, address, uint_, lay_out(table_).first});
  module_.decorate(block->id, Decoration::Block);
  for (uint32_t i = 0; i < block->count; ++i) {
    module_.decorate_member(block, i, Decoration::Offset, {kPushOffsets[i]});
  }
  push_constants_ = module_.variable(StorageClass::PushConstant, block);
  resources_.push_back({0, Resource::Kind::PushConstants, List(kPushBytes / 4)});
}

void Context::allow_indexing(Capability dynamic, Capability non_uniform) {
  for (const Capability one : {Capability::ShaderNonUniform, dynamic, non_uniform})
    module_.require(one);
}

void Context::declare_descriptor_arrays() {
  const uint32_t count = random_.between(2, 3);
  allow_indexing(Capability::StorageBufferArrayDynamicIndexing,
                 Capability::StorageBufferArrayNonUniformIndexing);
  TypeRef words = module_.strided_array(uint_, kBufferWords, 4);
  buffer_array_ =
      module_.storage_buffer(kBufferArray, words, 4 * kBufferWords, random_.chance(50), count);
  module_.decorate(buffer_array_, Decoration::Aliased);  // with parameters
  resources_.insert(
      resources_.end(), count,
      {kBufferArray, Resource::Kind::Storage, List(size_t{invocations_} * kBufferWords)});

  allow_indexing(Capability::UniformBufferArrayDynamicIndexing,
                 Capability::UniformBufferArrayNonUniformIndexing);
  const auto [block, bytes] = lay_out(module_.structure({table_}));
  module_.decorate(block->id, Decoration::Block);
  uniform_array_ = module_.bind(kUniformArray, StorageClass::Uniform, module_.array(block, count));
  resources_.insert(resources_.end(), count,
                    {kUniformArray, Resource::Kind::Uniform, List(bytes / 4)});
}

Id Context::member_address(Id block, uint32_t member) {
  TypeRef type = module_.pointer(type_of(block)->storage, type_of(block)->element->part(member));
  return emit_once(Op::AccessChain, type, {block, module_.number(member)});
}

/// The same in all invocations, and unknown to an optimizer.
Id Context::uniform_word() {
  if (push_constants_) return load(member_address(push_constants_, kPushedWord));
  // From the first invocation's slice, and at no index that could vary.
  const Id zero = module_.number(0);
  TypeRef pointer = module_.pointer(type_of(input_.base)->storage, uint_);
  const Id index = module_.number(random_.below(input_.type->count));
  return load(emit(Op::AccessChain, pointer, {input_.base, zero, zero, index}));
}

/// The same in all invocations, though it may not look so.
Id Context::uniform_condition() {
  if (random_.chance(50)) {
    return emit(Op::ULessThan, bool_, {function_->invocation, module_.number(invocations_)});
  }
  const Id bit = emit(Op::BitwiseAnd, uint_, {uniform_word(), module_.number(1)});
  return emit(Op::IEqual, bool_, {bit, module_.number(0)});
}

Id Context::uniform_index(TypeRef composite) {
  return emit(Op::UMod, uint_, {uniform_word(), module_.number(composite->count)});
}

Id Context::mark_non_uniform(Id id) {
  module_.decorate(id, Decoration::NonUniform);
  non_uniform_.insert(id);
  return id;
}

/// A pointer to one element of an array of descriptors.
Id Context::any_descriptor(Id array) {
  TypeRef type = type_of(array)->element;
  const uint32_t way = random_.below(3);
  const Id index = way == 0   ? module_.number(random_.below(type->count))
                   : way == 1 ? uniform_index(type)
                              : mark_non_uniform(dynamic_index(type));
  return emit(Op::AccessChain, module_.pointer(type_of(array)->storage, type->element),
              {array, index});
}

/// For a parameter that is NonUniform, so that the argument need not be.
Id Context::buffer_argument() {
  const List chain = {buffer_array_, dynamic_index(type_of(buffer_array_)->element),
                      module_.number(0), function_->invocation,
                      module_.number(random_.below(kBufferWords))};
  return emit(Op::AccessChain, module_.pointer(StorageClass::StorageBuffer, uint_), chain);
}

bool Context::open_descriptor() {
  const bool writable = random_.chance(60);
  const Id base = any_descriptor(writable ? buffer_array_ : uniform_array_);
  TypeRef block = type_of(base)->element;
  const Place place = {.base = base,
                       .type = writable ? block->members[0]->element : block,
                       .writable = writable,
                       .sliced = writable};
  function_->state.places.push_back(place);
  if (writable && random_.chance(50)) {
    const Id pointer = address(place, uint_);
    store(pointer, expression(uint_, 1));
  } else {
    observe(load(address(place, uint_)));
  }
  return true;
}

/// Reads a local copy of a table at an index that its source would not allow.
void Context::index_copy(const Place& copy) {
  const Id index = emit(Op::UMod, uint_, {function_->invocation, module_.number(table_->count)});
  TypeRef pointer = module_.pointer(StorageClass::Function, table_->element);
  observe(load(emit(Op::AccessChain, pointer, {copy.base, index})));
  function_->state.places.push_back(copy);
}

bool Context::copy_table() {
  const Id table = member_address(push_constants_, kPushedTable);
  function_->state.places.push_back({table, type_of(table)->element, false});
  const Place copy = {declare_variable(StorageClass::Function, table_), table_, random_.chance(30)};
  store(copy.base, load(table));
  index_copy(copy);
  return true;
}

/// A loop that serves one value of a descriptor's index in each trip, so that the index is uniform
/// inside it and only there.
bool Context::waterfall() {
  if (!may_nest()) return false;
  module_.require(Capability::GroupNonUniformBallot);
  TypeRef array = type_of(uniform_array_)->element;
  const Id own = random_.chance(50)
                     ? dynamic_index(array)
                     : emit(Op::UMod, uint_, {function_->invocation, module_.number(array->count)});
  const Place copy = {declare_variable(StorageClass::Function, table_), table_, false};
  const bool copies = random_.chance(60);
  const uint32_t trips = function_->nesting.trips;
  function_->nesting.trips *= array->count;

  Target header = new_target(), body = new_target(), latch = new_target(), merge = new_target();
  jump(header);
  start_block(header.label);
  emit_void(Op::LoopMerge, {merge.label, latch.label, word(LoopControl::None)});
  jump(body);
  enter(body);
  const Id served = emit_once(Op::GroupNonUniformBroadcastFirst, uint_,
                              {module_.number(word(Scope::Subgroup)), own});
  Id value = 0;
  only_if(emit_once(Op::IEqual, bool_, {served, own}), [&] {
    TypeRef pointer = module_.pointer(StorageClass::Uniform, array->element->members[0]);
    value = load(emit_once(Op::AccessChain, pointer, {uniform_array_, served, module_.number(0)}));
    if (copies) store(copy.base, value);
    jump(merge);
  });
  jump(latch);
  enter(latch);
  jump(header);
  enter(merge);

  function_->nesting.trips = trips;
  if (copies) {
    index_copy(copy);
  } else {
    observe(value);
  }
  return true;
}

}  // namespace spry::generator
