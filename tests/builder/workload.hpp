// A module of about 5,000 instructions, made the way that a front end makes one: it asks for a type
// or a constant wherever it needs one, and keeps its variables in memory.
#pragma once

#include "spry/operands.hpp"

namespace spry::test {

/// `B` is spry::Builder, or a rival with the same methods.
template <class B>
class Workload {
 public:
  explicit Workload(B& builder) : b_(builder) {}

  void build(uint32_t seed) {
    b_.op_capability(Capability::Shader);
    b_.op_memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    const Id type = b_.op_type_array(vec4(), integer(64));
    table_ = b_.op_variable(b_.op_type_pointer(StorageClass::Private, type), StorageClass::Private);
    b_.op_name(table_, "table");
    Id function;
    for (uint32_t i = 0; i < 12; ++i) function = emit_function(seed + 10 * i, function);
    b_.op_entry_point(ExecutionModel::GLCompute, function, "main");
    b_.op_execution_mode(function, ExecutionMode::LocalSize, {64, 1, 1});
  }

 private:
  Id u32() { return b_.op_type_int(32, 0); }
  Id f32() { return b_.op_type_float(32); }
  Id vec4() { return b_.op_type_vector(f32(), 4); }
  Id integer(uint32_t value) { return b_.constant(u32(), value); }
  Id real(uint32_t quarters) { return b_.constant(f32(), 0.25 * quarters); }

  Id local(Id type, std::string_view name) {
    const Id pointer = b_.op_type_pointer(StorageClass::Function, type);
    const Id variable = b_.op_variable(pointer, StorageClass::Function);
    b_.op_name(variable, name);
    return variable;
  }

  Id emit_function(uint32_t seed, Id callee) {
    const Id none = b_.op_type_void();
    const Id function = b_.op_function(none, FunctionControl::None, b_.op_type_function(none));
    b_.op_name(function, "shade");
    b_.op_label();
    index_ = local(u32(), "i");
    sum_ = local(vec4(), "sum");
    weight_ = local(f32(), "weight");
    b_.op_store(index_, integer(0));
    b_.begin_loop();
    const Id limit = integer(8);
    const Id index = b_.op_load(u32(), index_);
    b_.break_unless(b_.op_u_less_than(b_.op_type_bool(), index, limit));
    for (uint32_t i = 0; i < 15; ++i) emit_statements(seed + i);
    b_.begin_continue();
    b_.op_store(index_, b_.op_i_add(u32(), index, integer(1)));
    b_.end_loop();
    if (callee) b_.op_function_call(none, callee);
    b_.op_return();
    b_.op_function_end();
    return function;
  }

  // v = table[(i + k) & 63]; sum += v * weight; d = dot(v, sum);
  // if (d > k / 4.0) weight = d * 0.5 - v.x; else table[...] = vec4(d, v.x, weight, 1).wzyx;
  void emit_statements(uint32_t k) {
    const Id i = b_.op_load(u32(), index_);
    const Id moved = b_.op_i_add(u32(), i, integer(k % 40));
    const Id wrapped = b_.op_bitwise_and(u32(), moved, integer(63));
    const Id slot =
        b_.op_access_chain(b_.op_type_pointer(StorageClass::Private, vec4()), table_, {wrapped});
    const Id v = b_.op_load(vec4(), slot);
    const Id weight = b_.op_load(f32(), weight_);
    const Id scaled = b_.op_vector_times_scalar(vec4(), v, weight);
    const Id sum = b_.op_f_add(vec4(), b_.op_load(vec4(), sum_), scaled);
    b_.op_store(sum_, sum);
    const Id d = b_.op_dot(f32(), v, sum);
    const Id x = b_.op_composite_extract(f32(), v, {0});
    const Id threshold = real(k % 60);
    b_.begin_if(b_.op_f_ord_greater_than(b_.op_type_bool(), d, threshold));
    b_.op_store(weight_, b_.op_f_sub(f32(), b_.op_f_mul(f32(), d, real(2)), x));
    b_.begin_else();
    const Id made = b_.op_composite_construct(vec4(), {d, x, weight, real(4)});
    b_.op_store(slot, b_.op_vector_shuffle(vec4(), made, made, {3, 2, 1, 0}));
    b_.end_if();
  }

  B& b_;
  Id table_, index_, sum_, weight_;
};

}  // namespace spry::test
