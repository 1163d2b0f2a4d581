// What the signatures leave open about arithmetic, bit, relational and conversion instructions.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;

bool check_select(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const Type& condition = m.type_of(n, 3);
  const bool composites = m.version >= 0x10400;
  if (result.is_pointer()) {
    if (m.addressing == AddressingModel::Logical &&
        !m.has(Capability::VariablePointersStorageBuffer)) {
      return m.fail(n, "selecting a pointer needs a VariablePointers capability");
    }
  } else if (is_any(result.op, Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage)) {
    if (!m.has(Capability::BindlessTextureNV) && !m.options.before_hlsl_legalization) {
      return m.fail(n, "images and samplers cannot be selected");
    }
  } else if (!(result.form & kScalarOrVector) &&
             !(composites && is_any(result.op, Op::TypeMatrix, Op::TypeArray, Op::TypeStruct))) {
    return m.fail(n, "the result must be a scalar, a vector or a pointer, or from SPIR-V 1.4",
                  " another composite");
  }
  if (condition.form == kScalar) {
    return result.form != kVector || composites ||
           m.fail(n, "before SPIR-V 1.4, selecting a vector needs a vector condition");
  }
  return (result.form == kVector && result.may_count(condition.count)) ||
         m.fail(n, "a vector condition needs a result with as many components");
}

[[gnu::cold]] bool check_integer_dot(Module& m, const Node& n) {
  const Type& a = m.type_of(n, 3);
  const Type& b = m.type_of(n, 4);
  if (a.form == kScalar) {
    const bool accumulates = n.op >= Op::SDotAccSat;
    const bool packed = n.size == (accumulates ? 7 : 6);
    if (!packed || a.width != 32)
      return m.fail(n, "scalar operands must have 32 bits, and a packed vector format");
    if (n.result_type().width < 8) return m.fail(n, "the result must have at least 8 bits");
    return m.has(Capability::DotProductInput4x8BitPacked) ||
           m.fail(n, "scalar operands need the capability DotProductInput4x8BitPacked");
  }
  if (!m.has(Capability::DotProductInputAll) &&
      !(a.width == 8 && a.count == 4 && m.has(Capability::DotProductInput4x8Bit))) {
    return m.fail(n, "these vectors need the capability DotProductInputAll");
  }
  const bool mixed = is_any(n.op, Op::SUDot, Op::SUDotAccSat);
  const bool is_unsigned = is_any(n.op, Op::UDot, Op::UDotAccSat);
  if (((mixed || is_unsigned) && b.kind != kUnsigned) || (is_unsigned && a.kind != kUnsigned)) {
    return m.fail(n, "the components of an unsigned operand must have a signedness of 0");
  }
  return n.result_type().width >= a.width ||
         m.fail(n, "the result must be at least as wide as the components");
}

[[gnu::cold]] bool check_mixed_dot(Module& m, const Node& n) {
  using enum Capability;
  const Capability wanted = m.type_of(n, 3).kind == kBFloat  ? DotProductBFloat16AccVALVE
                            : n.op == Op::FDot2MixAcc32VALVE ? DotProductFloat16AccFloat32VALVE
                                                             : DotProductFloat16AccFloat16VALVE;
  return m.has(wanted) || m.fail(n, "these operands need the capability ", wanted);
}

/// The conversions between pointers and integers need a pointer that has an address.
bool check_address(Module& m, const Node& n, const Type& pointer, const Type& integer) {
  if (m.addressing == AddressingModel::Logical)
    return m.fail(n, "a logical pointer has no address");
  const bool gathered = pointer.form == kVector && m.has(Capability::MaskedGatherScatterINTEL);
  if (gathered)
    return (integer.is(kInt, kVector) && integer.count == pointer.count) ||
           m.fail(n, integer, " must have an integer for each pointer");
  if (!pointer.is_pointer()) return m.fail(n, pointer, " must be a pointer type");
  if (!integer.is(n.op == Op::ConvertPtrToU ? kUnsigned : kInt)) {
    return m.fail(n, integer, " must be an unsigned integer scalar");
  }

  if (m.addressing != AddressingModel::PhysicalStorageBuffer64) return true;
  if (pointer.storage != StorageClass::PhysicalStorageBuffer) {
    return m.fail(n, "the pointer must be into PhysicalStorageBuffer");
  }
  return !m.vulkan || integer.width == 64 ||
         m.fail(n, Vuid{"PhysicalStorageBuffer64-04710"}, "the integer must have 64 bits");
}

[[gnu::cold]] bool check_generic_cast(Module& m, const Node& n) {
  using enum StorageClass;
  const Type& result = n.result_type();
  const Type& operand = m.type_of(n, 3);
  const Type& generic = n.op == Op::PtrCastToGeneric ? result : operand;
  const Type& specific = n.op == Op::PtrCastToGeneric ? operand : result;
  if (generic.storage != Generic) return m.fail(n, generic, " must point into Generic");
  if (!is_any(specific.storage, Workgroup, CrossWorkgroup, Function, CodeSectionINTEL)) {
    return m.fail(n, specific, " must point into Workgroup, CrossWorkgroup or Function");
  }
  if (n.op == Op::GenericCastToPtrExplicit && result.storage != StorageClass(n.word(4))) {
    return m.fail(n, "the result must point into ", StorageClass(n.word(4)));
  }
  return result.element == operand.element || m.fail(n, "both must point to the same type");
}

