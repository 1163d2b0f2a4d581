#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "command.hpp"

namespace spry::cli {

struct Verification {
  ExitStatus status;   // kSuccess, kFailure for a difference, or kUndecided
  std::string report;  // whole lines, for the user
};

/// What `spry verify` does by default, for `spry opt --verify`. Threads may call it at once.
Verification verify_modules(std::span<const uint32_t> before, std::span<const uint32_t> after,
                            bool strict_float);

}  // namespace spry::cli
