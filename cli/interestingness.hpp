// The test of `spry reduce`: runs the user's command on candidates and judges what it did.
#pragma once

#include <cstdint>
#include <span>

#include "process.hpp"
#include "spry/validator.hpp"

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

  /// Fails, and says why, unless the input is interesting. Candidates must then be so in the same
  /// way: by the same signal, or by a difference that no licence explains if the input's was one.
  Result<void> start(std::span<const uint32_t> input);

  /// Tests all at once.
  Result<std::vector<bool>> run(std::span<const std::vector<uint32_t>> candidates) const;

 private:
  struct Finding {
    std::string objection;  // empty if the module is interesting
    int crash = 0;
    bool licensed = false;
  };

  std::string path_of(size_t job, std::string_view name) const;
  Result<Finding> examine(size_t job, std::span<const uint32_t> words) const;
  Finding compare(std::span<const uint32_t> before, const std::string& after_path) const;

  Expectation expected_;
  ScratchFolder folder_;
  double seconds_ = 0;
  Finding original_;
};

}  // namespace spry::cli
