#include "analysis/conditions.hpp"

#include "fold/comparison.hpp"
#include "fold/constants.hpp"

namespace spry::analysis {
namespace {

using namespace ir;

constexpr int kMaxAscent = 12;  // in the dominator tree
constexpr int kMaxDepth = 2;    // of the !, && and || in a branch's condition

/// For two comparisons of integers, of which `known` holds.
std::optional<bool> compare(Comparison known, Comparison asked) {
  if (known.left != asked.left) known = known.mirrored();
  if (known.left != asked.left) return std::nullopt;
  if (known.right == asked.right) {
    const bool same_order =
        known.is_signed == asked.is_signed || known.is_equality() || asked.is_equality();
    return same_order ? asked.given(known.outcomes) : std::nullopt;
  }
  if (known.is_equality()) known.is_signed = asked.is_signed;
  if (asked.is_equality()) asked.is_signed = known.is_signed;
  const std::optional<Range> range =
      known.is_signed == asked.is_signed ? known.range_of_left() : std::nullopt;
  return range ? asked.given(*range) : std::nullopt;
}

/// The value of `asked`, if that follows from `known` being `value`.
std::optional<bool> follows(const Inst* known, bool value, const Inst* asked, int depth) {
  if (known == asked) return value;
  if (known->op == Op::LogicalNot && depth > 0)
    return follows(known->arg(0), !value, asked, depth - 1);
  if (known->op == (value ? Op::LogicalAnd : Op::LogicalOr) || known->op == Op::Select) {
    // c ? x : false is true only if both are, and so is c ? x : c.
    const bool is_select = known->op == Op::Select;
    const Inst* otherwise = known->arg(value ? 2 : 1);
    if (depth == 0 || (is_select && otherwise != known->arg(0) && scalar_bits(otherwise) != !value))
      return std::nullopt;
    const std::optional<bool> first = follows(known->arg(0), value, asked, depth - 1);
    return first ? first
                 : follows(known->arg(is_select && !value ? 2 : 1), value, asked, depth - 1);
  }
  if (known->arg(0) != asked->arg(0) && known->arg(0) != asked->arg(1) &&
      known->arg(1) != asked->arg(0))
    return std::nullopt;
  const std::optional<Comparison> fact = Comparison::of(known);
  const std::optional<Comparison> question = Comparison::of(asked);
  if (!fact || !question) return std::nullopt;
  return compare(value ? *fact : fact->negated(), *question);
}

}  // namespace

std::optional<bool> implied_value(const Inst* condition, const Block* block) {
  for (int step = 0; step < kMaxAscent && block->idom; ++step, block = block->idom) {
    const Inst* branch = block->idom->terminator();
    if (block->preds.size() != 1 || branch->op != Op::BranchConditional ||
        branch->arg(1) == branch->arg(2))
      continue;
    const bool was_true = branch->arg(1) == block->label;
    if (const std::optional<bool> value = follows(branch->arg(0), was_true, condition, kMaxDepth))
      return value;
  }
  return std::nullopt;
}

}  // namespace spry::analysis
