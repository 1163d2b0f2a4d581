// The test of `spry reduce`: runs the user's command on candidates and judges what it did.
#pragma once

#include <cstdint>
#include <span>

#include "process.hpp"
#include "spry/reducer.hpp"

namespace spry::cli {

/// What makes a module interesting. If nothing is expected, it is that the command exits with 0.
struct Expectation {
  std::vector<std::string> command;
  std::string output;  // text that it prints
  bool crash = false;
  bool miscompilation = false;
  bool strict_float = false;
  uint64_t timeout = 0;    // in seconds; zero to derive it from the time that the input takes
  ValidatorOptions rules;  // for what a miscompiling command writes
};

class InterestingnessTest {
 public:
  explicit InterestingnessTest(Expectation expected) : expected_(std::move(expected)) {}

  /// A BatchTest, which runs the command on all the modules at once.
  Result<std::vector<Finding>> operator()(std::span<const std::vector<uint32_t>> modules);

 private:
  Result<Finding> examine_input(std::span<const uint32_t> input);
  std::string path_of(size_t job, std::string_view name) const;
  Result<Finding> examine(size_t job, std::span<const uint32_t> words) const;

  Expectation expected_;
  ScratchFolder folder_;
  double seconds_ = 0;
  bool has_started_ = false;
};

}  // namespace spry::cli
