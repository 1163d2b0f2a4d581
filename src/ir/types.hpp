// Questions about types, and about the constants that shape them.
#pragma once

#include <optional>

#include "ir/inst.hpp"

namespace spry::ir {

/// The most components of a vector or a matrix that is worked on lane by lane.
inline constexpr uint32_t kMaxLanes = 16;

inline bool is_vector(const Inst* type) {
  return type->op == Op::TypeVector && type->literal(0) <= kMaxLanes;
}
/// A vector with more components, or with a constant for their number. It is no `is_vector`.
inline bool is_long_vector(const Inst* type) {
  return type->op == Op::TypeVectorIdEXT || (type->op == Op::TypeVector && !is_vector(type));
}
/// An image, a sampler, or the two combined.
inline bool is_image(const Inst* type) {
  return type->op >= Op::TypeImage && type->op <= Op::TypeSampledImage;
}
inline bool is_scalar(const Inst* type) {
  return type->op == Op::TypeBool || type->op == Op::TypeInt || type->op == Op::TypeFloat;
}
inline bool is_aggregate(const Inst* type) {
  return type->op == Op::TypeStruct || type->op == Op::TypeArray;
}
inline bool is_array(const Inst* type) {
  return type->op == Op::TypeArray || type->op == Op::TypeRuntimeArray;
}
inline bool is_pointer(const Inst* type) {
  return type->op == Op::TypePointer || type->op == Op::TypeUntypedPointerKHR;
}

/// A vector's component type; any other type itself.
inline Inst* scalar_of(Inst* type) { return is_vector(type) ? type->arg(0) : type; }
inline uint32_t lanes_of(const Inst* type) { return is_vector(type) ? type->literal(0) : 1; }
/// The element type of an array, or of arrays of arrays; any other type itself.
inline const Inst* without_arrays(const Inst* type) {
  for (int depth = 0; depth < 8 && is_array(type); ++depth) type = type->arg(0);
  return type;
}
/// The bits in an integer or float, or in each component of a vector of them.
inline uint32_t width_of(Inst* type) { return scalar_of(type)->literal(0); }

inline StorageClass storage_of(const Inst* pointer) {
  return StorageClass(pointer->type->literal(0));
}
/// Whether no other invocation, and no host, can see such memory.
constexpr bool is_own_memory(StorageClass storage) {
  return storage == StorageClass::Function || storage == StorageClass::Private;
}
/// The type that a pointer value points to; none if it is untyped.
inline Inst* pointee_of(const Inst* pointer) { return pointer->type->arg(0); }

/// The bits of a scalar constant, zero-extended.
inline std::optional<uint64_t> scalar_bits(const Inst* value) {
  switch (value->op) {
    case Op::ConstantTrue: return 1;
    case Op::ConstantFalse: return 0;
    case Op::ConstantNull:
      return is_scalar(value->type) ? std::optional<uint64_t>(0) : std::nullopt;
    case Op::Constant: {
      const uint32_t width = value->type->literal(0);
      if (width > 64) return std::nullopt;
      const uint64_t bits = value->literal(0) | uint64_t{value->literal(1)} << 32;
      return width == 64 ? bits : bits & ((uint64_t{1} << width) - 1);
    }
    default: return std::nullopt;
  }
}

/// Whether `value` is a negative constant of a signed type. A narrow one is sign-extended.
inline bool is_negative(const Inst* value) {
  return value->op == Op::Constant && value->type->op == Op::TypeInt && value->type->literal(1) &&
         value->literal(value->literal_count - 1u) >> 31;
}

/// How many members, elements, columns or components a type has; zero if that is not known.
inline uint32_t member_count(const Inst* type) {
  switch (type->op) {
    case Op::TypeVector:
    case Op::TypeMatrix: return type->literal(0);
    case Op::TypeStruct: return type->arg_count;
    case Op::TypeArray: {
      const uint64_t length = scalar_bits(type->arg(1)).value_or(0);
      return length <= UINT32_MAX ? uint32_t(length) : 0;
    }
    default: return 0;
  }
}

inline Inst* member_type(const Inst* type, uint32_t index) {
  return type->arg(type->op == Op::TypeStruct ? index : 0);
}

/// The value of `index` if it is a constant that selects a member of `type`.
inline std::optional<uint32_t> member_index(const Inst* type, const Inst* index) {
  const std::optional<uint64_t> bits = scalar_bits(index);
  if (!bits || *bits >= member_count(type)) return std::nullopt;
  // Indices are signed.
  if (*bits >> ((index->type->literal(0) - 1) & 63)) return std::nullopt;
  return uint32_t(*bits);
}

/// Whether a value of this type is plain data, which may go through a phi or a variable. Images,
/// samplers and logical pointers are not.
inline bool is_plain_data(const Inst* type) {
  if (type->has(kStorageOnly | kHoldsOpaque)) return false;
  switch (type->op) {
    case Op::TypeVector:
    case Op::TypeVectorIdEXT:
    case Op::TypeMatrix:
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV:
    case Op::TypeTensorLayoutNV:
    case Op::TypeTensorViewNV: return true;
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR:
      return StorageClass(type->literal(0)) == StorageClass::PhysicalStorageBuffer;
    default: return is_scalar(type) || is_aggregate(type);
  }
}

/// Whether a shader may have an OpConstantNull of this type.
inline bool has_null(const Inst* type) {
  return is_plain_data(type) && !is_pointer(type) && !type->has(kLacksNull) &&
         type->op != Op::TypeTensorLayoutNV && type->op != Op::TypeTensorViewNV;
}

/// Whether this is an image, a sampler or the like, or an aggregate that holds one.
inline bool is_opaque(const Inst* type) {
  return !is_plain_data(type) && !is_pointer(type) && !type->has(kStorageOnly) &&
         type->op != Op::TypeVoid;
}

}  // namespace spry::ir
