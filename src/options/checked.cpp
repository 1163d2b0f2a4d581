// The rules by which each tool's input is validated.
#include "spry/checked.hpp"

#include <algorithm>
#include <type_traits>

#include "spry/reflection.hpp"
#include "spry/specializer.hpp"
#include "spry/verify.hpp"

namespace spry {

ValidatorOptions for_any_device(ValidatorOptions rules) {
  if (rules.environment.api() == Environment::Api::Universal && !rules.relax_block_layout &&
      !rules.uniform_buffer_standard_layout)
    rules.scalar_block_layout = rules.workgroup_scalar_block_layout = true;
  return rules;
}

ValidatorOptions for_passes(ValidatorOptions rules, std::span<const Pass> passes) {
  if (std::count(passes.begin(), passes.end(), Pass::LegalizeHlsl))
    rules.before_hlsl_legalization = true;
  return rules;
}

ValidatorOptions for_interpreter() {
  return {.skip_block_layout = true, .before_hlsl_legalization = true, .lenient = true};
}

template <class Options>
std::vector<Flag> Checked<Options>::flags() {
  std::vector<Flag> all = flags_of(options);
  all.push_back({"--skip-validation", "", "Do not validate the input", &skip_validation});
  if constexpr (!std::is_same_v<Options, VerifyOptions>) {
    for (Flag& flag : flags_of(rules)) all.push_back(std::move(flag));
  }
  return all;
}

template <class Options>
Result<Checked<Options>> Checked<Options>::from_flags(std::span<const std::string> arguments,
                                                      bool default_passes) {
  constexpr bool kHasPasses = std::is_same_v<Options, OptimizerOptions>;
  Checked made;
  Options& tool = made.options;
  if constexpr (kHasPasses) tool.passes.clear();
  if (const Result<void> set = apply_flags(arguments, made.flags()); !set) return set.error();
  if constexpr (kHasPasses) {
    if (default_passes && tool.passes.empty() && tool.spec_defaults.empty())
      tool.passes = {Pass::Optimize};
    made.rules = for_passes(made.rules, tool.passes);
  }
  made.rules =
      std::is_same_v<Options, VerifyOptions> ? for_interpreter() : for_any_device(made.rules);
  return made;
}

template struct Checked<OptimizerOptions>;
template struct Checked<SpecializerOptions>;
template struct Checked<ReflectorOptions>;
template struct Checked<VerifyOptions>;

}  // namespace spry
