// Cooperative matrices, and the tensor layouts that address them.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using enum StorageClass;
using namespace patterns;

/// The operands of a cooperative matrix type.
enum Word { kScope = 3, kRows, kColumns, kUse };

/// Whether two operands of matrix types may be equal, once specialized.
bool agree(const Module& m, const Node& x, Word of_x, const Node& y, Word of_y,
           uint32_t factor = 1) {
  const std::optional<uint64_t> a = m.integer(x, of_x), b = m.integer(y, of_y);
  return !a || !b || *a == *b / factor;
}

/// The layouts of SPV_ARM_cooperative_matrix_layouts have blocks of 4 rows of 16 bytes.
bool check_interleaved(Module& m, const Node& n, size_t stride_word, bool by_rows) {
  if (!m.has(Capability::CooperativeMatrixLayoutsARM))
    return m.fail(n, "this layout needs the capability CooperativeMatrixLayoutsARM");
  const uint64_t stride = m.integer(n, stride_word).value_or(1);
  if (!m.def(n, stride_word).is_constant() || !is_any(stride, 1u, 2u, 4u)) {
    return m.fail(n, "this layout needs a stride that is the constant 1, 2 or 4");
  }
  const Type& matrix = n.has_type ? n.result_type() : m.type_of(n, 2);
  const uint64_t rows = 4 * (by_rows ? 1 : stride);
  const uint64_t columns = std::max(128 / matrix.width, 1u) * (by_rows ? stride : 1);
  return (m.integer(*matrix.node, kRows).value_or(0) % rows == 0 &&
          m.integer(*matrix.node, kColumns).value_or(0) % columns == 0) ||
         m.fail(n, "this layout needs a multiple of ", rows, " rows and of ", columns, " columns");
}

bool check_matrix_access(Module& m, const Node& n) {
  const bool load = n.has_type;
  const Type& pointer = m.type_of(n, load ? 3 : 1);
  const bool khr = is_any(n.op, Op::CooperativeMatrixLoadKHR, Op::CooperativeMatrixStoreKHR);
  if ((m.vulkan || !khr) &&
      !is_any(pointer.storage, Workgroup, StorageBuffer, PhysicalStorageBuffer)) {
    return m.fail(n, Vuid{"Pointer-08973"},
                  "the pointer must be into Workgroup, StorageBuffer or PhysicalStorageBuffer");
  }
  if (*pointer.element && !pointer.element->is(kNumber, kScalarOrVector)) {
    return m.fail(n, "the pointer must point to a numerical scalar or vector");
  }
  const size_t layout = load ? 4 : 3;
  if (khr && n.size <= layout + 1 && m.integer(n, layout).value_or(2) < 2) {
    return m.fail(n, "the layouts RowMajor and ColumnMajor need a stride");
  }
  using enum CooperativeMatrixLayout;
  const auto order = CooperativeMatrixLayout(m.integer(n, layout).value_or(0));
  if (khr && is_any(order, RowBlockedInterleavedARM, ColumnBlockedInterleavedARM) &&
      !check_interleaved(m, n, layout + 1, order == RowBlockedInterleavedARM)) {
    return false;
  }
  return check_memory_operands(m, n, layout + 2, pointer, load ? kRead : kWrite);
}

bool check_multiply_add(Module& m, const Node& n) {
  const Node &a = *m.type_of(n, 3).node, &b = *m.type_of(n, 4).node, &c = *m.type_of(n, 5).node;
  const Node& d = *n.result_type().node;
  for (const Node* matrix : {&a, &b, &c, &d}) {
    const uint64_t use = matrix == &a ? 0 : matrix == &b ? 1 : 2;
    if (m.integer(*matrix, kUse).value_or(use) != use) {
      return m.fail(n, *matrix, " must have the use ",
                    Part(OperandKind::CooperativeMatrixUse, uint32_t(use)));
    }
    if (!agree(m, *matrix, kScope, a, kScope)) return m.fail(n, "the matrices' scopes must agree");
  }
  return (agree(m, a, kColumns, b, kRows) && agree(m, a, kRows, c, kRows) &&
          agree(m, a, kRows, d, kRows) && agree(m, b, kColumns, c, kColumns) &&
          agree(m, b, kColumns, d, kColumns)) ||
         m.fail(n, "A must be M by K, B must be K by N, and C and the result M by N");
}

