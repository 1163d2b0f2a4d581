// Builds a compute shader from nothing and runs it on lavapipe. The shader replaces each number in
// a buffer by the length of its Collatz sequence.
#include <cstdio>
#include <numeric>

#include "spry/spry.hpp"
#include "support/lavapipe.hpp"

namespace {

using spry::Decoration;
using spry::Id;
using spry::StorageClass;

constexpr uint32_t kGroupSize = 64;

Id declare_buffer(spry::Builder& b, Id uint) {
  const Id array = b.op_type_runtime_array(uint, {{Decoration::ArrayStride, {4}}});
  const Id block = b.op_type_struct(
      {array}, {{Decoration::Block}, {.kind = Decoration::Offset, .parameters = {0}, .member = 0}});
  const Id pointer = b.op_type_pointer(StorageClass::StorageBuffer, block);
  const Id buffer = b.op_variable(pointer, StorageClass::StorageBuffer);
  b.op_decorate(buffer, Decoration::DescriptorSet, {0});
  b.op_decorate(buffer, Decoration::Binding, {0});
  return buffer;
}

Id load_invocation_index(spry::Builder& b, Id uint) {
  const Id uint3 = b.op_type_vector(uint, 3);
  const Id input =
      b.op_variable(b.op_type_pointer(StorageClass::Input, uint3), StorageClass::Input);
  b.op_decorate(input, Decoration::BuiltIn, {spry::BuiltIn::GlobalInvocationId});
  return b.op_composite_extract(uint, b.op_load(uint3, input), {0});
}

Id next_number(spry::Builder& b, Id uint, Id n) {
  const Id one = b.constant(uint, 1);
  const Id is_odd = b.op_i_equal(b.op_type_bool(), b.op_bitwise_and(uint, n, one), one);
  return b.conditional(
      is_odd, [&] { return b.op_i_add(uint, b.op_i_mul(uint, n, b.constant(uint, 3)), one); },
      [&] { return b.op_shift_right_logical(uint, n, one); });
}

void emit_body(spry::Builder& b) {
  const Id uint = b.op_type_int(32, 0);
  const Id zero = b.constant(uint, 0);
  const Id one = b.constant(uint, 1);
  const Id buffer = declare_buffer(b, uint);
  const Id index = load_invocation_index(b, uint);
  const Id element = b.op_access_chain(b.op_type_pointer(StorageClass::StorageBuffer, uint), buffer,
                                       {zero, index});

  const Id local = b.op_type_pointer(StorageClass::Function, uint);
  const Id steps = b.op_variable(local, StorageClass::Function, zero);
  b.begin_loop();
  const Id n = b.op_load(uint, element);
  b.break_unless(b.op_u_greater_than(b.op_type_bool(), n, one));
  b.op_store(element, next_number(b, uint, n));
  b.begin_continue();
  b.op_store(steps, b.op_i_add(uint, b.op_load(uint, steps), one));
  b.end_loop();
  b.op_store(element, b.op_load(uint, steps));
}

uint32_t steps_on_the_host(uint32_t n) {
  uint32_t steps = 0;
  for (; n > 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

int report(const spry::Error& error) {
  std::fprintf(stderr, "%s\n", error.to_string().c_str());
  return 1;
}

}  // namespace

int main() {
  spry::Builder b;
  b.op_memory_model(spry::AddressingModel::Logical, spry::MemoryModel::GLSL450);
  const Id none = b.op_type_void();
  const Id entry = b.op_function(none, spry::FunctionControl::None, b.op_type_function(none));
  b.op_label();
  emit_body(b);
  b.op_return();
  b.op_function_end();
  b.op_entry_point(spry::ExecutionModel::GLCompute, entry, "main");
  b.op_execution_mode(entry, spry::ExecutionMode::LocalSize, {kGroupSize, 1, 1});
  const spry::Result<std::span<const uint32_t>> words = b.finish();
  if (!words) return report(words.error());

  const auto valid = spry::validate(*words, {.environment = spry::Environment("vulkan1.1")});
  if (!valid) return report(valid.error());

  std::vector<uint32_t> numbers(kGroupSize);
  std::iota(numbers.begin(), numbers.end(), 1);
  const auto buffers = spry::test::lavapipe::run(*words, {.buffers = {{.words = numbers}}});
  if (!buffers) return report(buffers.error());
  for (uint32_t i = 0; i < kGroupSize; ++i) {
    const uint32_t steps = buffers->front()[i];
    std::printf("%u takes %u steps\n", numbers[i], steps);
    if (steps != steps_on_the_host(numbers[i])) return report({"the host disagrees"});
  }
}
