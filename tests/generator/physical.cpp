// Buffers that are reached by their addresses. A pointer to a whole buffer goes anywhere; one into
// it only through access chains, which carry its matrix layout and its coherence.
#include "generator/context.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kPhysicalBuffers = 2;

}  // namespace

void Context::declare_physical_buffers() {
  module_.require(Capability::PhysicalStorageBufferAddresses);
  std::vector<TypeRef> members = any_members(false);
  members.push_back(random_.chance(75) ? matrix_ : module_.array(matrix_, 2));
  random_.shuffle(members);
  const auto [record, bytes] = lay_out(module_.structure(members));
  for (uint32_t i = 0; i < record->count; ++i) {
    if (random_.chance(25)) module_.decorate_member(record, i, Decoration::Coherent);
    if (sometimes(Feature::Volatile, 10)) module_.decorate_member(record, i, Decoration::Volatile);
  }
  physical_ = module_.pointer(StorageClass::PhysicalStorageBuffer, module_.block_of(record, bytes));
  for (uint32_t i = 0; i < kPhysicalBuffers; ++i) {
    resources_.push_back({i, Resource::Kind::Physical, List(size_t{invocations_} * bytes / 4)});
  }
}

Place Context::physical_buffer() {
  const auto any_pointer = [&] {
    const Id pushed = load(member_address(push_constants_, random_.below(kPhysicalBuffers)));
    return type_of(pushed) == physical_ ? pushed : emit(Op::Bitcast, physical_, {pushed});
  };
  Id base = any_pointer();
  if (random_.chance(20))
    base = emit(Op::Select, physical_, {from_input(bool_), base, any_pointer()});
  if (random_.chance(25)) {
    const Id variable = declare_variable(StorageClass::Function, physical_);
    module_.decorate(variable, Decoration::AliasedPointer);
    store(variable, base);
    if (may_nest() && random_.chance(50)) {
      only_if(from_input(bool_), [&] { store(variable, any_pointer()); });
    }
    base = load(variable);
  }
  return {.base = base, .type = physical_->element->members[0]->element, .sliced = true};
}

bool Context::open_physical_buffer() {
  const Place place = physical_buffer();
  function_->state.places.push_back(place);
  return true;
}

/// Where a lost layout shows most: the lanes of a row-major column lie apart.
Place Context::matrix_column() {
  const Id matrix = address(physical_buffer(), matrix_);
  TypeRef pointer = module_.pointer(StorageClass::PhysicalStorageBuffer, matrix_->element);
  const Place column = {emit(Op::AccessChain, pointer, {matrix, dynamic_index(matrix_)}),
                        matrix_->element};
  function_->state.places.push_back(column);
  return column;
}

}  // namespace spry::generator
