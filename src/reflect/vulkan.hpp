// Vulkan's stages, formats, features and extensions.
#pragma once

#include "reflect/context.hpp"

namespace spry::reflection {

// These give a VkShaderStageFlagBits or a VkFormat, or zero if there is none.
uint32_t stage_of(ExecutionModel model);
uint32_t format_of(ImageFormat format);
/// Of a scalar, a vector, or a column of a matrix.
uint32_t format_of(Index& index, const Def& type);

/// The least range that holds both.
inline Reflection::PushConstantRange covering(const Reflection::PushConstantRange& a,
                                              const Reflection::PushConstantRange& b) {
  const uint32_t begin = std::min(a.offset, b.offset);
  return {a.stages | b.stages, begin, std::max(a.offset + a.size, b.offset + b.size) - begin};
}

/// What the module's version, capabilities and extensions call for.
void require_declared(Context& context);

/// What needs a feature though no capability says so.
enum class Need : uint8_t {
  FragmentStores,
  VertexStores,
  TaskStage,
  MeshStage,
  LocalSizeId,
  ZeroedWorkgroup,
};
void require(Context& context, Need need);

}  // namespace spry::reflection
