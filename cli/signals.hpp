// Stopping in good order: Ctrl-C ends the process at once, unless that would leave something
// behind.
#pragma once

#include "spry/result.hpp"

namespace spry::cli {

/// Makes a closed pipe and a limit on file size ordinary write errors, and makes SIGINT, SIGTERM
/// and SIGHUP, the interruptions, respect `Uninterrupted`.
void handle_signals();

/// While any thread has one of these, an interruption is only noted. The process then ends with
/// that signal when the last one goes.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

/// Fails once an interruption has been noted.
Result<void> check_interruption();

}  // namespace spry::cli
