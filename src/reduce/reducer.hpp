// Shrinks a module while a test still finds it interesting. docs/reducer.md describes the search.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "spry/validator.hpp"

namespace spry::reduce {

using Candidate = std::vector<uint32_t>;

struct Progress {
  std::string_view step;
  std::span<const uint32_t> best;
  bool improved;   // `best` is new
  uint64_t tests;  // so far
};

struct Options {
  /// Says which of some candidates are interesting. It is never given the input, nor a candidate
  /// twice. An error ends the reduction.
  std::function<Result<std::vector<bool>>(std::span<const Candidate>)> test;
  /// The most candidates in one call of `test`. The result does not depend on it.
  size_t jobs = 1;
  /// If the input is valid by these rules, so is every candidate.
  ValidatorOptions rules;
  /// Tests only candidates that DefinedCheck accepts.
  bool keep_defined = false;
  /// If set, is called often, and whenever the best module changes. An error ends the reduction.
  std::function<Result<void>(const Progress&)> on_progress;
};

/// `input` is known to be interesting. The result is too, and is no larger.
Result<Candidate> reduce(std::span<const uint32_t> input, const Options& options);

}  // namespace spry::reduce
