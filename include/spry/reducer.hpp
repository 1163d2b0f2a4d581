// Shrinks a module while a test still finds it interesting. docs/reducer.md describes the search.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/validator.hpp"

namespace spry {

struct ReducerProgress {
  std::string_view step;
  std::span<const uint32_t> best;
  bool improved;   // `best` is new; the first time, it is the input
  uint64_t tests;  // so far, the input's included
};

struct ReducerOptions {
  /// If the input is valid by these rules, so is every candidate.
  ValidatorOptions rules;
  /// Tests only candidates that, in the interpreter, end and are as well defined as the input.
  bool keep_defined = false;
  /// The most candidates in one call of a BatchTest. The result does not depend on it.
  size_t jobs = 1;
  /// If set, is called often, and whenever the best module changes. An error ends the reduction.
  std::function<Result<void>(const ReducerProgress&)> on_progress;
};

/// What a test found in one module. A candidate must be interesting in the same way as the input.
struct Finding {
  /// Why the module is not interesting; empty if it is.
  std::string objection;
  /// Tells faults apart, as the signal of a crash does. It must be the input's.
  int64_t signature = 0;
  /// A floating-point licence could explain the fault. That counts only if it is so for the input.
  bool licensed = false;
};

/// Gives a finding for each module, and may test them in parallel. An error ends the reduction.
using BatchTest =
    std::function<Result<std::vector<Finding>>(std::span<const std::vector<uint32_t>> modules)>;

/// Gives an interesting module that is no larger than `input`. The first call of `test` has the
/// input alone, and no module is tested twice. A callback's error comes back as ErrorCode::Stopped.
Result<std::vector<uint32_t>> reduce_module(std::span<const uint32_t> input, const BatchTest& test,
                                            const ReducerOptions& options = {});

/// The same, with a test that says whether one module is interesting.
Result<std::vector<uint32_t>> reduce_module(
    std::span<const uint32_t> input, const std::function<bool(std::span<const uint32_t>)>& test,
    const ReducerOptions& options = {});

/// The test for a miscompilation: `after` is valid by the rules, and behaves unlike `before`.
Finding find_miscompilation(std::span<const uint32_t> before, std::span<const uint32_t> after,
                            const ValidatorOptions& rules = {}, bool strict_float = false);

}  // namespace spry
