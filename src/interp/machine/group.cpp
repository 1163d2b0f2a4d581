// Barriers, subgroup operations and derivatives. Each runs once for every invocation of a tangle,
// and sees the operands of those that arrived with it.
#include <algorithm>
#include <cmath>

#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

/// The position of the first operand after the scope, which the oldest instructions lack.
size_t first_arg(const Execution& e) {
  return e.step.op < Op::SubgroupBallotKHR || e.step.op == Op::GroupNonUniformRotateKHR;
}

uint32_t own_lane(const Execution& e) { return e.machine().lane_of(e.invocation()); }
uint32_t first_lane(const Execution& e) { return uint32_t(std::countr_zero(e.machine().tangle())); }
uint64_t all_lanes(const Execution& e) { return low_bits(e.machine().inputs().subgroup_size); }

/// The lanes of the aligned group of `size` that this one is in.
uint64_t cluster(const Execution& e, uint64_t size) {
  if (!std::has_single_bit(size) || size > e.machine().inputs().subgroup_size) {
    e.undefined_behaviour("the cluster size is no power of two within the subgroup size");
    return 0;
  }
  return low_bits(size) << (own_lane(e) & ~(size - 1));
}

/// The lanes that an operation's result takes in.
uint64_t lanes_of(const Execution& e, GroupOperation operation) {
  switch (operation) {
    case GroupOperation::Reduce: return all_lanes(e);
    case GroupOperation::InclusiveScan: return low_bits(own_lane(e) + 1);
    case GroupOperation::ExclusiveScan: return low_bits(own_lane(e));
    case GroupOperation::ClusteredReduce: return cluster(e, e.arg(2)[0].bits);
    default: e.unsupported("this group operation"); return 0;
  }
}

Cell identity(Op op, Format format) {
  const uint64_t ones = mask_of(format);
  switch (op) {
    case Op::GroupNonUniformIMul: return known(1);
    case Op::GroupNonUniformFMul: return known(encode_float(format, 1));
    case Op::GroupNonUniformFMin: return known(encode_float(format, INFINITY));
    case Op::GroupNonUniformFMax: return known(encode_float(format, -INFINITY));
    case Op::GroupNonUniformSMin: return known(ones / 2);
    case Op::GroupNonUniformSMax: return known(ones / 2 + 1);
    case Op::GroupNonUniformUMin:
    case Op::GroupNonUniformBitwiseAnd:
    case Op::GroupNonUniformLogicalAnd: return known(ones);
    default: return known(0);
  }
}

/// Combines the lanes' values in ascending order.
void fold(Execution& e, uint64_t lanes) {
  lanes &= e.machine().tangle();
  e.charge(uint64_t(std::popcount(lanes)) * e.size() / 16);
  for (uint32_t i = 0; i < e.size(); ++i) {
    Cell total = identity(e.step.op, e.format());
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
      const Cell cell = e.machine().peer_arg(e, uint64_t(std::countr_zero(rest)), first_arg(e))[i];
      total = rest == lanes ? cell : combine(e, e.step.rule, e.format(), total, cell);
    }
    // Even the value of a lone lane is flushed.
    const bool flushes = e.program.float_mode(e.format()).flushes;
    const Real real = e.real(e.format(), total);
    e.set(i, flushes ? real.with(real.value).cell() : total);
  }
}

void reduce(Execution& e) { fold(e, lanes_of(e, GroupOperation(e.word(1)))); }
void vote(Execution& e) { fold(e, all_lanes(e)); }
void vote_in_quad(Execution& e) { fold(e, cluster(e, 4)); }

void all_equal(Execution& e) {
  const View own = e.arg(first_arg(e));
  const Rule equal = rule_of(is_float(own.format) ? Op::FOrdEqual : Op::IEqual);
  Cell result = known(1);
  e.charge(own.size);
  for (uint64_t rest = e.machine().tangle(); rest; rest &= rest - 1) {
    const View other = e.machine().peer_arg(e, uint64_t(std::countr_zero(rest)), first_arg(e));
    for (uint32_t i = 0; i < own.size; ++i) {
      const Cell same = combine(e, equal, own.format, own[i], other[i]);
      result = {result.bits & same.bits, static_cast<uint8_t>(result.flags | same.flags)};
    }
  }
  e.set(0, result);
}

