// Lengths and sizes that may depend on specialization constants.
#pragma once

#include <memory>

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

/// Nothing unless `type` is a bool or a number.
std::optional<SpecKind> number_of(const Def& type);

struct Value {
  uint64_t bits = 0;  // zero if it has none
  bool is_negative = false;
  bool specializable = false;
  std::optional<uint32_t> spec_id = std::nullopt;  // of the constant that it equals
};

class Computed;

/// The values of a module's constants.
class Values {
 public:
  explicit Values(Context& context);
  ~Values();

  /// Lists the specialization constants, and takes their values.
  Result<void> specialize(std::span<const std::string> settings, const Specialization& given);

  /// Of a constant that is not computed.
  Value scalar(const Def& constant) const;
  /// Of a scalar, or of one component of a vector.
  Value value_of(uint32_t id, std::optional<uint32_t> component = std::nullopt);
  /// Likewise, where it must be at least 1.
  Size length_of(uint32_t id, std::optional<uint32_t> component = std::nullopt);

 private:
  Context& context_;
  std::span<std::optional<uint64_t>> given_;  // for each specialization constant
  std::unique_ptr<Computed> computed_;
};

}  // namespace spry::reflection
