// The first line of the readable IL: "spil 1, spirv 1.3".
#pragma once

#include <cstdint>
#include <optional>

#include "spry/environment.hpp"
#include "text/operand_parser.hpp"

namespace spry::text {

struct ReadableHeader {
  uint32_t version = 0;  // of SPIR-V
  /// Set if the rest of the text is standard assembly.
  std::optional<uint32_t> verbatim_bound;
};

/// Gives nothing after a mistake, since the rest may then be in any format.
std::optional<ReadableHeader> parse_header(ParseJob& job,
                                           const std::optional<Environment>& environment);

}  // namespace spry::text
