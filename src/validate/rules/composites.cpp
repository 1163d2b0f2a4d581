// Making, taking apart and copying composites, and declaring constants.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

bool is_composite(const Type& type) {
  return (type.form & ~kScalar) || is_any(type.op, Op::TypeArray, Op::TypeStruct);
}

bool check_whole(Module& m, const Node& n) {
  return is_composite(n.result_type()) || m.fail(n, "the result must be a composite");
}

/// The type that the literal indices from `word` on select, or null after an error.
const Type* follow_indices(Module& m, const Node& n, size_t word, const Type* type) {
  if (n.size - word > m.options.limits.access_chain_indexes || n.size == word) {
    m.fail(n, n.size == word ? ErrorCode::Invalid : ErrorCode::Limit, n.op, " has between 1 and ",
           m.options.limits.access_chain_indexes, " indices");
    return nullptr;
  }
  for (; word < n.size; ++word) {
    const uint32_t index = n.word(word);
    if (!is_composite(*type) && !type->is_array()) {
      m.fail(n, "there are too many indices: ", *type, " is not a composite");
      return nullptr;
    }
    if (index >= type->count && (type->count || type->is_struct())) {
      m.fail(n, "the index ", index, " is out of bounds: ", *type, " has ", type->count, " parts");
      return nullptr;
    }
    type = type->is_struct() ? &m.member(*type, index) : type->element;
  }
  return type;
}

/// For instructions that list one constituent for each part of the result.
bool check_constituents(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const uint32_t given = n.size - 3u;
  const uint32_t wanted = result.form == kCooperativeMatrix ? 1 : result.count;
  if (rarely(given != wanted) && (wanted || result.is_struct())) {
    return m.fail(n, result, " needs ", wanted, " constituents, not ", given);
  }
  for (uint32_t i = 0; i < given; ++i) {
    const Type& part = rarely(result.is_struct()) ? m.member(result, i) : *result.element;
    if (m.type_of(n, size_t{3} + i) == part) continue;
    return m.fail(n, "constituent ", i, " must have type ", part, ", not ",
                  m.type_of(n, size_t{3} + i));
  }
  return true;
}

[[gnu::cold]] bool check_replicate(Module& m, const Node& n) {
  const Type& result = n.result_type();
  if (result.op == Op::TypeTensorARM) return check_tensor_constituents(m, n);
  if (!check_whole(m, n)) return false;
  const Type& value = m.type_of(n, 3);
  for (uint32_t i = 0; i < (result.is_struct() ? result.count : 1); ++i) {
    const Type& part = result.is_struct() ? m.member(result, i) : *result.element;
    if (value != part) return m.fail(n, "the value must have type ", part, ", not ", value);
  }
  return true;
}

bool check_vector_construct(Module& m, const Node& n) {
  const Type& result = n.result_type();
  if (n.size < 5 && result.op == Op::TypeVector && !m.has(Capability::LongVectorEXT)) {
    return m.fail(n, "a vector is made of at least two constituents");
  }
  uint64_t total = 0;
  bool known = result.count != 0;
  for (size_t word = 3; word < n.size; ++word) {
    const Type& part = m.type_of(n, word);
    if (!(part.form & kScalarOrVector) || part.scalar != result.scalar) {
      return m.fail(n, m.def(n, word), " must be a scalar or vector of ", *result.scalar);
    }
    total += part.count;
    known &= part.count != 0;
  }
  return !known || total == result.count ||
         m.fail(n, "the constituents have ", total, " components, but ", result, " has ",
                result.count);
}

bool check_shuffle(Module& m, const Node& n) {
  const Type& result = n.result_type();
  if (n.size - 5u != result.count) {
    return m.fail(n, result, " needs ", result.count, " components, not ", n.size - 5u);
  }
  const uint64_t available = uint64_t{m.type_of(n, 3).count} + m.type_of(n, 4).count;
  for (const uint32_t component : n.words().subspan(5)) {
    if (component < available || component == ~0u) continue;
    return m.fail(n, "the component ", component, " is out of bounds: the operands have ",
                  available);
  }
  return true;
}

