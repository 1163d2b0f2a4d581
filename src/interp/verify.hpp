// Compares two modules by their interfaces, and by running both on the same inputs.
//
//   Verifier verifier;                       // keep it: it reuses its memory
//   verifier.record(before, options);        // runs BEFORE, once
//   Report report = verifier.check(after);   // as often as needed
#pragma once

#include "interp/compare/coverage.hpp"
#include "interp/compare/interface.hpp"

namespace spry::interp {

/// Without strict floats, a and b agree if |a - b| <= tolerance * max(|a|, |b|), or if the
/// rounding of the values that went into them explains the difference.
inline constexpr double kTolerance = 1e-3;
inline constexpr double kTolerance16 = 3e-2;  // for 16-bit floats

struct VerifyOptions {
  /// Compares floats bit for bit, and draws extreme ones too.
  bool strict_float = false;
  /// How many runs to compare, for each entry point. The styles take turns, in their order. More
  /// are tried, if BEFORE is undefined on some or has blocks that none reached.
  uint32_t runs = 18;
  /// Whether every second run draws the specialization constants that `given` leaves open.
  bool vary_specialization = true;
  /// What every run starts from. Each takes its own style, and a seed derived from this one.
  Inputs given;
  /// Whether some runs have several workgroups, if `given` has one.
  bool vary_workgroups = true;
  /// The percentage of BEFORE's blocks that must be reached, for the verdict to be Same.
  uint32_t min_coverage = 0;
};

using spry::Verdict;

struct Report {
  Verdict verdict = Verdict::Undecided;
  /// The first difference, or why there is no verdict. Empty for Same.
  std::string reason;

  // Of a difference:
  std::optional<Inputs> inputs;  // those that reproduce it, unless it is in the interface
  bool licensed = false;         // without strict floats: a licensed rewrite could explain it

  uint32_t runs = 0;              // compared
  uint32_t skipped_runs = 0;      // BEFORE was undefined, or did not end
  uint64_t values = 0;            // defined scalars that BEFORE wrote, and its events
  uint64_t undefined_values = 0;  // that BEFORE wrote; AFTER may have anything there
  BlockCoverage before, after;
  BlockCoverage effects;   // BEFORE's blocks that have side effects
  std::string first_skip;  // why the first of the skipped runs did not finish
};

class Steering;

class Verifier {
 public:
  /// Runs BEFORE on generated inputs and keeps what it did. The words need not stay.
  void record(std::span<const uint32_t> before, const VerifyOptions& options = {});
  /// The same, on exactly these inputs, which are for one entry point. The verdict is about them
  /// alone, so it is Same if neither module does anything on them.
  void record(std::span<const uint32_t> before, std::span<const Inputs> inputs, bool strict_float);

  /// AFTER may define what BEFORE leaves undefined, but not the reverse. What BEFORE computes from
  /// unset variables, AFTER must compute too, with both reading them as zero.
  Report check(std::span<const uint32_t> after);

 private:
  struct Run {
    Inputs inputs;
    Outcome outcome;
    bool is_repeated = false;  // by the next, with `zero_unset`
  };
  /// A run that explores is dropped, unless it reaches something new.
  enum class Purpose : uint8_t { Compare, Explore };
  struct Entry {
    Inputs inputs;  // that select it
    std::optional<Interface> interface;
  };

  bool start(std::span<const uint32_t> before, bool strict_float);
  const Program* start_entry_point(const Inputs& inputs);
  void record_entry_point(const EntryPoint& entry_point, const VerifyOptions& options);
  void steer(Steering& steering, const VerifyOptions& options);
  Status record_run(Inputs inputs, Purpose purpose, Steering* steering = nullptr);
  void keep(Inputs inputs, Outcome outcome, bool is_repeated);
  void conclude_entry_point();
  void conclude(uint32_t min_coverage);

  std::optional<std::string> compare_interfaces(Coverage& coverage);
  void compare_runs(Report& report, Coverage& coverage);

  Interpreter interpreter_;
  bool strict_float_ = false;
  bool draws_inputs_ = false;
  std::vector<Run> runs_;
  std::vector<Entry> entries_;
  std::optional<Interface> interface_;
  Coverage coverage_;
  Report baseline_;  // what can be said from BEFORE alone
  // Of the entry point that is being recorded:
  uint64_t steps_ = 0;
  uint32_t telling_runs_ = 0;  // those that showed something defined
  std::optional<Outcome> first_obstacle_;
};

Report verify(std::span<const uint32_t> before, std::span<const uint32_t> after,
              const VerifyOptions& options = {});

}  // namespace spry::interp
