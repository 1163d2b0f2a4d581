#include "ir/types.hpp"

namespace spry::ir {
namespace {

constexpr int kMaxNesting = 32;

// `steps` bounds the work on a type that names one struct many times at many levels.
bool is_plain_data(const Inst* type, int depth, int& steps) {
  if (depth > kMaxNesting || --steps < 0) return false;
  switch (type->op) {
    case Op::TypeBool:
    case Op::TypeInt:
    case Op::TypeFloat:
    case Op::TypeVector:
    case Op::TypeMatrix:
    case Op::TypeVectorIdEXT:
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV:
    case Op::TypeTensorLayoutNV:
    case Op::TypeTensorViewNV: return true;
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR:
      return StorageClass(type->literal(0)) == StorageClass::PhysicalStorageBuffer;
    case Op::TypeArray: return is_plain_data(type->arg(0), depth + 1, steps);
    case Op::TypeStruct:
      for (const Inst* member : type->each_arg()) {
        if (!is_plain_data(member, depth + 1, steps)) return false;
      }
      return true;
    default: return false;
  }
}

}  // namespace

bool is_plain_data(const Inst* type) {
  int steps = 20000;
  return !type->has(kStorageOnly) && is_plain_data(type, 0, steps);
}

}  // namespace spry::ir
