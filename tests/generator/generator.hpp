// Random shaders that are valid for Vulkan, and whose behaviour is defined on any input, provided
// that a variable which was never set reads as zero.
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

/// Images are this many texels wide and high, with four words to a texel.
inline constexpr uint32_t kImageSide = 4;

/// What a shader is given, or leaves its results in. Descriptors are in set 0, and several with one
/// binding make an array.
struct Resource {
  enum class Kind : uint8_t {
    Storage,
    Uniform,
    PushConstants,
    Physical,  // has no binding: its address is the `binding`th 64-bit push constant
    StorageImage,
    Texture,
    Sampler,
    TextureAndSampler,
    StageInput,   // at location 0, four words for each invocation
    StageOutput,  // likewise
  };

  uint32_t binding = 0;
  Kind kind = Kind::Storage;
  std::vector<uint32_t> words;
};

struct Inputs {
  std::vector<Resource> resources;
  std::map<uint32_t, uint64_t> specialization;  // the bits, by SpecId
};

/// A module whose entry point "main" runs as one workgroup, four vertices or one quad. The
/// fragments have the indices x + 2y, and their input at location 1 is (2x + 1, 2y + 1).
struct Program {
  std::vector<uint32_t> words;
  /// Sets of inputs to run it on. The first leaves specialization constants at their defaults.
  std::vector<Inputs> inputs;
  /// Far more instructions than a run executes, so that a loop made endless is soon noticed.
  uint64_t step_limit = 0;
  /// Whether it is a fault if an undefined value reaches a result.
  bool defines_all_results = true;
  bool reads_unset = false;
  bool samples_textures = false;
};

/// The same seed and options give the same program on every host.
Program generate(uint64_t seed, const Options& options = {});

}  // namespace spry::generator
