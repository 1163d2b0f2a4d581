// Runs a shader or a graphics pipeline on lavapipe, a real Vulkan driver on the CPU.
// SPRY_VULKAN_DRIVER may name the manifest of another driver to take its place.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spry/enums.generated.hpp"
#include "spry/result.hpp"
#include "support/system.hpp"

/// lavapipe is installed together with SPIRV-Tools.
#define SPRY_REQUIRE_LAVAPIPE() SPRY_REQUIRE_TOOL("spirv-val")

namespace spry::test::lavapipe {

struct Buffer {
  /// An image is square and has one level, with four words to a texel: floats in a texture, and
  /// unsigned integers in the others. A sampler takes the nearest texel, and its first word modulo
  /// 3 is its VkSamplerAddressMode.
  enum class Kind {
    Storage,
    Uniform,
    Unbound,
    StorageImage,
    Texture,
    Sampler,
    TextureAndSampler,
    StageInput,   // a uvec4 at location 0 for each of four vertices; fragments all get the first
    StageOutput,  // a uvec4 from location 0 for each pixel, of 2 by 2 up to 8 by 8
  };

  uint32_t binding = 0;
  std::vector<uint32_t> words;
  uint32_t set = 0;
  Kind kind = Kind::Storage;
  /// The buffer's device address is written over the push constants, from this word on.
  std::optional<uint32_t> address_at = std::nullopt;
};

struct Dispatch {
  /// Several with one set and binding make an array of descriptors.
  std::vector<Buffer> buffers;
  std::vector<uint32_t> push_constants;
  /// The bits of each SpecId's value. The module says how many of them count.
  std::map<uint32_t, uint64_t> specialization;
  std::array<uint32_t, 3> groups = {1, 1, 1};
  std::string entry_point = "main";
};

/// The contents of the buffers afterwards, in the order of `Dispatch::buffers`.
using Contents = std::vector<std::vector<uint32_t>>;

/// One that the module declares and the device has no feature for. `run` refuses such a module.
std::optional<Capability> missing_capability(std::span<const uint32_t> module);

/// The driver's features for shaders are all on, and one device serves the whole process. A driver
/// trusts its input: a module that is not valid for Vulkan may crash it. A shader that hangs or
/// loses the device ends the process too.
///
/// The first entry point gives the stage. A vertex shader draws four points into a viewport of 8 by
/// 8, of which the first 2 by 2 pixels are kept. A fragment shader runs on those pixels, with
/// (2x + 1, 2y + 1) at location 1.
Result<Contents> run(std::span<const uint32_t> module, const Dispatch& dispatch);

/// The same for all the stages of a graphics pipeline. It draws a triangle, a patch of three
/// vertices, or one group of a task or mesh shader.
Result<Contents> run_stages(const std::vector<std::vector<uint32_t>>& stages,
                            const Dispatch& dispatch);

}  // namespace spry::test::lavapipe
