// The ready-made interestingness tests.
#include "interp/verify.hpp"
#include "spry/reducer.hpp"

namespace spry {

Result<std::vector<uint32_t>> reduce_module(
    std::span<const uint32_t> input, const std::function<bool(std::span<const uint32_t>)>& test,
    const ReducerOptions& options) {
  const BatchTest in_turn = [&](std::span<const std::vector<uint32_t>> modules) {
    std::vector<Finding> findings;
    for (const auto& words : modules)
      findings.push_back({test(words) ? "" : "the test refuses it"});
    return findings;
  };
  return reduce_module(input, in_turn, options);
}

Finding find_miscompilation(std::span<const uint32_t> before, std::span<const uint32_t> after,
                            const ValidatorOptions& rules, bool strict_float) {
  if (const Validation valid = validate(after, rules); !valid)
    return {"the result is an invalid module: " + valid.error().to_string()};
  const interp::Report report = interp::verify(before, after, {.strict_float = strict_float});
  if (report.verdict == interp::Verdict::Different) return {.licensed = report.licensed};
  if (report.verdict == interp::Verdict::Same) return {"the result behaves the same"};
  return {"it cannot be compared with the result: " + report.reason};
}

}  // namespace spry
