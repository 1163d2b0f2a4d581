// The rules that drivers rely on and no validator checks; docs/testing.md lists them.
#pragma once

#include <cstdint>
#include <span>

#include "spry/result.hpp"

namespace spry::test {

/// Whether the next stage is known, so that outputs with a Location may go.
enum class Outputs { Stay, MayGo };

/// Fails if a rule holds in `before` and not in `after`, and says which, and where in `after`. Both
/// must be valid modules, or HLSL before legalization. An input that is newer than the grammar
/// passes.
Result<void> check_rules(std::span<const uint32_t> before, std::span<const uint32_t> after,
                         Outputs outputs = Outputs::Stay);

}  // namespace spry::test