uint64_t source_lane(const Execution& e, uint64_t operand) {
  const uint64_t lane = own_lane(e);
  switch (e.step.op) {
    case Op::GroupNonUniformBroadcastFirst:
    case Op::SubgroupFirstInvocationKHR: return first_lane(e);
    case Op::GroupNonUniformShuffleXor: return lane ^ operand;
    case Op::GroupNonUniformShuffleUp: return operand > lane ? kNone : lane - operand;
    case Op::GroupNonUniformShuffleDown: return std::max(lane + operand, operand);
    case Op::GroupNonUniformQuadBroadcast: return operand < 4 ? (lane & ~3u) | operand : kNone;
    case Op::GroupNonUniformQuadSwap: return lane ^ (operand + 1);
    case Op::GroupNonUniformRotateKHR: {
      const uint64_t lanes = e.step.arg_count > 3 ? cluster(e, e.arg(3)[0].bits) : all_lanes(e);
      const auto last = static_cast<uint64_t>(std::popcount(lanes)) - 1;
      return (lane & ~last) | ((lane + operand) & last);
    }
    default: return operand;
  }
}

/// Takes the value of one other lane.
void exchange(Execution& e) {
  const size_t value = first_arg(e);
  const Cell operand = e.step.arg_count > value + 1 ? e.arg(value + 1)[0] : known(0);
  if (!operand.defined()) return e.fill({0, operand.flags});
  e.assign(e.step.result, e.machine().peer_arg(e, source_lane(e, operand.bits), value));
}

void ballot(Execution& e) {
  Cell votes = known(0);
  for (uint64_t rest = e.machine().tangle(); rest; rest &= rest - 1) {
    const auto lane = static_cast<uint64_t>(std::countr_zero(rest));
    const Cell predicate = e.machine().peer_arg(e, lane, first_arg(e))[0];
    votes.bits |= (predicate.bits & 1) << lane;
    votes.flags |= predicate.flags;
  }
  for (uint32_t i = 0; i < e.size(); ++i) {
    e.set(i, i < 2 ? Cell{votes.bits >> 32 * i & low_bits(32), votes.flags} : known(0));
  }
}

/// The instructions that look into a ballot, and need no other invocation.
void inspect_ballot(Execution& e) {
  const View words = e.arg(1);
  const Cell high = e.machine().inputs().subgroup_size > 32 ? words[1] : known(0);
  const uint64_t votes = (high.bits << 32 | words[0].bits) & all_lanes(e);
  uint8_t flags = words[0].flags | high.flags;
  uint64_t result = votes >> own_lane(e) & 1;
  if (e.step.op == Op::GroupNonUniformBallotBitExtract) {
    const Cell lane = e.arg(2)[0];
    flags |= lane.flags | (lane.bits >= e.machine().inputs().subgroup_size ? kPoison : 0);
    result = votes >> lane.bits % kMaxSubgroupSize & 1;
  } else if (e.step.op == Op::GroupNonUniformBallotBitCount) {
    result = uint64_t(std::popcount(votes & lanes_of(e, GroupOperation(e.word(1)))));
  } else if (e.step.op != Op::GroupNonUniformInverseBallot) {
    const bool lowest = e.step.op == Op::GroupNonUniformBallotFindLSB;
    result = uint64_t(lowest ? std::countr_zero(votes) : 63 - std::countl_zero(votes));
    if (!votes) flags |= kPoison;
  }
  e.set(0, {result & mask_of(e.format()), flags});
}

/// Where the module leaves the choice open, a derivative is fine.
void derivative(Execution& e) {
  // The opcodes come as x, y and width: plain, then fine, then coarse.
  const uint32_t number = uint32_t(e.step.op) - uint32_t(Op::DPdx);
  for (uint32_t i = 0; i < e.size(); ++i) {
    const Real x = e.machine().derivative(e, 0, i, 0, number >= 6);
    const Real y = e.machine().derivative(e, 0, i, 1, number >= 6);
    const std::array results = {x, y, x.with(std::fabs(x.value)) + y.with(std::fabs(y.value))};
    e.set(i, results[number % 3].cell());
  }
}