bool check_bitcast(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const Type& operand = m.type_of(n, 3);
  for (const Type* type : {&result, &operand}) {
    if (type->is_pointer() || type->is(kNumber, kScalarOrVector | kCooperativeMatrix)) continue;
    return m.fail(n, *type, " must be a pointer, or a numerical scalar or vector");
  }
  if (result.is_pointer() && operand.is_pointer()) {
    return result.storage == operand.storage ||
           m.strict(n, "both pointers must have the same storage class");
  }
  if (result.is_pointer() || operand.is_pointer()) {
    const Type& other = result.is_pointer() ? operand : result;
    const bool vectors = m.version >= 0x10500 || m.has_extension("SPV_KHR_physical_storage_buffer");
    if (!other.is(kInt) && !(vectors && other.is32(kInt, kVector))) {
      return m.fail(n, "a pointer is cast to a pointer or an integer, or from SPIR-V 1.5 to a",
                    " vector of 32-bit integers");
    }
    return true;
  }
  if (result.form == kCooperativeMatrix || operand.form == kCooperativeMatrix) {
    return (same_shape(m, result, operand) && result.width == operand.width) ||
           m.fail(n, "both must be cooperative matrices of the same shape and component width");
  }
  return !result.count || !operand.count ||
         uint64_t{result.width} * result.count == uint64_t{operand.width} * operand.count ||
         m.fail(n, result, " and ", operand, " must have the same number of bits");
}

}  // namespace

bool check_arithmetic(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const auto operand = [&](size_t i) -> const Type& { return m.type_of(n, 3 + i); };
  const auto rows = [](const Type& matrix) { return matrix.element->count; };
  const auto dimensions = [&](bool agree) {
    return agree || m.fail(n, "the dimensions of the operands and the result do not agree");
  };
  switch (n.op) {
    case Op::Select: return check_select(m, n);
    case Op::FMul:
    case Op::IMul:
      return usually(result.op != Op::TypeCooperativeMatrixNV) ||
             m.fail(n, "an OpTypeCooperativeMatrixNV cannot be multiplied by elements");
    case Op::MatrixTimesScalar:
      return !result.contains(kHoldsEncodedFloat) ||
             m.strict(n, "floats with an encoding cannot be multiplied");
    case Op::FDot2MixAcc32VALVE:
    case Op::FDot2MixAcc16VALVE: return check_mixed_dot(m, n);
    case Op::VectorTimesMatrix:
      return dimensions(operand(0).count == rows(operand(1)) && result.count == operand(1).count);
    case Op::MatrixTimesVector:
      return dimensions(result.count == rows(operand(0)) && operand(1).count == operand(0).count);
    case Op::MatrixTimesMatrix:
      return dimensions(rows(result) == rows(operand(0)) && result.count == operand(1).count &&
                        operand(0).count == rows(operand(1)));
    case Op::OuterProduct:
      return dimensions(rows(result) == operand(0).count && result.count == operand(1).count);
    case Op::Dot:
      return result.kind != kBFloat || m.has(Capability::BFloat16DotProductKHR) ||
             m.fail(n, "this type needs the capability BFloat16DotProductKHR");
    case Op::IAddCarry:
    case Op::ISubBorrow:
    case Op::UMulExtended:
    case Op::SMulExtended:
      return (result.count == 2 && m.member(result, 0) == operand(0) &&
              m.member(result, 1) == operand(0)) ||
             m.fail(n, "the result must have two members of type ", operand(0));
    case Op::BitFieldInsert:
    case Op::BitFieldSExtract:
    case Op::BitFieldUExtract:
    case Op::BitReverse:
    case Op::BitCount:
      return !m.vulkan || operand(0).width == 32 || m.options.allow_vulkan_32_bit_bitwise ||
             m.fail(n, Vuid{"VUID-RuntimeSpirv-None-10824"},
                    "the base must have 32-bit components");
    case Op::SDot:
    case Op::UDot:
    case Op::SUDot:
    case Op::SDotAccSat:
    case Op::UDotAccSat:
    case Op::SUDotAccSat: return check_integer_dot(m, n);
    case Op::CooperativeMatrixMulAddKHR:
    case Op::CooperativeMatrixReduceNV: return check_cooperative(m, n);
    default: return true;
  }
}

bool check_conversion(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const Type& operand = m.type_of(n, 3);
  if (result.contains(m.storage_only) && !is_any(n.op, Op::FConvert, Op::UConvert, Op::SConvert)) {
    return m.fail(n, "without Int8, Int16 or Float16, only a change of width can give ", result);
  }
  switch (n.op) {
    case Op::FConvert:
      if (result.scalar == operand.scalar) return m.fail(n, "the component types must differ");
      [[fallthrough]];
    case Op::ConvertFToU:
    case Op::ConvertFToS:
    case Op::ConvertSToF:
    case Op::ConvertUToF:
    case Op::UConvert:
    case Op::SConvert: {
      // An accumulator may become an A or a B matrix as it is converted.
      const bool any_use = m.has(Capability::CooperativeMatrixConversionsNV) &&
                           m.integer(*operand.node, 6).value_or(2) == 2;
      return same_shape(m, result, operand, any_use) ||
             m.fail(n, "the operand must have the shape of ", result, ", but has type ", operand);
    }
    case Op::ConvertPtrToU: return check_address(m, n, operand, result);
    case Op::ConvertUToPtr: return check_address(m, n, result, operand);
    case Op::PtrCastToGeneric:
    case Op::GenericCastToPtr:
    case Op::GenericCastToPtrExplicit: return check_generic_cast(m, n);
    case Op::Bitcast: return check_bitcast(m, n);
    default: return check_cooperative(m, n);
  }
}

}  // namespace spry::validation
