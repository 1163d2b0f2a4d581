// The core instructions without side effects that move or combine several components.
#include <algorithm>

#include "interp/machine/execution.hpp"

namespace spry::interp {
namespace {

Cell flagged(Cell cell, uint8_t flags) {
  cell.flags |= flags & kInherited;
  return cell;
}

void copy(Execution& e) {
  const View value = e.arg(0);
  for (uint32_t i = 0; i < e.size(); ++i) e.set(i, value[i]);
}

void undefine(Execution& e) {
  if (!e.size()) return;
  uint32_t index = 0;
  e.program.for_each_scalar(
      e.type(), {}, 0, [&](uint64_t, Format format) { e.set(index++, e.program.unset(format)); });
}

/// Any value would do; zero is the one that an optimizer most likely chooses.
void freeze(Execution& e) {
  const View value = e.arg(0);
  for (uint32_t i = 0; i < e.size(); ++i)
    e.set(i, value[i].defined() ? value[i] : Cell{0, kFrozen});
}

void construct(Execution& e) {
  uint64_t at = 0;
  for (uint32_t k = 0; k < e.step.arg_count && at < e.size(); ++k) {
    const View part = e.arg(k);
    for (uint32_t i = 0; i < part.size; ++i) e.set(at++, part[i]);
  }
  // The replicating opcodes, and a cooperative matrix, have one constituent for all places.
  const View first = e.arg(0);
  for (; first.size && at < e.size(); ++at) e.set(at, first[at % first.size]);
}

/// The first cell of the part that the literals from word `first` on select.
uint64_t locate(Execution& e, const Type* type, size_t first) {
  uint64_t at = 0;
  for (size_t i = first; i < e.step.operands.size(); ++i) {
    const uint32_t index = e.word(i);
    if (index >= type->length) {
      e.undefined_behaviour("an index is out of bounds");
      break;
    }
    const bool is_struct = type->kind == Type::Kind::Struct;
    const Member* member = is_struct ? &e.program.member(*type, index) : nullptr;
    type = &e.program.types[is_struct ? member->type : type->element];
    at += is_struct ? member->first_cell : uint64_t{index} * type->cells;
  }
  return at;
}

void extract(Execution& e) { e.assign(e.step.result, e.arg(0), locate(e, e.arg(0).type, 1)); }

void insert(Execution& e) {
  const View part = e.arg(0);
  const uint64_t at = locate(e, &e.type(), 2);
  e.assign(e.step.result, e.arg(1));
  for (uint32_t i = 0; i < part.size; ++i) e.set(at + i, part[i]);
}

void shuffle(Execution& e) {
  const View first = e.arg(0), second = e.arg(1);
  for (uint32_t i = 0; i < e.size(); ++i) {
    const uint32_t pick = e.word(2 + i);
    const Cell cell = pick < first.size ? first[pick] : second[pick - first.size];
    e.set(i, pick == kNone ? e.program.unset(e.format()) : cell);
  }
}

/// Of the first operand, by operand `at`.
uint64_t dynamic_index(Execution& e, size_t at) {
  const Cell index = e.arg(at)[0];
  if (e.steers(index, "the index is undefined") && index.bits >= e.arg(0).size) {
    e.undefined_behaviour("the index is out of bounds");
  }
  return index.bits;
}

void extract_dynamic(Execution& e) { e.set(0, e.arg(0)[dynamic_index(e, 1)]); }

void insert_dynamic(Execution& e) {
  copy(e);
  e.set(dynamic_index(e, 2), e.arg(1)[0]);
}

void select(Execution& e) {
  const View conditions = e.arg(0), if_true = e.arg(1), if_false = e.arg(2);
  for (uint32_t i = 0; i < e.size(); ++i) {
    const Cell condition = conditions.spread(i), a = if_true[i], b = if_false[i];
    const bool alike = a.bits == b.bits && a.flags == b.flags;
    const Cell chosen = passed_on(e.format(), condition.bits ? a : b);
    e.set(i, flagged(chosen, alike ? condition.flags & kPoison : condition.flags));
  }
}

void any_or_all(Execution& e) {
  const View vector = e.arg(0);
  Cell result = vector[0];
  for (uint32_t i = 1; i < vector.size; ++i) {
    result = combine(e, e.step.rule, Format::Bool, result, vector[i]);
  }
  e.set(0, result);
}

void bitcast(Execution& e) {
  const View source = e.arg(0);
  if ((source.format == Format::Pointer) != (e.format() == Format::Pointer)) {
    return e.unsupported("addresses outside PhysicalStorageBuffer");
  }
  const uint32_t from = std::max<uint32_t>(info(source.format).bytes, 1);
  const uint32_t to = info(e.format()).bytes;
  for (uint32_t i = 0; i < e.size(); ++i) {
    uint64_t bits = 0;
    uint8_t flags = 0;
    for (uint32_t byte = 0; byte < to; byte += from) {
      const Cell cell = source[(i * to + byte) / from];
      bits |= cell.bits >> 8 * ((i * to + byte) % from) << 8 * byte;
      flags |= cell.flags;
    }
    e.set(i, reinterpreted(e.format(), bits, flags));
  }
}

uint32_t rows_of(const View& matrix) { return matrix.size / std::max(matrix.type->length, 1u); }

void transpose(Execution& e) {
  const View matrix = e.arg(0);
  const uint32_t columns = std::max(matrix.type->length, 1u);
  for (uint32_t i = 0; i < e.size(); ++i) {
    e.set(i, matrix[uint64_t{i % columns} * rows_of(matrix) + i / columns]);
  }
}

/// A vector is a row on the left and a column on the right, and the reverse in an outer product.
void product(Execution& e) {
  const View left = e.arg(0), right = e.arg(1);
  uint32_t rows = left.type->kind == Type::Kind::Matrix ? rows_of(left) : 1;
  if (e.step.op == Op::OuterProduct) rows = left.size;
  rows = std::max(rows, 1u);
  const uint32_t inner = left.size / rows;
  if (uint64_t{inner} * e.size() > kMaxValueCells) return e.unsupported("matrices of this size");
  e.charge(inner * e.size() / 16);
  for (uint32_t i = 0; i < e.size(); ++i) {
    e.set(i, dot(e, left, right, inner, i % rows, rows, uint64_t{i / rows} * inner).cell());
  }
}

uint64_t high_product(uint64_t a, uint64_t b, unsigned width) {
  if (width < 64) return a * b >> width;
  const uint64_t low = low_bits(32);
  const uint64_t middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32);
}

/// The four instructions whose result is a struct of a low and a high part.
void extended(Execution& e) {
  const View left = e.arg(0), right = e.arg(1);
  const uint64_t mask = mask_of(left.format);
  for (uint32_t i = 0; i < left.size; ++i) {
    const uint64_t a = left[i].bits, b = right[i].bits;
    uint64_t low = a * b;
    uint64_t high = high_product(a, b, info(left.format).bits);
    if (e.step.op == Op::IAddCarry) {
      low = a + b;
      high = (low & mask) < a;
    } else if (e.step.op == Op::ISubBorrow) {
      low = a - b;
      high = a < b;
    } else if (e.step.op == Op::SMulExtended) {
      high -= (left.as_signed(i) < 0 ? b : 0) + (right.as_signed(i) < 0 ? a : 0);
    }
    const uint8_t flags = left[i].flags | right[i].flags;
    e.set(i, flagged(known(low & mask), flags));
    e.set(left.size + i, flagged(known(high & mask), flags));
  }
}

uint64_t add_saturating(Format format, bool is_signed, uint64_t a, uint64_t b) {
  const uint64_t mask = mask_of(format), sign = mask / 2 + 1;
  const uint64_t sum = (a + b) & mask;
  if (!is_signed) return sum < a ? mask : sum;
  if (!((sum ^ a) & (sum ^ b) & sign)) return sum;
  return a & sign ? sign : sign - 1;
}

void integer_dot(Execution& e) {
  const Op op = e.step.op;
  const bool left_signed = op != Op::UDot && op != Op::UDotAccSat;
  const bool right_signed = op == Op::SDot || op == Op::SDotAccSat;
  const bool packed = e.arg(0).type->kind == Type::Kind::Scalar;  // as four bytes
  uint8_t flags = 0;
  const auto component = [&](const View& vector, uint32_t i, bool is_signed) {
    const Cell cell = vector[packed ? 0 : i];
    flags |= cell.flags;
    const uint64_t bits = packed ? cell.bits >> 8 * i & 0xff : cell.bits;
    const unsigned width = packed ? 8 : info(vector.format).bits;
    return is_signed ? static_cast<uint64_t>(sign_extend(bits, width)) : bits;
  };
  uint64_t sum = 0;
  for (uint32_t i = 0; i < (packed ? 4 : e.arg(0).size); ++i) {
    sum += component(e.arg(0), i, left_signed) * component(e.arg(1), i, right_signed);
  }
  sum &= mask_of(e.format());
  if (op >= Op::SDotAccSat) {
    flags |= e.arg(2)[0].flags;
    sum = add_saturating(e.format(), left_signed, sum, e.arg(2)[0].bits);
  }
  e.set(0, flagged(known(sum), flags));
}

}  // namespace

