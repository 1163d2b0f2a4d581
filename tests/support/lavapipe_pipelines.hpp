// Pipelines, and the commands that run them.
#pragma once

#include "support/lavapipe_resources.hpp"

namespace spry::test::lavapipe {

using Stages = std::vector<VkPipelineShaderStageCreateInfo>;

VkPipelineShaderStageCreateInfo make_stage(Objects& objects, VkShaderStageFlagBits stage,
                                           std::span<const uint32_t> words);

/// One of the shaders that lie beside this file.
VkPipelineShaderStageCreateInfo fixed_stage(Objects& objects, VkShaderStageFlagBits stage);

void record_dispatch(VkCommandBuffer commands, Objects& objects, const Resources& resources,
                     const VkPipelineShaderStageCreateInfo& shader, std::array<uint32_t, 3> groups);
/// A vertex or a fragment shader that is alone gets the fixed shader for the other stage.
void record_draw(VkCommandBuffer commands, Objects& objects, const Resources& resources,
                 Stages stages);

}  // namespace spry::test::lavapipe
