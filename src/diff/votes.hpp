// Aligns two sequences of instructions, such as two bodies of a function. Each pair of aligned
// instructions then votes for matching the ids that stand in the same places.
#pragma once

#include <vector>

#include "diff/side.hpp"

namespace spry::diffing {

struct Vote {
  Pair ids;
  uint64_t weight;
};

/// With `trust_locals`, the instructions that the present matching makes equal are aligned first.
void cast_votes(const Side& a, const Side& b, Pair sequences, bool trust_locals,
                std::vector<Vote>& votes);

/// Adds up the votes for each pair, and puts the heaviest first.
void tally(std::vector<Vote>& votes);

/// Calls `visit(Pair)` for the ids that two instructions use in the same places.
template <class Visit>
void for_each_use(const Side& a, const Side& b, Pair insts, Visit&& visit) {
  const auto in_a = a.module.operands(a[insts.a]), in_b = b.module.operands(b[insts.b]);
  for (size_t i = 0; i < std::min(in_a.size(), in_b.size()); ++i) {
    const grammar::OperandKind kind = in_a[i].kind;
    if (kind != in_b[i].kind || !grammar::is_id(kind) || kind == grammar::OperandKind::IdResult)
      continue;
    const Pair used = {a.def(a[insts.a].word(in_a[i].offset)),
                       b.def(b[insts.b].word(in_b[i].offset))};
    if (used.a != kUnpaired && used.b != kUnpaired) visit(used);
  }
}

}  // namespace spry::diffing
