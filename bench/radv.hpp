// AMD's shader compiler, as Mesa's RADV has it. Told to assume a chip, the driver makes a device
// that creates pipelines and runs nothing, so it needs no GPU.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spry/reflection.hpp"

namespace spry::bench::radv {

/// What the driver took and made, summed over a pipeline's stages.
struct Cost {
  double seconds = 0;  // of processor time, to create the shader modules and the pipeline
  double instructions = 0;
  double latency = 0;  // the driver's estimate, in cycles
  double registers = 0;
  double spills = 0;  // registers that did not fit
  double scratch_bytes = 0;
};

struct Stage {
  const Reflection* interface;  // its first entry point is the one that is compiled
  std::span<const uint32_t> words;
};

/// Loads the driver, once, so that child processes need not. Throws if it is not installed.
void start();

/// Creates a compute or a graphics pipeline. A vertex or fragment stage by itself becomes a
/// pipeline library, which keeps its whole interface. The driver may crash, or take long.
Result<Cost> compile(std::span<const Stage> stages, const SpecInfo& values);

}  // namespace spry::bench::radv
