// A front end cuts a matrix down column by column. A product can often leave the cutting to its
// result, or a part of it undone. Each lane is still the same sum of the same products.
#include <utility>

#include "opt/vectors/vectorizer.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr uint32_t kFirstLanes[] = {0, 1, 2, 3};
constexpr size_t kMaxOrder = std::size(kFirstLanes);

/// Whether it takes the first lanes of a vector, and not all.
bool is_prefix(const Inst* inst) {
  const size_t count = inst->literal_count;
  return inst->op == Op::VectorShuffle && !inst->has(kSpecialFlags) && count >= 2 &&
         count < std::min<size_t>(lanes_of(inst->arg(0)->type), kMaxOrder) &&
         same_items(inst->literals(), Literals(kFirstLanes, count));
}

bool is_constructed(const Inst* matrix) {
  return matrix->op == Op::CompositeConstruct && !matrix->has(kSpecialFlags) &&
         matrix->type->op == Op::TypeMatrix && matrix->arg_count <= kMaxOrder;
}

}  // namespace

/// (a.xyz, b.xyz, c.xyz) * v = ((a, b, c) * v).xyz, which pays for one product or two.
void MatrixParts::keep_rows(Inst* product) {
  Inst* matrix = product->arg(0);
  if (!is_constructed(matrix) || product->has(kSpecialFlags) || matrix->arg_count < 2) return;
  Inst* column_type = matrix->arg(0)->arg(0)->type;
  Inst* columns[kMaxOrder];
  for (size_t i = 0; i < matrix->arg_count; ++i) {
    columns[i] = matrix->arg(i)->arg(0);
    if (!is_prefix(matrix->arg(i)) || columns[i]->type != column_type ||
        columns[i]->op != Op::CompositeExtract || lanes_of(column_type) > kMaxOrder)
      return;
  }
  editor_.count();
  if (matrix->uses > 2 || matrix->uses >= matrix->arg_count ||
      any_of(matrix->each_arg(), [](const Inst* column) { return column->uses != 1; }))
    return;
  Inst* other = matrix->uses == 2 ? std::exchange(first_of_two_, product) : nullptr;
  if ((matrix->uses == 2 && (!other || other->arg(0) != matrix)) || !editor_.begin()) return;

  Inst* type = editor_.module.intern(Op::TypeMatrix, nullptr, {column_type}, {matrix->arg_count});
  Inst* tall =
      editor_.insert(matrix, Op::CompositeConstruct, type, Insts(columns, matrix->arg_count), {},
                     matrix->flags & kPrecisionFlags);
  const Literals lanes(kFirstLanes, matrix->arg(0)->literal_count);
  for (Inst* each : {other, product}) {
    if (!each) continue;
    Inst* wide = editor_.insert(each, Op::MatrixTimesVector, column_type, {tall, each->arg(1)}, {},
                                each->flags & kPrecisionFlags);
    each->clear(kNoContraction);
    editor_.rewrite(each, Op::VectorShuffle, {wide, wide}, lanes);
  }
}

/// (v * (a, b, c, d)).xyz = v * (a, b, c)
void MatrixParts::drop_columns(Inst* shuffle) {
  Inst* product = shuffle->arg(0);
  Inst* matrix = product->arg(1);
  if (!is_constructed(matrix) || product->has(kSpecialFlags) || !is_prefix(shuffle) ||
      shuffle->literal_count >= matrix->arg_count)
    return;
  editor_.count();
  if (product->uses != 1 + (shuffle->arg(1) == product) || !editor_.begin()) return;
  editor_.replace(
      shuffle, editor_.insert(product, Op::VectorTimesMatrix, shuffle->type,
                              {product->arg(0), first_columns(matrix, shuffle->literal_count)}, {},
                              product->flags & kPrecisionFlags));
}

Inst* MatrixParts::first_columns(Inst* matrix, uint32_t count) {
  const Insts columns = matrix->args().first(count);
  if (cut_ == matrix && same_items(narrowed_->args(), columns) && narrowed_->uses) return narrowed_;
  Inst* type = editor_.module.intern(Op::TypeMatrix, nullptr, {matrix->type->arg(0)}, {count});
  cut_ = matrix;
  return narrowed_ = editor_.insert(matrix, Op::CompositeConstruct, type, columns, {},
                                    matrix->flags & kPrecisionFlags);
}

}  // namespace spry::opt
