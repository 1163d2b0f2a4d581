// The ways in which users get an output by default, and what is asked of each output.
#pragma once

#include <span>
#include <vector>

#include "spry/optimizer.hpp"
#include "spry/specializer.hpp"
#include "spry/validator.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"
#include "support/system.hpp"

namespace spry::test {

using Module = std::vector<uint32_t>;

struct Recipe {
  const char* name;
  Result<Module> (*run)(const Module&);
  bool specializes;  // each constant takes its default
};

template <Pass kPass>
Result<Module> optimized_by(const Module& input) {
  return Optimizer({.passes = {kPass}}).run(input);
}

template <SpecializeLevel kLevel>
Result<Module> specialized_at(const Module& input) {
  const Result<PreparedModule> prepared = PreparedModule::prepare(input);
  if (!prepared) return prepared.error();
  return Specializer({.level = kLevel}).run(*prepared);
}

inline std::span<const Recipe> all_recipes() {
  static constexpr Recipe kAll[] = {
      {"-O", optimized_by<Pass::Optimize>, false},
      {"-Os", optimized_by<Pass::OptimizeSize>, false},
      {"specialize --level prune", specialized_at<SpecializeLevel::Prune>, true},
      {"specialize --level full", specialized_at<SpecializeLevel::Full>, true},
  };
  return kAll;
}

/// Both validators accept `output` as they do `input`, and it keeps the rules that they lack.
inline Result<void> check_output(const Module& input, const Module& output) {
  if (Result<void> valid = peer::stays_valid(input, output); !valid) return valid;
  ValidatorOptions rules = {.environment = Environment("vulkan1.3")};
  if (!validate(input, rules)) rules = {.scalar_block_layout = true};
  if (const Validation valid = validate(output, rules); !valid) return Error{valid.to_string()};
  return check_rules(input, output);
}

}  // namespace spry::test
