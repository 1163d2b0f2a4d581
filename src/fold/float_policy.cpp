#include "fold/float_policy.hpp"

#include <cmath>

#include "fold/constants.hpp"

namespace spry::ir {
namespace {

constexpr int kMaxDepth = 4;  // of the operands that are searched for an infinity

uint8_t licences_of(FPFastMathMode mode) {
  using enum FPFastMathMode;
  const auto has = [&](FPFastMathMode bits) {
    return (uint32_t(mode) & uint32_t(bits)) == uint32_t(bits);
  };
  if (has(Fast)) return kAnyLicence;
  return uint8_t((has(NSZ) ? kNoSignedZeros : 0) | (has(NotNaN | NotInf) ? kFinite : 0) |
                 (has(AllowReassoc) ? kReassociate : 0) | (has(AllowRecip) ? kReciprocal : 0) |
                 (has(AllowTransform) ? kApproximate : 0));
}

/// The place in FloatPolicy::by_default of an IEEE 754 type, or of a vector or matrix of one.
std::optional<size_t> row_of(Inst* type) {
  const Inst* scalar = scalar_of(type->op == Op::TypeMatrix ? type->arg(0) : type);
  if (scalar->op != Op::TypeFloat || scalar->literal_count != 1) return std::nullopt;
  return std::min(scalar->literal(0) / 32, 2u);
}

/// Code may serve any entry point, so a type gets what FPFastMathDefault gives it in all of them.
void apply_fast_math_defaults(Module& module, uint8_t (&licences)[3]) {
  for (size_t row = 0; row < std::size(licences); ++row) {
    const uint32_t has_default = module.new_mark();
    uint8_t common = module.entry_points.first ? kAnyLicence : 0;
    for (const Inst* mode : module.execution_modes) {
      if (ExecutionMode(mode->literal(0)) != ExecutionMode::FPFastMathDefault ||
          row_of(mode->arg(1)) != row)
        continue;
      mode->arg(0)->mark = has_default;
      common &= licences_of(FPFastMathMode(scalar_bits(mode->arg(2)).value_or(0)));
    }
    for (const Inst* entry_point : module.entry_points) {
      if (entry_point->arg(0)->mark != has_default) common = 0;
    }
    licences[row] = common;
  }
}

template <class Test>
bool any_lane(const Inst* value, Test test) {
  Constant constant;
  if (!read_constant(value, constant) || constant.type.kind != ScalarType::Float) return false;
  return any_of(std::span(constant.bits, constant.lanes),
                [&](uint64_t bits) { return test(float_value(bits, constant.type.width)); });
}

bool involves_non_finite(const Inst* value, int depth) {
  if (value->is(kConstant)) return any_lane(value, [](double x) { return !std::isfinite(x); });
  if (depth == kMaxDepth || value->arg_count > 4 || !(value->is(kPure) || value->op == Op::Phi))
    return false;
  if (value->op == Op::FDiv && any_lane(value->arg(1), [](double x) { return x == 0; }))
    return true;
  // An operation on constants is still there because it has no number for a result.
  bool is_unfolded = value->arg_count > 0 && row_of(value->type);
  for (const Inst* arg : value->each_arg()) {
    if (involves_non_finite(arg, depth + 1)) return true;
    is_unfolded &= arg->is(kConstant);
  }
  return is_unfolded;
}

}  // namespace

FloatPolicy FloatPolicy::of(Module& module, bool fast_math, bool strict) {
  const Facts& facts = module.facts;
  FloatPolicy policy = {.host_rounding = !facts.odd_rounding};
  // Two shaders must compute an invariant output alike, whatever else each holds.
  if (strict || facts.invariant || facts.odd_rounding) return policy;
  policy.at_most = kAnyLicence;
  if (facts.float_controls) {
    apply_fast_math_defaults(module, policy.by_default);
  } else if (fast_math && facts.shader) {
    std::fill_n(policy.by_default, std::size(policy.by_default), kAnyLicence);
  }
  return policy;
}

uint8_t FloatPolicy::licences(const Inst* inst) const {
  if (inst->has(kNoContraction)) return 0;
  if (const Inst* mode = find_decoration(inst, Decoration::FPFastMathMode))
    return at_most & licences_of(FPFastMathMode(mode->literal(1)));
  std::optional<size_t> row = row_of(inst->type);
  if (!row) row = row_of(inst->arg(0)->type);
  return row && !inst->has(kDecorated) ? by_default[*row] : 0;
}

FloatFolding FloatPolicy::folding(const Inst* inst) const {
  if (!host_rounding) return FloatFolding::None;
  return licences(inst) & kApproximate ? FloatFolding::Approximate : FloatFolding::Exact;
}

bool involves_non_finite(const Inst* value) { return involves_non_finite(value, 0); }

}  // namespace spry::ir