bool check_parts_are_constant(Module& m, const Node& n, bool may_specialize) {
  for (size_t word = 3; word < n.size; ++word) {
    const Node& part = m.def(n, word);
    if (usually(part.op == Op::Constant) || part.is_undefined()) continue;
    if (!part.is_constant()) return m.fail(n, part, " must be a constant or an OpUndef");
    if (!may_specialize && part.is_spec_constant()) {
      return m.fail(n, part, " is a specialization constant, so the composite must be one too");
    }
  }
  return true;
}

bool check_constant_type(Module& m, const Node& n) {
  return !n.result_type().contains(m.storage_only) ||
         m.fail(n, "a constant of ", n.result_type(),
                " needs the capability Int8, Int16 or Float16");
}

[[gnu::cold]] bool check_data(Module& m, const Node& n) {
  const Type& array = n.result_type();
  if (array.op != Op::TypeArray || !array.element->is(kInt))
    return m.fail(n, "the result must be an array of integers");
  if (m.decorations_of(array).has(Decoration::ArrayStride))
    m.strict(n, "the array must not have an ArrayStride");
  const uint64_t words = (uint64_t{array.count} * array.element->width + 31) / 32;
  return (array.count ? n.size - 3u == words : n.size > 3) ||
         m.fail(n, "the data must fill the array exactly");
}

bool is_spec_operation(const Module& m, Op op) {
  using enum Op;
  if (op == QuantizeToF16) return m.is_shader();
  if (op == UConvert) {
    return m.version >= 0x10400 || m.has(spry::Capability::Kernel) ||
           m.has_extension("SPV_AMD_gpu_shader_int16");
  }
  if (is_any(op, SConvert, FConvert, SNegate, IAdd, ISub, IMul, UDiv, SDiv, UMod, SRem, SMod,
             VectorShuffle, CompositeExtract, CompositeInsert, CooperativeMatrixLengthKHR,
             CooperativeMatrixLengthNV) ||
      (op >= LogicalEqual && op <= SLessThanEqual) || (op >= ShiftRightLogical && op <= Not)) {
    return true;
  }
  return m.has(spry::Capability::Kernel) &&
         is_any(op, ConvertFToS, ConvertSToF, ConvertFToU, ConvertUToF, ConvertPtrToU,
                ConvertUToPtr, GenericCastToPtr, PtrCastToGeneric, Bitcast, FNegate, FAdd, FSub,
                FMul, FDiv, FRem, FMod, AccessChain, InBoundsAccessChain, PtrAccessChain,
                InBoundsPtrAccessChain, UntypedAccessChainKHR, UntypedInBoundsAccessChainKHR,
                UntypedPtrAccessChainKHR, UntypedInBoundsPtrAccessChainKHR);
}

[[gnu::noinline]] bool check_spec_operation(Module& m, const Node& n) {
  const auto op = Op(n.word(3));
  if (!is_spec_operation(m, op))
    return m.fail(n, op, " cannot be a specialization constant's operation here");
  const Signature* signature = kCoreSignatures.find(uint32_t(op));
  if (signature && !check_signature(m, n, *signature)) return false;
  // Without the opcode's word, the operands are where the operation itself has them.
  Node operation = n;
  operation.op = op;
  ++operation.data;
  --operation.size;
  return rule_of(row_of(op))(m, operation);
}

}  // namespace

