// A program's use of SPIRV-Tools' optimizer. caller.cpp is built twice: into spry_bench, which
// links the peer, and into a shared library that hides spry's functions of the same names.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spry/result.hpp"

namespace spry::bench {

enum class Registered : uint8_t { PerformancePasses, SinglePasses };

Result<std::vector<uint32_t>> call_peer(Registered passes, std::span<const uint32_t> words);
Result<std::vector<uint32_t>> call_spry(Registered passes, std::span<const uint32_t> words);

}  // namespace spry::bench