Rule reduction_rule(Op op) {
  switch (op) {
    case Op::GroupNonUniformIAdd: return rule_of(Op::IAdd);
    case Op::GroupNonUniformFAdd: return rule_of(Op::FAdd);
    case Op::GroupNonUniformIMul: return rule_of(Op::IMul);
    case Op::GroupNonUniformFMul: return rule_of(Op::FMul);
    case Op::GroupNonUniformSMin: return rule_of(GlslOp::SMin);
    case Op::GroupNonUniformUMin: return rule_of(GlslOp::UMin);
    case Op::GroupNonUniformFMin: return rule_of(GlslOp::NMin);
    case Op::GroupNonUniformSMax: return rule_of(GlslOp::SMax);
    case Op::GroupNonUniformUMax: return rule_of(GlslOp::UMax);
    case Op::GroupNonUniformFMax: return rule_of(GlslOp::NMax);
    case Op::GroupNonUniformBitwiseAnd:
    case Op::GroupNonUniformLogicalAnd: return rule_of(Op::BitwiseAnd);
    case Op::GroupNonUniformBitwiseOr:
    case Op::GroupNonUniformLogicalOr: return rule_of(Op::BitwiseOr);
    case Op::GroupNonUniformBitwiseXor:
    case Op::GroupNonUniformLogicalXor: return rule_of(Op::BitwiseXor);
    default: return nullptr;
  }
}

Waits barrier_scope(const Step& step, const Program& program) {
  const Slot scope = step.arg_count ? program.args_of(step)[0] : Slot();
  const bool is_constant = scope.size && scope.at < program.constants.size();
  return is_constant && Scope(program.constants[scope.at].bits) == Scope::Subgroup
             ? Waits::Subgroup
             : Waits::Workgroup;
}

}  // namespace

bool bind_group(Step& step, const Program& program) {
  constexpr Waits kWaits = Waits::Subgroup;
  if (step.op >= Op::DPdx && step.op <= Op::FwidthCoarse) return bind(step, derivative, kWaits);
  switch (step.op) {
    case Op::ControlBarrier:
      return bind(
          step, [](Execution& e) { e.machine().pass_subgroup_barrier(e); },
          barrier_scope(step, program));
    case Op::GroupNonUniformElect:
      return bind(
          step, [](Execution& e) { e.set(0, known(own_lane(e) == first_lane(e))); }, kWaits);
    case Op::GroupNonUniformAll:
    case Op::SubgroupAllKHR: return bind(step, rule_of(Op::LogicalAnd), vote, kWaits);
    case Op::GroupNonUniformAny:
    case Op::SubgroupAnyKHR: return bind(step, rule_of(Op::LogicalOr), vote, kWaits);
    case Op::GroupNonUniformQuadAllKHR:
      return bind(step, rule_of(Op::LogicalAnd), vote_in_quad, kWaits);
    case Op::GroupNonUniformQuadAnyKHR:
      return bind(step, rule_of(Op::LogicalOr), vote_in_quad, kWaits);
    case Op::GroupNonUniformAllEqual:
    case Op::SubgroupAllEqualKHR: return bind(step, all_equal, kWaits);
    case Op::GroupNonUniformBroadcast:
    case Op::GroupNonUniformBroadcastFirst:
    case Op::GroupNonUniformShuffle:
    case Op::GroupNonUniformShuffleXor:
    case Op::GroupNonUniformShuffleUp:
    case Op::GroupNonUniformShuffleDown:
    case Op::GroupNonUniformQuadBroadcast:
    case Op::GroupNonUniformQuadSwap:
    case Op::GroupNonUniformRotateKHR:
    case Op::SubgroupFirstInvocationKHR:
    case Op::SubgroupReadInvocationKHR: return bind(step, exchange, kWaits);
    case Op::GroupNonUniformBallot:
    case Op::SubgroupBallotKHR: return bind(step, ballot, kWaits);
    case Op::GroupNonUniformInverseBallot:
    case Op::GroupNonUniformBallotBitExtract:
    case Op::GroupNonUniformBallotBitCount:
    case Op::GroupNonUniformBallotFindLSB:
    case Op::GroupNonUniformBallotFindMSB: return bind(step, inspect_ballot);
    default: return bind(step, reduction_rule(step.op), reduce, kWaits);
  }
}

}  // namespace spry::interp
