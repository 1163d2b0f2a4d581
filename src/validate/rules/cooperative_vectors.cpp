// Cooperative vectors: SPV_NV_cooperative_vector. Their type is OpTypeVectorIdEXT.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;
using enum Op;

constexpr Pattern kCooperative = of_type(TypeVectorIdEXT);
constexpr Pattern kOffset = kInteger.bits(32 | 64);  // 64 with SPV_EXT_shader_64bit_indexing
constexpr Pattern kFixed = kI32.constant();          // an interpretation, a size or a layout

// clang-format off
constexpr Signature kRows[] = {
    {{CooperativeVectorLoadNV}, kCooperative, {kPointer, kOffset}},
    {{CooperativeVectorStoreNV, CooperativeVectorReduceSumAccumulateNV}, kAny,
     {kPointer, kOffset, kCooperative}},
    {{CooperativeVectorOuterProductAccumulateNV}, kAny,
     {kPointer, kOffset, kCooperative, kCooperative, kI32, kI32, kI32}},
    {{CooperativeVectorMatrixMulNV}, kCooperative,
     {kAny, kFixed, kPointer, kOffset, kFixed, kFixed, kFixed, kFixed, kBoolean.constant()}},
    {{CooperativeVectorMatrixMulAddNV}, kCooperative,
     {kAny, kFixed, kPointer, kOffset, kFixed, kPointer, kOffset, kFixed, kFixed, kFixed, kFixed,
      kBoolean.constant()}},
};
// clang-format on

bool check_array_pointer(Module& m, const Node& n, size_t word) {
  using enum StorageClass;
  const Type& pointer = m.type_of(n, word);
  if (!is_any(pointer.storage, Workgroup, CrossWorkgroup, StorageBuffer, PhysicalStorageBuffer)) {
    return m.fail(n, m.def(n, word), " cannot point into ", pointer.storage);
  }
  const Type& array = *pointer.element;
  return !array || (array.is_array() && array.element->is(kNumber, kScalarOrVector)) ||
         m.fail(n, m.def(n, word), " must point to an array of numerical scalars or vectors");
}

/// `sizes` is the word of M, which K, the layout, the transposition and the stride follow.
bool check_multiply(Module& m, const Node& n, size_t sizes) {
  const Type &result = n.result_type(), &input = m.type_of(n, 3);
  if (!result.is32(kInt, kVector) &&
      !(result.is(kAnyFloat, kVector) && is_any(result.width, 16u, 32u))) {
    return m.fail(n, "the result's components must be 32-bit integers, or 16- or 32-bit floats");
  }
  const auto counts = [&](const Type& vector, size_t word) {
    return !vector.count || m.integer(n, word).value_or(vector.count) == vector.count;
  };
  if (!counts(result, sizes)) return m.fail(n, "the result must have M components");
  const std::optional<uint64_t> interpretation = m.integer(n, 4);
  const bool packed =
      is_any(ComponentType(interpretation.value_or(0)), ComponentType::SignedInt8PackedNV,
             ComponentType::UnsignedInt8PackedNV);
  if (interpretation && !packed && input.op == TypeVectorIdEXT && !counts(input, sizes + 1)) {
    return m.fail(n, "an input that is not packed must have K components");
  }
  return m.strictly([&] {
    expect(m, n, 3, kCooperative, "the input");
    if (n.size > sizes + 4) expect(m, n, sizes + 4, kInteger, "the stride");
  });
}

bool is_conversion(Op op) { return (op >= ConvertFToU && op <= FConvert) || op == Bitcast; }

bool is_arithmetic(Op op) { return op >= SNegate && op <= FDiv; }

}  // namespace

bool check_cooperative_vector(Module& m, const Node& n) {
  const size_t pointer = !n.has_type ? 1 : n.op == CooperativeVectorLoadNV ? 3 : 5;
  if (!check_signature(m, n, kRows) || !check_array_pointer(m, n, pointer)) return false;
  switch (n.op) {
    case CooperativeVectorLoadNV: return check_memory_operands(m, n, 5, m.type_of(n, 3), kRead);
    case CooperativeVectorStoreNV: return check_memory_operands(m, n, 4, m.type_of(n, 1), kWrite);
    case CooperativeVectorMatrixMulNV: return check_multiply(m, n, 8);
    case CooperativeVectorMatrixMulAddNV:
      return check_array_pointer(m, n, 8) && check_multiply(m, n, 11);
    case CooperativeVectorOuterProductAccumulateNV:
      return m.type_of(n, 3).scalar == m.type_of(n, 4).scalar ||
             m.fail(n, "both vectors must have the same component type");
    default: return true;
  }
}

void check_cooperative_vector_uses(Module& m) {
  if (m.has(spry::Capability::LongVectorEXT)) return;  // which makes them vectors like any other
  for (const Node* variable : m.variables) {
    if (!m.data_type(*variable).contains(kHoldsCooperativeVector) ||
        variable->result_type().storage == StorageClass::Private)
      continue;
    constexpr const char* kMessage = "a cooperative vector must be in Function or Private";
    m.vulkan ? m.fail(*variable, kMessage) : m.strict(*variable, kMessage);
  }
  for (const Node& n : m.instructions()) {
    const Type &result = n.result_type(), &operand = m.type_of(n, 3);
    if (is_conversion(n.op) && is_any(TypeVectorIdEXT, result.op, operand.op) &&
        (result.op != operand.op || !result.may_count(operand.count))) {
      m.fail(n, "a cooperative vector is converted only to or from another of the same length");
    }
    if (!is_arithmetic(n.op) || result.op != TypeVectorIdEXT) continue;
    for (size_t word = 3; word < n.size; ++word) expect(m, n, word, kCooperative, "each operand");
  }
}

}  // namespace spry::validation
