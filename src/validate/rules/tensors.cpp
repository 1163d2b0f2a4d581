// Tensor types, constants and accesses: SPV_ARM_tensors.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;
using enum Op;

/// The words of an OpTypeTensorARM.
enum Word { kElement = 2, kRank, kShape };

/// Any number of types may share a long shape, so only this many dimensions are looked at.
constexpr uint32_t kMaxDimensions = 64;

constexpr Pattern kTensor = of_type(TypeTensorARM);
constexpr Pattern kCoordinates = of_type(TypeArray);

constexpr Signature kRows[] = {
    {{TensorReadARM}, kAny, {kTensor, kCoordinates}},
    {{TensorWriteARM}, kAny, {kTensor, kCoordinates}},
    {{TensorQuerySizeARM}, kInteger, {kTensor, kInteger.constant()}},
};

bool is_shaped(const Type& type) { return type.op == TypeTensorARM && type.node->size > kShape; }

/// Nothing if only specialization decides.
std::optional<uint64_t> size_along(const Module& m, const Type& tensor, size_t dimension) {
  const Node& shape = m.def(*tensor.node, kShape);
  if (shape.op == ConstantCompositeReplicateEXT) return m.integer(shape, 3);
  if (shape.op == ConstantComposite) return m.integer(shape, 3 + dimension);
  return std::nullopt;
}

/// Whether `part` is `whole` without its outermost dimension. A tensor's `count` is its rank.
bool is_slice(const Module& m, const Type& part, const Type& whole) {
  if (whole.count <= 1 && part == *whole.element) return true;
  if (!is_shaped(part) || part.element != whole.element) return false;
  if (part.count && whole.count && part.count + 1 != whole.count) return false;
  for (size_t i = 0; i < std::min(part.count, kMaxDimensions); ++i) {
    const std::optional<uint64_t> a = size_along(m, part, i), b = size_along(m, whole, i + 1);
    if (a && b && a != b) return false;
  }
  return true;
}

bool check_tensor_operands(Module& m, const Node& n, size_t word, const Type& tensor) {
  using enum TensorOperands;
  const uint32_t mask = n.word(word);
  for (const TensorOperands bit :
       {OutOfBoundsValueARM, MakeElementAvailableARM, MakeElementVisibleARM}) {
    if (!has_bit(mask, bit)) continue;
    const Part name(OperandKind::TensorOperands, uint32_t(bit));
    if ((bit == MakeElementAvailableARM) != (n.op == TensorWriteARM)) {
      return m.fail(n, name, " is not for ", n.op);
    }
    if (bit != OutOfBoundsValueARM && !has_bit(mask, NonPrivateElementARM)) {
      return m.fail(n, name, " needs NonPrivateElementARM");
    }
  }
  if (has_bit(mask, OutOfBoundsValueARM)) {
    const Node& value = m.def(n, ++word);
    const Type& type = value.result_type();
    const auto check = [&] {
      return (type == *tensor.element && value.is_constant()) ||
             m.fail(n, "the value for out of bounds must be a constant of type ", *tensor.element);
    };
    // spirv-val looks at no more than the type of its components.
    if (!(is_any(tensor.element, &type, type.element) ? m.strictly(check) : check())) return false;
  }
  return !has_bit(mask, MakeElementAvailableARM | MakeElementVisibleARM) ||
         m.strictly([&] { check_memory_scope(m, n, word + 1); });
}

}  // namespace

bool summarize_tensor(Module& m, const Node& n, Type& type) {
  type.element = &m.type(n, kElement);
  type.holds |= kHoldsDescriptor | (is_shaped(type) ? Holds{} : kHoldsNoNull);
  if (type.element->form != kScalar) return m.fail(n, "the element type must be a scalar type");
  if (n.size <= kRank) return true;
  const std::optional<uint64_t> rank = m.integer(n, kRank);
  if (!m.def(n, kRank).is_constant() || !m.type_of(n, kRank).is(kInt) || rank == 0u) {
    return m.fail(n, "the rank must be a positive integer constant");
  }
  type.count = uint32_t(std::min<uint64_t>(rank.value_or(0), ~0u));
  if (!is_shaped(type)) return true;
  const Type& shape = m.type_of(n, kShape);
  if (!m.def(n, kShape).is_constant() || shape.op != TypeArray || !shape.element->is(kInt) ||
      !shape.may_count(type.count)) {
    return m.fail(n, "the shape must be a constant array with an integer for each dimension");
  }
  for (size_t i = 0; i < std::min(shape.count, kMaxDimensions); ++i) {
    if (size_along(m, type, i) == 0u) return m.fail(n, "dimension ", i, " must not be empty");
  }
  return true;
}

bool check_tensor_constituents(Module& m, const Node& n) {
  const Type& result = n.result_type();
  if (!is_shaped(result)) return m.fail(n, result, " has no shape, so it is not a composite");
  const bool replicates = !is_any(n.op, ConstantComposite, SpecConstantComposite);
  const uint32_t given = n.size - 3u;
  if (const auto wanted = size_along(m, result, 0); !replicates && wanted && wanted != given) {
    return m.fail(n, result, " needs ", *wanted, " constituents, not ", given);
  }
  for (size_t word = 3; word < n.size; ++word) {
    const Type& part = m.type_of(n, word);
    if (is_slice(m, part, result) || (replicates && part == *result.element)) continue;
    return m.fail(n, "the type of ", m.def(n, word), " must be ", result,
                  " without its outermost dimension");
  }
  return true;
}

bool check_tensor(Module& m, const Node& n) {
  if (!check_signature(m, n, kRows)) return false;
  const size_t first = n.has_type ? 3 : 1;
  const Type& tensor = m.type_of(n, first);
  if (tensor.node->size <= kRank) return m.fail(n, "the tensor must have a rank");
  if (n.op == TensorQuerySizeARM) {
    return !tensor.count || m.integer(n, 4).value_or(0) < tensor.count ||
           m.fail(n, "the dimension must be less than the rank, which is ", tensor.count);
  }
  const Type& coordinates = m.type_of(n, first + 1);
  if (!coordinates.element->is(kInt) || !coordinates.may_count(tensor.count)) {
    return m.fail(n, "the coordinates must be an array with an integer for each dimension");
  }
  const Type& data = n.has_type ? n.result_type() : m.type_of(n, 3);
  if ((data.op == TypeArray ? data.element : &data) != tensor.element) {
    return m.fail(n, data, " must be the tensor's element type, or an array of it");
  }
  return check_tensor_operands(m, n, n.has_type ? 5 : 4, tensor);
}

}  // namespace spry::validation
