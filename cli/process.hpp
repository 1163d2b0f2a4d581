// Running another program, with no shell between.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spry/result.hpp"

namespace spry::cli {

struct Ending {
  enum How { Exited, Signalled, TimedOut } how;
  int number = 0;  // the exit status or the signal

  /// The signal with which it crashed, or zero. A shell reports its child's as 128 more.
  int crash() const;
  /// "exited with status 1", and the like.
  std::string describe() const;
};

/// Runs a program with no input, and with both its outputs going to the file `log`. Whatever it
/// has started ends with it. Zero `seconds` are no limit. Threads may call this at once. Fails if
/// the program cannot start, or on an interruption.
Result<Ending> run_process(std::vector<std::string> arguments, const std::string& log,
                           double seconds);

/// Splits at blanks, and honours quotes and backslashes, as a shell does. Nothing is expanded.
Result<std::vector<std::string>> split_command(std::string_view command);

/// A private temporary folder, which goes with its contents. Its path is absolute and has nothing
/// that a shell would interpret, so it is harmless even inside a script.
class ScratchFolder {
 public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  Result<void> create();
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace spry::cli
