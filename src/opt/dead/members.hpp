// Which members of its operands an instruction needs, for some members of its result.
#pragma once

#include <algorithm>

#include "ir/types.hpp"

namespace spry::opt {

/// One bit for each of a composite's first members; the last bit stands for all the rest.
using Members = uint32_t;
inline constexpr Members kAllMembers = ~Members{0};
inline constexpr uint32_t kLastMember = 31;

constexpr Members member_bit(uint32_t index) { return Members{1} << std::min(index, kLastMember); }

inline Members all_members(const ir::Inst* inst) {
  const uint32_t count = member_count(inst->type);
  return count == 0 || count > kLastMember ? kAllMembers : member_bit(count) - 1;
}

/// Whether it may need less than all of an operand, even if all of its result is wanted.
constexpr bool takes_members(Op op) {
  return op == Op::VectorShuffle || op == Op::CompositeExtract || op == Op::CompositeInsert;
}

inline bool has_long_vector(const ir::Inst* inst) {
  if (inst->type->op != Op::TypeVector) return false;
  return is_long_vector(inst->type) ||
         any_of(inst->args(), [](auto arg) { return is_long_vector(arg->type); });
}

/// Calls `visit(i, members)` with what the `wanted` members of `inst` need of each argument.
template <class Visit>
void for_each_need(const ir::Inst* inst, Members wanted, Visit visit) {
  using namespace ir;
  switch (inst->op) {
    case Op::CompositeExtract:
      return visit(0, inst->literal_count ? member_bit(inst->literal(0)) : wanted);
    case Op::CompositeInsert: {
      const Members member = inst->literal_count ? member_bit(inst->literal(0)) : kAllMembers;
      const bool overwrites = inst->literal_count == 1 && inst->literal(0) < kLastMember;
      visit(0, wanted & member ? kAllMembers : 0);
      return visit(1, overwrites ? wanted & ~member & all_members(inst) : wanted);
    }
    case Op::VectorShuffle: {
      if (!is_vector(inst->arg(0)->type)) break;
      const uint32_t first = lanes_of(inst->arg(0)->type);
      Members needs[2] = {};
      for (uint32_t i = 0; i < inst->literal_count; ++i) {
        const uint32_t lane = inst->literal(i);
        if ((wanted & member_bit(i)) && lane != UINT32_MAX)
          needs[lane >= first] |= member_bit(lane >= first ? lane - first : lane);
      }
      visit(0, needs[0]);
      return visit(1, needs[1]);
    }
    case Op::CompositeConstruct:
      if (wanted == kAllMembers || member_count(inst->type) == 0 || has_long_vector(inst)) break;
      for (uint32_t i = 0, lane = 0; i < inst->arg_count; ++i) {
        const Inst* type = inst->arg(i)->type;
        const bool spreads = is_vector(inst->type) && is_vector(type);
        const bool is_needed =
            wanted & member_bit(lane) || (!spreads && !is_scalar(type) && !is_plain_data(type));
        visit(i, spreads ? wanted >> std::min(lane, kLastMember) & (member_bit(lanes_of(type)) - 1)
                 : is_needed ? kAllMembers
                             : 0);
        lane += spreads ? lanes_of(type) : 1;
      }
      return;
    default: break;
  }
  const bool passes_lanes = wanted != kAllMembers &&
                            (inst->op == Op::Phi || (inst->is(kLanewise) && is_vector(inst->type)));
  for (uint32_t i = 0; i < inst->arg_count; ++i) {
    visit(i, passes_lanes && (inst->op == Op::Phi || is_vector(inst->arg(i)->type)) ? wanted
                                                                                    : kAllMembers);
  }
}

}  // namespace spry::opt
