// Lengths and sizes that may depend on specialization constants.
#pragma once

#include "fold/constant_store.hpp"
#include "reflect/context.hpp"

namespace spry::reflection {

/// The result of arithmetic on `a` and `b`, which gave `value` unless it overflowed.
inline Size combine(const Size& a, const Size& b, uint64_t value, bool overflowed = false) {
  const bool known = a.known && b.known && !overflowed;
  return {known ? value : 0, known, a.specializable || b.specializable};
}
inline Size plus(const Size& a, const Size& b) {
  return combine(a, b, a.value + b.value, a.value > UINT64_MAX - b.value);
}
inline Size times(const Size& a, const Size& b) {
  if (b.value == 1 && !b.specializable) return a;
  return combine(a, b, a.value * b.value, b.value && a.value > UINT64_MAX / b.value);
}
inline Size larger(const Size& a, const Size& b) {
  return combine(a, b, std::max(a.value, b.value));
}
inline Size aligned(const Size& size, uint32_t alignment) {
  const uint64_t rest = size.value % alignment;
  return plus(size, {rest ? alignment - rest : 0});
}
/// For what Vulkan counts in 32 bits.
inline Size narrowed(const Size& size) {
  return size.value > UINT32_MAX ? combine(size, size, 0, true) : size;
}

/// The values of a module's constants.
class Values {
 public:
  explicit Values(Context& context);

  /// Lists the specialization constants, and computes all that follows from their values.
  Result<void> specialize(std::span<const std::string> settings, const Specialization& given);

  /// Zero if it has no value.
  uint64_t bits_of(ir::Inst* constant) const;
  /// A constant that must be at least 1.
  Size length_of(ir::Inst* constant) const;
  /// Likewise for a component of a vector.
  Size length_of(ir::Inst* vector, uint32_t index) const;

 private:
  void fold(ir::Inst* inst);
  Size length(const ir::Inst* value, const ir::Inst* source) const;

  Context& context_;
  uint64_t members_left_;
  ir::ConstantStore store_;
  /// What a host can change, with its SpecId if it is just that constant.
  ir::InstMap<std::optional<uint32_t>> specializable_;
};

}  // namespace spry::reflection