Real dot(const Execution& e, const View& a, const View& b, uint32_t count, uint64_t first_a,
         uint64_t stride_a, uint64_t first_b) {
  Real sum = e.real(a, first_a) * e.real(b, first_b);
  for (uint32_t i = 1; i < count; ++i) {
    sum = sum + e.real(a, first_a + i * stride_a) * e.real(b, first_b + i);
  }
  return sum;
}

bool bind_composite(Step& step) {
  switch (step.op) {
    case Op::Undef: return bind(step, undefine);
    case Op::PoisonKHR: return bind(step, [](Execution& e) { e.fill(poison()); });
    case Op::FreezeKHR: return bind(step, freeze);
    case Op::CopyObject:
    case Op::CopyLogical:
    case Op::ExpectKHR: return bind(step, copy);
    case Op::ConstantComposite:
    case Op::SpecConstantComposite:
    case Op::CompositeConstruct:
    case Op::ConstantCompositeReplicateEXT:
    case Op::SpecConstantCompositeReplicateEXT:
    case Op::CompositeConstructReplicateEXT: return bind(step, construct);
    case Op::CompositeExtract: return bind(step, extract);
    case Op::CompositeInsert: return bind(step, insert);
    case Op::VectorShuffle: return bind(step, shuffle);
    case Op::VectorExtractDynamic: return bind(step, extract_dynamic);
    case Op::VectorInsertDynamic: return bind(step, insert_dynamic);
    case Op::Select: return bind(step, select);
    case Op::Any: return bind(step, rule_of(Op::LogicalOr), any_or_all);
    case Op::All: return bind(step, rule_of(Op::LogicalAnd), any_or_all);
    case Op::Bitcast: return bind(step, bitcast);
    case Op::Transpose: return bind(step, transpose);
    case Op::Dot:
    case Op::OuterProduct:
    case Op::VectorTimesMatrix:
    case Op::MatrixTimesVector:
    case Op::MatrixTimesMatrix: return bind(step, product);
    case Op::IAddCarry:
    case Op::ISubBorrow:
    case Op::UMulExtended:
    case Op::SMulExtended: return bind(step, extended);
    case Op::SDot:
    case Op::UDot:
    case Op::SUDot:
    case Op::SDotAccSat:
    case Op::UDotAccSat:
    case Op::SUDotAccSat: return bind(step, integer_dot);
    case Op::CooperativeMatrixLengthKHR:
      return bind(step, [](Execution& e) { e.set(0, known(e.arg(0).type->length)); });
    default: return false;
  }
}

}  // namespace spry::interp