/// `word` names a function that returns `result` and whose first parameters are of these types.
bool check_callback(Module& m, const Node& n, size_t word, const Type& result,
                    std::initializer_list<Pattern> parameters) {
  const Node& function = m.def(n, word);
  const Type& type = m.type(function, 4);
  bool ok =
      function.role == Role::Function && *type.element == result && type.count >= parameters.size();
  size_t at = 3;
  for (const Pattern& parameter : parameters)
    ok = ok && matches(m, parameter, &m.type(*type.node, at++), result);
  return ok ||
         m.fail(n, function, " must be a function of the right parameters that returns ", result);
}

bool check_reduce(Module& m, const Node& n) {
  using enum CooperativeMatrixReduce;
  const Node& result = *n.result_type().node;
  const Node& matrix = *m.type_of(n, 3).node;
  const auto how = CooperativeMatrixReduce(n.word(4));
  const bool quarters = has_bit(n.word(4), CooperativeMatrixReduce2x2);
  if (quarters && how != CooperativeMatrixReduce2x2)
    return m.fail(n, "2x2 excludes Row and Column");
  if (!n.word(4)) m.strict(n, "a reduction is by Row, by Column, by both, or 2x2");
  if (quarters &&
      (m.integer(matrix, kRows).value_or(0) | m.integer(matrix, kColumns).value_or(0)) % 2)
    m.strict(n, "2x2 needs an even number of rows and columns");
  if (((quarters || how == Row) && !agree(m, result, kRows, matrix, kRows, quarters ? 2 : 1)) ||
      ((quarters || how == Column) &&
       !agree(m, result, kColumns, matrix, kColumns, quarters ? 2 : 1))) {
    return m.fail(n, "the result's size does not fit the reduction");
  }
  if (!agree(m, result, kScope, matrix, kScope) || m.integer(result, kUse).value_or(2) != 2 ||
      m.integer(matrix, kUse).value_or(2) != 2) {
    return m.fail(n, "both matrices must be accumulators of the same scope");
  }
  return check_callback(m, n, 5, *n.result_type().scalar, {kSame, kSame});
}

bool check_per_element(Module& m, const Node& n) {
  if (!check_callback(m, n, 4, *n.result_type().scalar, {kI32, kI32, kSame})) return false;
  // Each further operand is a further parameter; a matrix gives its elements.
  const Node& type = *m.type(m.def(n, 4), 4).node;
  bool fits = type.size == n.size + 1;
  for (size_t word = 5; word < n.size; ++word) {
    const Type& operand = m.type_of(n, word);
    fits &= m.type(type, word + 1) == (operand == n.result_type() ? *operand.scalar : operand);
  }
  return fits || m.strict(n, "the function's further parameters must match the further operands");
}

bool check_tensor_access(Module& m, const Node& n) {
  using enum TensorAddressingOperands;
  const bool load = n.has_type;
  const Type& pointer = m.type_of(n, load ? 3 : 1);
  if (!is_any(pointer.storage, Workgroup, StorageBuffer, PhysicalStorageBuffer)) {
    return m.fail(n, "the pointer must be into Workgroup, StorageBuffer or PhysicalStorageBuffer");
  }
  if (!check_memory_operands(m, n, load ? 6 : 4, pointer, load ? kRead : kWrite)) return false;
  size_t word = (load ? 6 : 4) + memory_operand_words(n.word(load ? 6 : 4));
  const uint32_t mask = n.word(word++);
  if (has_bit(mask, TensorView) && !expect(m, n, word++, of_type(Op::TypeTensorViewNV), "the view"))
    return false;
  if (!has_bit(mask, DecodeFunc)) return true;
  if (!load) return m.fail(n, "only a load has a decode function");
  const Pattern coordinates = kI32.array(uint32_t(m.integer(*m.type_of(n, 5).node, 2).value_or(0)));
  return check_callback(m, n, word, *n.result_type().scalar,
                        {kPointer, coordinates, coordinates}) &&
         (m.type(*m.type(m.def(n, word), 4).node, 3).storage == PhysicalStorageBuffer ||
          m.fail(n, "the decode function takes a pointer into PhysicalStorageBuffer"));
}

