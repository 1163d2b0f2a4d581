#pragma once

#include <span>

#include "harness.hpp"

namespace spry::bench {

/// spirv-reduce, in this process, with its default passes and no limit on its steps.
Output peer_reduce(const std::vector<uint32_t>& words,
                   const std::function<bool(std::span<const uint32_t>)>& is_interesting);

}  // namespace spry::bench
