// Rules for products with a matrix. A front end whose matrices lie the other way in memory loads
// the rows and transposes them element by element, which a product can do for nothing.
#include "fold/rules.hpp"

namespace spry::ir {
namespace {

constexpr uint32_t kMaxOrder = 4;
constexpr size_t kMaxDepth = 8;  // of an element in the composite that it is extracted from

/// For an extract: the indices of the composite that directly holds its result.
Literals parent_path(const Inst* extract) {
  return Literals(extract->literals()).first(extract->literal_count - 1u);
}

Inst* parent_type(const Inst* extract) {
  Inst* type = extract->arg(0)->type;
  for (uint32_t index : parent_path(extract)) type = member_type(type, index);
  return type;
}

/// Whether `element` extracts that lane of the vector of which `first` extracts a lane.
bool is_lane(const Emitter& e, const Inst* element, const Inst* first, uint32_t lane) {
  if (!e.is(element, Op::CompositeExtract) || element->literal_count - 1u >= kMaxDepth ||
      element->literals().back() != lane || element->arg(0) != first->arg(0))
    return false;
  return same_items(parent_path(element), parent_path(first));
}

/// Whether `matrix` is square, and is constructed so that each row is the start of some vector.
bool is_built_from_rows(const Emitter& e, const Inst* matrix) {
  const uint32_t order = matrix->arg_count;
  if (!e.is(matrix, Op::CompositeConstruct) || matrix->type->op != Op::TypeMatrix ||
      order > kMaxOrder || order != lanes_of(matrix->type->arg(0)))
    return false;
  for (uint32_t j = 0; j < order; ++j) {
    const Inst* column = matrix->arg(j);
    if (!e.is(column, Op::CompositeConstruct) || column->arg_count != order) return false;
    for (uint32_t i = 0; i < order; ++i) {
      const Inst* first = matrix->arg(0)->arg(i);
      if (!is_lane(e, column->arg(i), first, j) || !is_vector(parent_type(first))) return false;
    }
  }
  return true;
}

/// ((r.x, s.x), (r.y, s.y)) = transpose((r, s))
Inst* transpose_rows(Emitter& e, const Inst* matrix) {
  constexpr uint32_t kLanes[kMaxOrder] = {0, 1, 2, 3};
  const uint32_t order = matrix->arg_count;
  Inst* row_type = matrix->type->arg(0);
  Inst* rows[kMaxOrder];
  for (uint32_t i = 0; i < order; ++i) {
    const Inst* first = matrix->arg(0)->arg(i);
    Inst* row = first->arg(0);
    if (first->literal_count > 1)
      row = e.emit(Op::CompositeExtract, parent_type(first), {row}, parent_path(first));
    if (row->type != row_type)
      row = e.emit(Op::VectorShuffle, row_type, {row, row}, Literals(kLanes, order));
    rows[i] = row;
  }
  return e.emit(Op::Transpose, matrix->type,
                {e.emit(Op::CompositeConstruct, matrix->type, Insts(rows, order))});
}

}  // namespace

Inst* combine_matrix_product(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  Inst* b = inst->arg(1);
  if (is_built_from_rows(e, a)) return e.become(inst->op, {transpose_rows(e, a), b});
  if (is_built_from_rows(e, b)) return e.become(inst->op, {a, transpose_rows(e, b)});

  // A transpose does not round, so its precision does not matter. The order of the sums may.
  const bool transposed[] = {a->op == Op::Transpose, b->op == Op::Transpose};
  if (!(transposed[0] || transposed[1]) || inst->has(kDecorated) || !e.may(kReassociate))
    return nullptr;
  // v * transpose(m) = m * v, and transpose(m) * v = v * m
  if (inst->op == Op::VectorTimesMatrix) return e.become(Op::MatrixTimesVector, {b->arg(0), a});
  if (inst->op == Op::MatrixTimesVector) return e.become(Op::VectorTimesMatrix, {b, a->arg(0)});
  // transpose(m) * transpose(n) = transpose(n * m). Only a square one is sure to have a type.
  if (!transposed[0] || !transposed[1] || a->type != b->type || inst->has(kRelaxedPrecision))
    return nullptr;
  return e.become(Op::Transpose, {e.emit(inst->op, inst->type, {b->arg(0), a->arg(0)})});
}

}  // namespace spry::ir
