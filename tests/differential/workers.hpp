// Runs numbered cases in child processes, so that a crash or a hang costs only its own case.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace spry::differential {

/// A worker's state, in memory that its parent can still read after a crash.
struct Progress {
  uint64_t current = 0;
  uint64_t failures = 0;
  uint64_t outputs = 0;
  uint64_t skipped = 0;
  /// Crashes while `excused` was set, which are no failures.
  uint64_t excused_crashes = 0;
  bool excused = false;
  char activity[256] = {};

  void set_activity(std::string_view name);
};

struct Work {
  uint64_t first = 0;
  uint64_t count = 0;
  uint64_t stride = 1;  // from one case that runs to the next
  uint32_t jobs = 1;
  /// Of processor time, for one case.
  uint32_t seconds = 60;
  /// Runs `progress.current` in a worker, and adds to the counts.
  std::function<void(Progress& progress)> run;
  /// Is called in the parent, for a case that ended its worker.
  std::function<void(const Progress& progress, std::string_view how)> on_crash;
};

/// The sums of the workers' counts. A crash counts as a failure, unless it is excused.
Progress run_in_workers(const Work& work);

}  // namespace spry::differential
