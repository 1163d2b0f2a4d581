// SPV_KHR_cooperative_matrix. The elements, row by row, are dealt to the lanes in equal runs.
// What a lane holds beyond the last row is padding.
#include <algorithm>

#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

bool whole_subgroup_arrived(Execution& e, const Type& matrix) {
  if (!matrix.columns) e.stop(Status::Invalid, "the value is no cooperative matrix");
  if (e.machine().tangle() != low_bits(e.machine().inputs().subgroup_size)) {
    e.undefined_behaviour("only a part of the subgroup arrives");
  }
  return !e.stopped();
}

/// The row and the column of this lane's element `i`.
std::pair<uint64_t, uint64_t> position(const Execution& e, const Type& matrix, uint32_t i) {
  const uint64_t element = uint64_t{e.machine().lane_of(e.invocation())} * matrix.length + i;
  return {element / matrix.columns, element % matrix.columns};
}

void load_or_store(Execution& e) {
  const bool stores = e.step.op == Op::CooperativeMatrixStoreKHR;
  const View pointer = e.arg(0);
  const Type& matrix = stores ? *e.arg(1).type : e.type();
  const auto layout = CooperativeMatrixLayout(e.arg(1 + stores)[0].bits);
  const Cell stride = e.arg(2 + stores)[0];
  if (layout > CooperativeMatrixLayout::ColumnMajorKHR) e.unsupported("this layout");
  if (!whole_subgroup_arrived(e, matrix) || !e.steers(stride, "the stride is undefined")) return;
  // The stride counts what the pointer points to, which need not be the matrix's component.
  const uint64_t bytes = info(matrix.format).bytes;
  const uint64_t unit = pointer.type->element ? e.program.types[pointer.type->element].size : bytes;
  for (uint32_t i = 0; i < matrix.length; ++i) {
    auto [major, minor] = position(e, matrix, i);
    if (major >= matrix.rows) {
      e.set(i, {});
      continue;
    }
    if (layout == CooperativeMatrixLayout::ColumnMajorKHR) std::swap(major, minor);
    const uint64_t at = major * stride.bits * unit + minor * bytes;
    if (stores) {
      e.machine().write(e, pointer, at, matrix.format, e.arg(1)[i]);
    } else {
      e.set(i, e.machine().read(e, pointer, at, matrix.format));
    }
  }
}

/// An element of operand `index`, in the result's format.
Cell element(const Execution& e, size_t index, uint64_t row, uint64_t column) {
  const Type& matrix = *e.arg(index).type;
  const uint64_t at = row * matrix.columns + column, length = std::max(matrix.length, 1u);
  const Cell cell = e.machine().peer_arg(e, at / length, index)[at % length];
  if (is_float(e.format())) {
    return e.real(e.format(), cell).with(decode_float(matrix.format, cell.bits)).cell();
  }
  const bool is_signed = e.word(3) >> index & 1;
  const auto extended = static_cast<uint64_t>(sign_extend(cell.bits, info(matrix.format).bits));
  return {(is_signed ? extended : cell.bits) & mask_of(e.format()), cell.flags};
}

void multiply_add(Execution& e) {
  if (e.word(3) & uint32_t(CooperativeMatrixOperands::SaturatingAccumulationKHR)) {
    e.unsupported("saturating accumulation");
  }
  const uint32_t inner = e.arg(0).type->columns;
  if (uint64_t{inner} * e.size() > kMaxValueCells) e.unsupported("matrices of this size");
  if (!whole_subgroup_arrived(e, e.type())) return;
  e.charge(inner * e.size() / 4);
  const Rule add = rule_of(is_float(e.format()) ? Op::FAdd : Op::IAdd);
  const Rule multiply = rule_of(is_float(e.format()) ? Op::FMul : Op::IMul);
  for (uint32_t i = 0; i < e.size(); ++i) {
    const auto [row, column] = position(e, e.type(), i);
    Cell sum = element(e, 2, row, column);
    for (uint32_t k = 0; k < inner; ++k) {
      const Cell product =
          combine(e, multiply, e.format(), element(e, 0, row, k), element(e, 1, k, column));
      sum = combine(e, add, e.format(), sum, product);
    }
    e.set(i, sum);
  }
}

}  // namespace

bool bind_cooperative_matrix(Step& step) {
  switch (step.op) {
    case Op::CooperativeMatrixLoadKHR:
    case Op::CooperativeMatrixStoreKHR: return bind(step, load_or_store, Waits::Subgroup);
    case Op::CooperativeMatrixMulAddKHR: return bind(step, multiply_add, Waits::Subgroup);
    default: return false;
  }
}

}  // namespace spry::interp