bool check_integers(Module& m, const Node& n, size_t first, Pattern pattern) {
  for (size_t word = first; word < n.size; ++word) {
    if (!expect(m, n, word, pattern, "each value")) return false;
  }
  return true;
}

bool check_tensor_type(Module& m, const Node& n) {
  if (!expect(m, n, 2, kI32.constant(), "the number of dimensions")) return false;
  const uint64_t dimensions = m.integer(n, 2).value_or(1);
  if (dimensions < 1 || dimensions > 5) return m.fail(n, "a tensor has 1 to 5 dimensions");
  if (n.op == Op::TypeTensorLayoutNV) {
    return check_integers(m, n, 3, kI32.constant()) &&
           (m.integer(n, 3).value_or(0) <= uint32_t(TensorClampMode::RepeatMirrored) ||
            m.fail(n, m.def(n, 3), " is not a clamp mode"));
  }
  if (!expect(m, n, 3, kBoolean.constant(), "HasDimensions") ||
      !check_integers(m, n, 4, kI32.constant()))
    return false;
  uint32_t seen = 0;
  for (size_t word = 4; word < n.size; ++word) {
    if (!m.integer(n, word)) return true;
    seen |= 1u << std::min<uint64_t>(*m.integer(n, word), 31);
  }
  return !m.integer(n, 2) || (n.size - 4u == dimensions && seen == (1u << dimensions) - 1) ||
         m.fail(n, "the values must be a permutation of the dimensions");
}

bool check_tensor_setting(Module& m, const Node& n, uint32_t per_dimension) {
  const std::optional<uint64_t> dimensions = m.integer(*n.result_type().node, 2);
  if (per_dimension && dimensions && n.size - 4u != *dimensions * per_dimension) {
    return m.fail(n, n.op, " takes ", *dimensions * per_dimension, " values");
  }
  return check_integers(m, n, 4, kI32);
}

}  // namespace

bool check_cooperative(Module& m, const Node& n) {
  using enum Op;
  const Type& result = n.result_type();
  const Type& matrix = m.type_of(n, 3);
  switch (n.op) {
    case CooperativeMatrixLoadKHR:
    case CooperativeMatrixStoreKHR:
    case CooperativeMatrixLoadNV:
    case CooperativeMatrixStoreNV: return check_matrix_access(m, n);
    case CooperativeMatrixLoadTensorNV:
    case CooperativeMatrixStoreTensorNV: return check_tensor_access(m, n);
    case CooperativeMatrixMulAddKHR:
    case CooperativeMatrixMulAddNV: return check_multiply_add(m, n);
    case CooperativeMatrixLengthKHR:
    case CooperativeMatrixLengthNV:
      return m.type(n, 3).form == kCooperativeMatrix ||
             m.fail(n, m.def(n, 3), " must be a cooperative matrix type");
    case CooperativeMatrixReduceNV: return check_reduce(m, n);
    case CooperativeMatrixPerElementOpNV: return check_per_element(m, n);
    case CooperativeMatrixConvertNV:
      return same_shape(m, result, matrix, true) ||
             m.fail(n, "the matrices must have the same shape");
    case CooperativeMatrixTransposeNV:
      return (agree(m, *result.node, kRows, *matrix.node, kColumns) &&
              agree(m, *result.node, kColumns, *matrix.node, kRows)) ||
             m.fail(n, "the result's rows must be the operand's columns, and the reverse");
    case TypeTensorLayoutNV:
    case TypeTensorViewNV: return check_tensor_type(m, n);
    case TensorLayoutSetDimensionNV:
    case TensorLayoutSetStrideNV:
    case TensorLayoutSetBlockSizeNV:
    case TensorViewSetDimensionNV:
    case TensorViewSetStrideNV: return check_tensor_setting(m, n, 1);
    case TensorLayoutSliceNV: return check_tensor_setting(m, n, 2);
    case TensorLayoutSetClampValueNV:
    case TensorViewSetClipNV: return check_tensor_setting(m, n, 0);
    default: return true;
  }
}

}  // namespace spry::validation
