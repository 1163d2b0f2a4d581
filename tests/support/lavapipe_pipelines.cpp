#include "support/lavapipe_pipelines.hpp"

#include <stdexcept>

#include "support/peer.hpp"

namespace spry::test::lavapipe {
namespace {

/// The triangle lies inside the viewport, so that clipping cannot split the quad.
constexpr VkViewport kViewport = {0, 0, 8, 8, 0, 1};
constexpr VkRect2D kQuad = {{0, 0}, {2, 2}};

VkPipeline make_graphics_pipeline(Objects& objects, VkPipelineLayout layout,
                                  const VkPipelineShaderStageCreateInfo& shader) {
  const bool is_vertex = shader.stage == VK_SHADER_STAGE_VERTEX_BIT;
  const VkPipelineShaderStageCreateInfo stages[] = {
      shader,
      fixed_stage(objects, is_vertex ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT)};
  const VkVertexInputBindingDescription binding = {0, 16, VK_VERTEX_INPUT_RATE_VERTEX};
  const VkVertexInputAttributeDescription attribute = {0, 0, kWordsFormat, 0};
  const VkPipelineVertexInputStateCreateInfo input = {
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      nullptr,
      0,
      1,
      &binding,
      1,
      &attribute};
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology =
          is_vertex ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineViewportStateCreateInfo viewport = {
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &kViewport, 1, &kQuad};
  const VkPipelineRasterizationStateCreateInfo rasterization = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState all_channels = {.colorWriteMask = 15};
  const VkPipelineColorBlendStateCreateInfo blend = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &all_channels};
  const VkPipelineRenderingCreateInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = &kWordsFormat};
  const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &rendering,
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pViewportState = &viewport,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &samples,
      .pColorBlendState = &blend,
      .layout = layout};
  VkPipeline pipeline = nullptr;
  check(vkCreateGraphicsPipelines(objects.device, nullptr, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
  return objects.own(pipeline, vkDestroyPipeline);
}

}  // namespace

VkPipelineShaderStageCreateInfo make_stage(Objects& objects, VkShaderStageFlagBits stage,
                                           std::span<const uint32_t> words) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = stage,
          .module = objects.make(vkCreateShaderModule, vkDestroyShaderModule,
                                 {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                  .codeSize = words.size_bytes(),
                                  .pCode = words.data()}),
          .pName = "main"};
}

VkPipelineShaderStageCreateInfo fixed_stage(Objects& objects, VkShaderStageFlagBits stage) {
  static std::map<VkShaderStageFlagBits, std::vector<uint32_t>> compiled;
  if (!compiled.contains(stage)) {
    const std::string suffix = stage == VK_SHADER_STAGE_VERTEX_BIT     ? "vert"
                               : stage == VK_SHADER_STAGE_FRAGMENT_BIT ? "frag"
                                                                       : "comp";
    const auto words =
        peer::compile(read_text(source_path("tests/support/lavapipe." + suffix)), suffix);
    if (!words) throw std::runtime_error(words.error().message);
    compiled[stage] = *words;
  }
  return make_stage(objects, stage, compiled[stage]);
}

void record_dispatch(VkCommandBuffer commands, Objects& objects, const Resources& resources,
                     const VkPipelineShaderStageCreateInfo& shader,
                     std::array<uint32_t, 3> groups) {
  const VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = shader,
                                            .layout = resources.layout()};
  VkPipeline pipeline = nullptr;
  check(vkCreateComputePipelines(objects.device, nullptr, 1, &info, nullptr, &pipeline),
        "vkCreateComputePipelines");
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                    objects.own(pipeline, vkDestroyPipeline));
  vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
}

void record_draw(VkCommandBuffer commands, Objects& objects, const Resources& resources,
                 const VkPipelineShaderStageCreateInfo& shader) {
  const VkRenderingAttachmentInfo target = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = resources.find(Buffer::Kind::StageOutput).view,
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
      .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
  const VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                     .renderArea = kQuad,
                                     .layerCount = 1,
                                     .colorAttachmentCount = 1,
                                     .pColorAttachments = &target};
  const VkDeviceSize offset = 0;
  vkCmdBindVertexBuffers(commands, 0, 1, &resources.find(Buffer::Kind::StageInput).buffer, &offset);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                    make_graphics_pipeline(objects, resources.layout(), shader));
  vkCmdBeginRendering(commands, &rendering);
  vkCmdDraw(commands, shader.stage == VK_SHADER_STAGE_VERTEX_BIT ? 4 : 3, 1, 0, 0);
  vkCmdEndRendering(commands);
}

}  // namespace spry::test::lavapipe
