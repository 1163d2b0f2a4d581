// Random compute modules that are valid for Vulkan, and whose behaviour is defined on any input.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace spry::generator {

struct Options {
  /// Roughly the most instructions in functions. Each seed aims somewhere below it.
  uint32_t size = 300;
  /// Keeps to what every Vulkan driver must compute bit for bit.
  bool portable = false;
};

/// The contents of a buffer in descriptor set 0.
struct Buffer {
  uint32_t binding = 0;
  bool uniform = false;
  std::vector<uint32_t> words;
};

struct Inputs {
  std::vector<Buffer> buffers;
  std::map<uint32_t, uint64_t> specialization;  // the bits, by SpecId
};

/// A module whose entry point "main" runs as one workgroup, and leaves its results in the buffers.
struct Program {
  std::vector<uint32_t> words;
  /// Sets of inputs to run it on. The first leaves specialization constants at their defaults.
  std::vector<Inputs> inputs;
  /// Far more instructions than a run executes, so that a loop made endless is soon noticed.
  uint64_t step_limit = 0;
  /// Whether it is a fault if an undefined value reaches a buffer.
  bool defines_all_results = true;
};

/// The same seed and options give the same program on every host.
Program generate(uint64_t seed, const Options& options = {});

}  // namespace spry::generator
