#include "support/lavapipe_pipelines.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/peer.hpp"

namespace spry::test::lavapipe {
namespace {

/// The triangle lies inside the viewport, so that clipping cannot split the quad.
constexpr VkViewport kViewport = {0, 0, 8, 8, 0, 1};

bool has_stage(const Stages& stages, VkShaderStageFlagBits stage) {
  return std::ranges::find(stages, stage, &VkPipelineShaderStageCreateInfo::stage) != stages.end();
}

VkPipeline make_graphics_pipeline(Objects& objects, VkPipelineLayout layout, const Stages& stages,
                                  VkPrimitiveTopology topology, const VkRect2D& area) {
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
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = topology};
  const VkPipelineTessellationStateCreateInfo tessellation = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3};
  const VkPipelineViewportStateCreateInfo viewport = {
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &kViewport, 1, &area};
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
      .stageCount = count(stages),
      .pStages = stages.data(),
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pTessellationState = &tessellation,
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
                 Stages stages) {
  const bool draws_points = !has_stage(stages, VK_SHADER_STAGE_FRAGMENT_BIT);
  const bool draws_mesh = has_stage(stages, VK_SHADER_STAGE_MESH_BIT_EXT);
  if (draws_points) stages.push_back(fixed_stage(objects, VK_SHADER_STAGE_FRAGMENT_BIT));
  if (stages.size() == 1) stages.push_back(fixed_stage(objects, VK_SHADER_STAGE_VERTEX_BIT));
  const VkPrimitiveTopology topology = has_stage(stages, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
                                           ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                       : draws_points ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST
                                                      : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  const Resources::Resource& image = resources.find(Buffer::Kind::StageOutput);
  const VkRect2D area = {{0, 0}, {image.side, image.side}};
  const VkRenderingAttachmentInfo target = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                            .imageView = image.view,
                                            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                            .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                            .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
  const VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                     .renderArea = area,
                                     .layerCount = 1,
                                     .colorAttachmentCount = 1,
                                     .pColorAttachments = &target};
  const VkDeviceSize offset = 0;
  vkCmdBindVertexBuffers(commands, 0, 1, &resources.find(Buffer::Kind::StageInput).buffer, &offset);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                    make_graphics_pipeline(objects, resources.layout(), stages, topology, area));
  vkCmdBeginRendering(commands, &rendering);
  if (draws_mesh) {
    const PFN_vkVoidFunction draw = vkGetDeviceProcAddr(objects.device, "vkCmdDrawMeshTasksEXT");
    reinterpret_cast<PFN_vkCmdDrawMeshTasksEXT>(draw)(commands, 1, 1, 1);
  } else {
    vkCmdDraw(commands, draws_points ? 4 : 3, 1, 0, 0);
  }
  vkCmdEndRendering(commands);
}

}  // namespace spry::test::lavapipe
