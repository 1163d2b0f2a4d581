// Ranges of differences, from dominating comparisons. Where x <= y and y <= x + k both hold, the
// sum has not wrapped, and y - x is between 0 and k; a strict comparison takes one from its end. An
// edge on which the range is empty is never taken, and a range of one value gives the difference.
//
// Kernels that work in tiles of k have this shape around their last, partial tile. Once k is known
// to be small, that code goes, or its loops get a trip count.
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Of the comparisons that dominate a block, the nearest so many are looked at.
constexpr int kMaxFacts = 8;

/// low < high, or low <= high, holds in a block and those that it dominates.
struct Fact {
  Inst* low;
  Inst* high;
  bool is_strict;
  bool is_signed;
  const Fact* outer;
};

/// minuend - subtrahend is in [least, most], which may be empty.
struct Difference {
  const Inst* minuend;
  const Inst* subtrahend;
  int64_t least;
  int64_t most;
};

/// What the only edge into the block tells about two integers that are not constant.
std::optional<Fact> fact_on_entry(const Block* block) {
  if (block->preds.size() != 1 || !block->reachable) return std::nullopt;
  const Inst* branch = block->preds[0]->terminator();
  const Inst* test = branch->arg(0);
  if (branch->op != Op::BranchConditional || branch->arg(1) == branch->arg(2) ||
      test->op < Op::UGreaterThan || test->op > Op::SLessThanEqual || test->has(kDecorationFlags) ||
      !test->arg(0)->block || !test->arg(1)->block)
    return std::nullopt;
  // These opcodes go >, >=, <, <=, each unsigned and then signed.
  const uint32_t kind = uint32_t(test->op) - uint32_t(Op::UGreaterThan);
  const bool holds = branch->arg(1) == block->label;
  const bool ascends = bool(kind & 4) == holds;
  return Fact{test->arg(!ascends), test->arg(ascends), bool(kind & 2) != holds, bool(kind & 1)};
}

/// A value as a base and a constant that is added to it.
std::pair<const Inst*, uint64_t> split_sum(const Inst* value) {
  const std::optional<uint64_t> addend = value->op == Op::IAdd && !value->has(kDecorationFlags)
                                             ? scalar_bits(value->arg(1))
                                             : std::nullopt;
  return {addend ? value->arg(0) : value, addend.value_or(0)};
}

/// From x <= y below, and y <= x + k above.
std::optional<Difference> between(const Fact& below, const Fact& above) {
  if (below.high != above.low || below.is_signed != above.is_signed) return std::nullopt;
  const auto [base, start] = split_sum(below.low);
  const auto [other_base, end] = split_sum(above.high);
  const uint32_t width = width_of(below.low->type);
  const uint64_t k = (end - start) & all_ones(width);
  if (base != other_base || k >= sign_bit(width)) return std::nullopt;
  return Difference{below.high, below.low, below.is_strict, int64_t(k) - above.is_strict};
}

/// A range with at most one value, from `fact` and one around it.
std::optional<Difference> find_narrow_range(const Fact& fact) {
  const Fact* other = fact.outer;
  for (int i = 0; other && i < kMaxFacts; ++i, other = other->outer) {
    for (const std::optional<Difference>& range : {between(fact, *other), between(*other, fact)}) {
      if (range && range->least >= range->most) return range;
    }
  }
  return std::nullopt;
}

bool replace_subtractions(Context& context, const Block* block, const Difference& known) {
  bool changed = false;
  for (Inst* inst : block->insts) {
    if (inst->op != Op::ISub || inst->arg(0) != known.minuend || inst->arg(1) != known.subtrahend)
      continue;
    Inst* value = make_splat(context.module, inst->type, uint64_t(known.least));
    if (!value || !context.fuel.spend()) continue;
    replace(inst, value);
    changed = true;
  }
  return changed;
}

}  // namespace

bool propagate_differences(Context& context, Function& function) {
  struct Known {
    const Fact* facts = nullptr;
    const Difference* difference = nullptr;  // the nearest that has one value
  };
  Arena& scratch = context.scratch;
  const std::span<Known> by_block = scratch.array<Known>(function.blocks.size());
  bool changed = false;
  for (const Block* block : function.blocks) {
    Known& known = by_block[block->index];
    if (block->idom) known = by_block[block->idom->index];
    if (std::optional<Fact> fact = fact_on_entry(block)) {
      fact->outer = known.facts;
      known.facts = &(*scratch.make<Fact>() = *fact);
      const std::optional<Difference> range = find_narrow_range(*fact);
      if (range && range->least == range->most) {
        known.difference = &(*scratch.make<Difference>() = *range);
      } else if (range && context.fuel.spend()) {
        const Inst* branch = block->preds[0]->terminator();
        branch->set_arg(0, context.module.boolean(branch->arg(1) != block->label));
        changed = true;
      }
    }
    if (known.difference) changed |= replace_subtractions(context, block, *known.difference);
  }
  return changed;
}

}  // namespace spry::opt
