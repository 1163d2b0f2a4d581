// Arrays that become the rows or columns of a cooperative matrix, and back:
// SPV_QCOM_cooperative_matrix_conversion.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;
using enum Op;

constexpr Pattern kArray = of_type(TypeArray);
constexpr Pattern kCooperative = of_type(TypeCooperativeMatrixKHR);

constexpr Signature kRows[] = {
    {{BitCastArrayQCOM}, kArray, {kArray}},
    {{ExtractSubArrayQCOM}, kArray, {kArray}},
    {{CompositeConstructCoopMatQCOM}, kCooperative, {kArray}},
    {{CompositeExtractCoopMatQCOM}, kArray, {kCooperative}},
};

/// What one invocation holds of an A or a B matrix.
constexpr uint64_t kOperandBits = 256;

bool check_scalar(Module& m, const Node& n, const Type& scalar, uint32_t integer_width) {
  return (scalar.is(kInt) && scalar.width == integer_width) ||
         (scalar.is(kFloat) && is_any(scalar.width, 16u, 32u)) ||
         m.fail(n, scalar, " must be an integer of ", integer_width,
                " bits, or a float of 16 or 32");
}

bool check_start(Module& m, const Node& n) {
  const auto check = [&] { return expect(m, n, 4, kI32, "the start"); };
  // spirv-val takes a composite of integers too.
  return m.type_of(n, 4).element->is32(kInt) ? m.strictly(check) : check();
}

/// Zero if only specialization decides.
uint64_t bits_of(const Type& array) { return uint64_t{array.count} * array.element->width; }

/// Each invocation's array is a column of a B matrix, and a row of any other.
bool check_slice(Module& m, const Node& n, const Type& matrix, const Type& array) {
  using enum CooperativeMatrixUse;
  const Node& declaration = *matrix.node;
  if (Scope(m.integer(declaration, 3).value_or(uint32_t(Scope::Subgroup))) != Scope::Subgroup) {
    return m.fail(n, "the matrix must have the scope Subgroup");
  }
  if (array.element != matrix.scalar && !array.element->is32(kUnsigned)) {
    return m.fail(n, "the array must hold ", *matrix.scalar, " or 32-bit unsigned integers");
  }
  const std::optional<uint64_t> known_use = m.integer(declaration, 6);
  if (!known_use) return true;
  if (*known_use > uint32_t(MatrixAccumulatorKHR))
    return m.fail(n, "the matrix has an unknown use");
  const auto use = CooperativeMatrixUse(*known_use);
  if (!check_scalar(m, n, *matrix.scalar, use == MatrixAccumulatorKHR ? 32 : 8)) return false;
  const char* slice = use == MatrixBKHR ? "column" : "row";
  const std::optional<uint64_t> length = m.integer(declaration, use == MatrixBKHR ? 4 : 5);
  uint64_t bits = length.value_or(0) * matrix.width;
  if (use != MatrixAccumulatorKHR) {
    if (length && bits != kOperandBits) {
      return m.fail(n, "a ", slice, " of the matrix must have ", kOperandBits, " bits, not ", bits);
    }
    bits = kOperandBits;
  }
  if (!bits || !array.count || bits_of(array) == bits) return true;
  const auto fail = [&] {
    return m.fail(n, "the array must have ", bits, " bits, as a ", slice, " of the matrix does");
  };
  // spirv-val lets a whole word stand for each narrow component on its way into a matrix.
  const bool is_unpacked =
      n.op == CompositeConstructCoopMatQCOM && uint64_t{array.count} * matrix.width == bits;
  return is_unpacked ? m.strictly(fail) : fail();
}

}  // namespace

bool check_matrix_conversion(Module& m, const Node& n) {
  if (!check_signature(m, n, kRows)) return false;
  const Type &result = n.result_type(), &source = m.type_of(n, 3);
  switch (n.op) {
    case CompositeConstructCoopMatQCOM: return check_slice(m, n, result, source);
    case CompositeExtractCoopMatQCOM: return check_slice(m, n, source, result);
    case ExtractSubArrayQCOM:
      return check_start(m, n) && check_scalar(m, n, *source.element, 32) &&
             (result.element == source.element ||
              m.fail(n, "the result must be an array of ", *source.element));
    default:
      return check_scalar(m, n, *source.element, 32) && check_scalar(m, n, *result.element, 32) &&
             (!result.count || !source.count || bits_of(result) == bits_of(source) ||
              m.fail(n, result, " and ", source, " must have the same number of bits"));
  }
}

}  // namespace spry::validation
