// What `spry opt` tells of a run: progress, a summary, statistics, or all of it as JSON.
#pragma once

#include <chrono>
#include <mutex>
#include <span>

#include "opt_worker.hpp"

namespace spry::cli {

/// One line on standard error that is rewritten as files finish, if that is a terminal.
class Progress {
 public:
  explicit Progress(size_t files);
  ~Progress();

  /// Threads may call it at once.
  void advance(const OptOutcome& outcome);

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_shown_;
  size_t files_;
  size_t done_ = 0;
  size_t failed_ = 0;
  size_t width_ = 0;
  bool is_terminal_;
};

// Sizes are those of the files that succeeded.
std::string summary_text(std::span<const OptOutcome> outcomes, double seconds);
std::string stats_text(std::span<const OptOutcome> outcomes);
std::string report_json(std::span<const OptOutcome> outcomes, double seconds);

}  // namespace spry::cli
