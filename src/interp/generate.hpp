// The values that nobody gave: inputs, and the contents of sampled images.
#pragma once

#include "interp/interpreter.hpp"

namespace spry::interp {

/// A function of the seed, the style and the place. `literals` are for Style::Constants.
/// `flushes` asks for more denormals among extreme floats, to show an operation that is lost.
uint64_t generate(const Inputs& inputs, Key key, uint64_t offset, Format format,
                  std::span<const Scalar> literals, bool flushes = false);

/// An arbitrary function of a list of scalars. It is smooth in the floats, so that operands that
/// agree within a tolerance give results that do too.
class Signature {
 public:
  explicit Signature(uint64_t seed) : hash_(seed) {}

  void add(uint64_t number) { hash_ = mix(hash_, number); }
  void add(Scalar scalar);

  /// A float between 0 and 1, or an integer from 1 to 8.
  Cell value(Format format, uint32_t component) const;

 private:
  uint64_t hash_;
  double phase_ = 0;
  uint8_t flags_ = 0;
  Slack slack_;
};

}  // namespace spry::interp
