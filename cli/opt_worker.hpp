// What `spry opt` does with one file.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "spry/enums.generated.hpp"
#include "spry/optimizer.hpp"
#include "spry/validator.hpp"

namespace spry::cli {

struct OptSettings {
  OptimizerOptions optimizer = {.passes = {}};
  ValidatorOptions rules = {.lenient = true};
  bool is_spirv_opt = false;  // which writes a binary, whatever the output's name
  bool skip_validation = false;
  bool verify = false;
  bool verify_each = false;
  bool print_all = false;
  bool remarks = false;
  bool time_report = false;
  bool stats = false;
};

struct ModuleSize {
  uint64_t bytes = 0;
  uint64_t instructions = 0;       // from the first OpFunction on
  std::map<Op, uint64_t> opcodes;  // of the whole module; only with --stats
};

struct OptOutcome {
  std::string path;
  bool failed = false;
  std::string error;  // names the file
  ModuleSize before;
  ModuleSize after;
  double seconds = 0;
};

/// Optimizes one file after another, on one thread.
class OptWorker {
 public:
  explicit OptWorker(const OptSettings& settings);
  OptWorker(const OptWorker&) = delete;

  OptOutcome optimize(const std::string& input, const std::string& output);

 private:
  struct Time {
    std::string_view step;
    double seconds;
    unsigned runs;
  };

  OptimizerOptions observed_options();
  Result<void> transform(const std::string& output);
  Result<void> check_legality(std::span<const uint32_t> result) const;
  Result<void> check_behaviour(std::span<const uint32_t> before, std::span<const uint32_t> after);
  void add_time(std::string_view step, double seconds);
  void report_times();

  const OptSettings& settings_;
  // Always there, but `emplace` frees the old one first.
  std::optional<Validator> validator_;
  std::optional<Optimizer> optimizer_;
  OptOutcome outcome_;
  std::vector<Time> times_;
};

}  // namespace spry::cli
