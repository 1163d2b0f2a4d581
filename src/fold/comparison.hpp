// A comparison of integers as the set of orders in which it holds.
#pragma once

#include "fold/constants.hpp"

namespace spry::ir {

/// From `low` to `high`, both included. Signed values have their sign bit flipped, so that they
/// are in order as unsigned ones.
struct Range {
  uint64_t low;
  uint64_t high;
};

struct Comparison {
  enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kAny = 7 };

  const Inst* left;
  const Inst* right;  // a constant is here, unless both are
  unsigned outcomes;
  bool is_signed;

  static std::optional<Comparison> of(const Inst* inst) {
    // From OpIEqual on. After the first two, each has an unsigned and a signed opcode.
    constexpr unsigned kOutcomes[] = {kGreater, kGreater | kEqual, kLess, kLess | kEqual};
    if (inst->op < Op::IEqual || inst->op > Op::SLessThanEqual) return std::nullopt;
    const unsigned row = unsigned(inst->op) - unsigned(Op::IEqual);
    const unsigned equality = row == 0 ? unsigned(kEqual) : kLess | kGreater;
    const Comparison result = {inst->arg(0), inst->arg(1),
                               row < 2 ? equality : kOutcomes[row / 2 - 1], row >= 2 && row % 2};
    return result.left->is(kConstant) ? result.mirrored() : result;
  }

  bool is_equality() const { return !(outcomes & kLess) == !(outcomes & kGreater); }
  Comparison negated() const { return {left, right, outcomes ^ kAny, is_signed}; }
  Comparison mirrored() const {
    return {right, left, is_equality() ? outcomes : outcomes ^ (kLess | kGreater), is_signed};
  }

  /// Its value, if the operands are known to be in one of the `possible` orders.
  std::optional<bool> given(unsigned possible) const {
    if ((possible & outcomes) && (possible & ~outcomes)) return std::nullopt;
    return (possible & outcomes) != 0;
  }
  /// Likewise, if the left one is in `range` and the right one is a constant.
  std::optional<bool> given(Range range) const {
    const std::optional<uint64_t> limit = bound();
    if (!limit) return std::nullopt;
    return given((range.low < *limit ? unsigned(kLess) : 0) |
                 (range.low <= *limit && *limit <= range.high ? unsigned(kEqual) : 0) |
                 (range.high > *limit ? unsigned(kGreater) : 0));
  }

  /// The values for which it holds, if the right operand is a constant and they make one range.
  std::optional<Range> range_of_left() const {
    const std::optional<uint64_t> limit = bound();
    const uint64_t top = all_ones(width_of(right->type));
    if (!limit || outcomes == (kLess | kGreater) || (outcomes == kLess && *limit == 0) ||
        (outcomes == kGreater && *limit == top))
      return std::nullopt;
    const uint64_t gap = !(outcomes & kEqual);
    return Range{outcomes & kLess ? 0 : *limit + gap, outcomes & kGreater ? top : *limit - gap};
  }

  /// What is flipped in the values of a range.
  uint64_t bias() const { return is_signed ? all_ones(width_of(right->type)) / 2 + 1 : 0; }

 private:
  std::optional<uint64_t> bound() const {
    const std::optional<uint64_t> bits = right->is(kConstant) ? splat_bits(right) : std::nullopt;
    return bits ? std::optional(*bits ^ bias()) : std::nullopt;
  }
};

}  // namespace spry::ir
