#include "fold/constants.hpp"

namespace spry::ir {
namespace {

/// Appends the lanes of `value`, which must come to `count`. A matrix is two levels deep.
bool read_lanes(const Inst* value, unsigned count, uint64_t* bits, int levels) {
  if (value->op == Op::ConstantNull) return std::fill_n(bits, count, 0), true;
  if (const std::optional<uint64_t> scalar = scalar_bits(value)) return *bits = *scalar, count == 1;

  const bool replicated = value->op == Op::ConstantCompositeReplicateEXT;
  const unsigned members = member_count(value->type);
  if ((value->op != Op::ConstantComposite && !replicated) || levels == 0) return false;
  if (members == 0 || count % members != 0) return false;
  for (unsigned i = 0, each = count / members; i < members; ++i) {
    if (!read_lanes(value->arg(replicated ? 0 : i), each, bits + size_t{i} * each, levels - 1))
      return false;
  }
  return true;
}

Inst* make_null(Module& module, Inst* type) {
  return is_scalar(type) && width_of(type) <= 64 ? make_scalar(module, type, 0)
                                                 : module.intern(Op::ConstantNull, type);
}

Inst* make_vector(Module& module, Inst* type, const uint64_t* bits) {
  if (!is_vector(type)) return make_scalar(module, type, *bits);
  Inst* lanes[kMaxLanes];
  for (uint32_t i = 0; i < lanes_of(type); ++i)
    lanes[i] = make_scalar(module, type->arg(0), bits[i]);
  return module.intern(Op::ConstantComposite, type, Insts(lanes, lanes_of(type)));
}

}  // namespace

bool set_shape(Constant& constant, const Inst* type) {
  const uint32_t columns = type->op == Op::TypeMatrix ? type->literal(0) : 1;
  if (type->op == Op::TypeMatrix) type = type->arg(0);
  const uint32_t lanes = columns * lanes_of(type);
  if (is_vector(type)) type = type->arg(0);
  const uint32_t width = type->op == Op::TypeBool ? 1 : type->literal(0);
  if (!is_scalar(type) || lanes > kMaxLanes || width - 1 >= 64) return false;

  constant.type = ScalarType::of(type->op, width, type->literal_count != 1);
  constant.lanes = uint8_t(lanes);
  constant.columns = uint8_t(columns);
  return true;
}

bool read_constant(const Inst* value, Constant& constant) {
  return value->is(kConstant) && set_shape(constant, value->type) &&
         read_lanes(value, constant.lanes, constant.bits, 2);
}

Inst* make_scalar(Module& module, Inst* type, uint64_t bits) {
  if (type->op == Op::TypeBool)
    return module.intern(bits & 1 ? Op::ConstantTrue : Op::ConstantFalse, type);
  const uint32_t width = type->literal(0);
  bits &= all_ones(width);
  // A narrow signed constant is sign-extended in its word.
  if (type->op == Op::TypeInt && type->literal(1)) bits = uint64_t(sign_extend(bits, width));
  const uint32_t words[] = {uint32_t(bits), uint32_t(bits >> 32)};
  return module.intern(Op::Constant, type, {}, Literals(words, width > 32 ? 2 : 1));
}

Inst* make_constant(Module& module, Inst* type, const Constant& constant) {
  if (type->op != Op::TypeMatrix) return make_vector(module, type, constant.bits);
  Inst* columns[kMaxLanes];
  for (size_t i = 0; i < constant.columns; ++i) {
    columns[i] = make_vector(module, type->arg(0), constant.bits + i * lanes_of(type->arg(0)));
  }
  return module.intern(Op::ConstantComposite, type, Insts(columns, constant.columns));
}

Inst* make_splat(Module& module, Inst* type, uint64_t bits) {
  Constant constant;
  if (!set_shape(constant, type) || type->op == Op::TypeMatrix) return nullptr;
  std::fill_n(constant.bits, constant.lanes, bits);
  return make_vector(module, type, constant.bits);
}

Inst* unset_value(Module& module, Inst* type) {
  if (has_null(type)) return make_null(module, type);
  // An image or a logical pointer has no zero, and cannot be examined without being used.
  const bool is_handle = !is_plain_data(type) && !is_aggregate(type) && !type->has(kStorageOnly);
  return is_handle && module.facts.shader ? module.unread(type) : module.undef(type);
}

Inst* held_value(Module& module, Inst* value) {
  const bool unsets = value->op == Op::Undef && !value->has(kDontCare) && has_null(value->type);
  return unsets ? make_null(module, value->type) : value;
}

std::optional<uint64_t> splat_bits(const Inst* value) {
  if (!value->is(kConstant)) return std::nullopt;
  if (!is_vector(value->type)) return scalar_bits(value);
  Constant constant;
  if (!read_constant(value, constant) || !constant.is_splat_of(constant.bits[0]))
    return std::nullopt;
  return constant.bits[0];
}

Inst* constant_member(Module& module, Inst* composite, uint32_t index) {
  if (index >= member_count(composite->type)) return nullptr;
  Inst* type = member_type(composite->type, index);
  if (!type->is(kType)) return nullptr;
  if (composite->has(kDontCare)) return module.filler(type);
  switch (composite->op) {
    case Op::ConstantComposite:
    case Op::SpecConstantComposite:
      return index < composite->arg_count ? composite->arg(index) : nullptr;
    case Op::ConstantCompositeReplicateEXT:
    case Op::SpecConstantCompositeReplicateEXT: return composite->arg(0);
    case Op::Undef: return module.undef(type);
    case Op::ConstantNull: return make_null(module, type);
    default: return nullptr;
  }
}

}  // namespace spry::ir
