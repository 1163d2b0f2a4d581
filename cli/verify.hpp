#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "command.hpp"
#include "spry/optimizer.hpp"

namespace spry::cli {

struct Verification {
  ExitStatus status;   // kSuccess, kFailure for a difference, or kUndecided
  std::string report;  // whole lines, for the user
};

/// `spry verify` for `spry opt --verify`, allowing for just what `options` and the module let
/// change. Threads may call it at once.
Verification verify_modules(std::span<const uint32_t> before, std::span<const uint32_t> after,
                            const OptimizerOptions& options);

}  // namespace spry::cli