bool check_composite(Module& m, const Node& n) {
  const Type& result = n.result_type();
  if (result.contains(m.storage_only) && n.op != Op::CopyObject) {
    return m.fail(n, result,
                  " has 8- or 16-bit parts that may only be loaded, stored or converted");
  }
  switch (n.op) {
    case Op::CompositeExtract: {
      const Type* part = follow_indices(m, n, 4, &m.type_of(n, 3));
      return part && (*part == result || m.fail(n, "the result type must be ", *part));
    }
    case Op::CompositeInsert: {
      const Type* part = follow_indices(m, n, 5, &result);
      return part && (*part == m.type_of(n, 3) || m.fail(n, "the object must have type ", *part));
    }
    case Op::CompositeConstruct:
      if (result.form == kVector) return check_vector_construct(m, n);
      return check_whole(m, n) && check_constituents(m, n);
    case Op::CompositeConstructReplicateEXT: return check_replicate(m, n);
    case Op::VectorShuffle: return check_shuffle(m, n);
    case Op::CopyObject: return result.op != Op::TypeVoid || m.fail(n, "void cannot be copied");
    case Op::CopyLogical:
      return (result != m.type_of(n, 3) && logically_match(m, result, m.type_of(n, 3))) ||
             m.fail(n, result, " and ", m.type_of(n, 3), " must differ, but logically match");
    case Op::Transpose: {
      const Type& matrix = m.type_of(n, 3);
      return (result.count == matrix.element->count && matrix.count == result.element->count) ||
             m.fail(n, "the result's rows must be the operand's columns, and the reverse");
    }
    default: return true;
  }
}

bool check_number(Module& m, const Node& n) {
  const Type& type = n.result_type();
  if (!check_constant_type(m, n)) return false;
  if (!type.is(kNumber)) return m.fail(n, "the result must be an integer or float scalar");
  if (usually((type.width == 32) & (n.size == 4))) return true;
  const uint32_t words = (type.width - 1) / 32 + 1;
  if (n.size - 3u != words) return m.fail(n, "a value of ", type, " takes ", words, " words");
  const uint32_t spare = (0 - type.width) % 32;
  const uint32_t last = n.word(n.size - 1u);
  const uint32_t extended =
      type.kind == kSigned ? uint32_t(int32_t(last << spare) >> spare) : last << spare >> spare;
  return last == extended || m.fail(n, "the bits above the value's ", type.width, " must be ",
                                    type.kind == kSigned ? "copies of its sign" : "zero");
}

bool check_constant(Module& m, const Node& n) {
  const Type& result = n.result_type();
  if (m.decorations_of(n).has(Decoration::BuiltIn)) n.use_flags |= kRestricted;
  if (!check_constant_type(m, n)) return false;
  switch (n.op) {
    case Op::SpecConstant: return check_number(m, n);
    case Op::ConstantTrue:
    case Op::ConstantFalse:
    case Op::SpecConstantTrue:
    case Op::SpecConstantFalse:
      return result.is(kBool) || m.fail(n, "the result must be a Boolean");
    case Op::ConstantComposite:
    case Op::SpecConstantComposite:
      return (rarely(result.op == Op::TypeTensorARM)
                  ? check_tensor_constituents(m, n)
                  : check_whole(m, n) && check_constituents(m, n)) &&
             check_parts_are_constant(m, n, n.op == Op::SpecConstantComposite);
    case Op::ConstantCompositeReplicateEXT:
    case Op::SpecConstantCompositeReplicateEXT:
      return check_replicate(m, n) &&
             check_parts_are_constant(m, n, n.op == Op::SpecConstantCompositeReplicateEXT);
    case Op::ConstantDataKHR:
    case Op::SpecConstantDataKHR: return check_data(m, n);
    case Op::ConstantSampler:
      return result.op == Op::TypeSampler || m.fail(n, "the result must be a sampler");
    case Op::ConstantNull:
      return !result.contains(kHoldsNoNull) || m.fail(n, result, " has no null value");
    case Op::ConstantSizeOfEXT:
      return is_any(m.type(n, 3).op, Op::TypeImage, Op::TypeSampler, Op::TypeBufferEXT,
                    Op::TypeAccelerationStructureKHR, Op::TypeTensorARM) ||
             m.fail(n, m.def(n, 3), " must be a descriptor type");
    case Op::SpecConstantOp: return check_spec_operation(m, n);
    case Op::ConstantFunctionPointerINTEL:
      return (result.is_pointer() && m.def(n, 3).role == Role::Function &&
              *result.element == m.type(m.def(n, 3), 4)) ||
             m.fail(n, "the result must point to the type of the function ", m.def(n, 3));
    default: return true;
  }
}

}  // namespace spry::validation
