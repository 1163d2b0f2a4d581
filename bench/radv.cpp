#include "radv.hpp"

#include <vulkan/vulkan.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

#include "harness.hpp"

namespace spry::bench::radv {
namespace {

using Variable = Reflection::Variable;

/// For an array of descriptors whose length is the host's to choose.
constexpr uint32_t kChosenCount = 64;

template <class List>
uint32_t count(const List& list) {
  return uint32_t(std::size(list));
}

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS)
    throw std::runtime_error(std::string(call) + " fails with " + std::to_string(result));
}

VkPhysicalDevice find_chip() {
  // The driver's own cache would answer for a pipeline that it has seen.
  const char* debug = std::getenv("RADV_DEBUG");
  setenv("RADV_DEBUG", (std::string("nocache,") + (debug ? debug : "")).c_str(), true);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
  setenv("RADV_PERFTEST", "gpl,ext_ms", true);
  setenv("RADV_FORCE_FAMILY", "navi21", false);
  setenv("VK_DRIVER_FILES", SPRY_RADV_DRIVER, true);

  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  VkPhysicalDevice chip = nullptr;
  uint32_t chips = 1;
  if (vkCreateInstance(&info, nullptr, &instance) == VK_SUCCESS)
    vkEnumeratePhysicalDevices(instance, &chips, &chip);
  if (!chip) throw std::runtime_error("cannot load " SPRY_RADV_DRIVER "; run tools/setup test");
  return chip;
}

/// With every extension. The compiler does not ask which features are on, but for robust buffer
/// access, which is left off.
VkDevice make_device() {
  VkPhysicalDevice chip = find_chip();
  uint32_t size = 0;
  vkEnumerateDeviceExtensionProperties(chip, nullptr, &size, nullptr);
  std::vector<VkExtensionProperties> extensions(size);
  vkEnumerateDeviceExtensionProperties(chip, nullptr, &size, extensions.data());
  std::vector<const char*> names(size);
  for (size_t i = 0; i < size; ++i) names[i] = extensions[i].extensionName;

  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .enabledExtensionCount = size,
                                   .ppEnabledExtensionNames = names.data()};
  VkDevice device = nullptr;
  check(vkCreateDevice(chip, &info, nullptr, &device), "vkCreateDevice");
  return device;
}

VkDevice device() {
  static VkDevice only = make_device();
  return only;
}

const Reflection::EntryPoint& entry_point(const Stage& stage) {
  return stage.interface->entry_points.front();
}

VkPipelineLayout make_layout(std::span<const Stage> stages) {
  PipelineLayout wanted;
  for (const Stage& stage : stages) {
    if (Result<void> added = wanted.add(*stage.interface, entry_point(stage)); !added)
      throw std::runtime_error(added.error().message);
  }
  std::vector<VkDescriptorSetLayout> sets;
  for (std::vector<PipelineLayout::Binding>& bindings : wanted.sets) {
    for (PipelineLayout::Binding& binding : bindings) {
      if (binding.count == 0) binding.count = kChosenCount;
    }
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count(bindings),
        .pBindings = reinterpret_cast<const VkDescriptorSetLayoutBinding*>(bindings.data())};
    check(vkCreateDescriptorSetLayout(device(), &info, nullptr, &sets.emplace_back()),
          "vkCreateDescriptorSetLayout");
  }
  const VkPipelineLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = count(sets),
      .pSetLayouts = sets.data(),
      .pushConstantRangeCount = count(wanted.push_constants),
      .pPushConstantRanges =
          reinterpret_cast<const VkPushConstantRange*>(wanted.push_constants.data())};
  VkPipelineLayout layout = nullptr;
  check(vkCreatePipelineLayout(device(), &info, nullptr, &layout), "vkCreatePipelineLayout");
  return layout;
}

/// Four channels of the variable's kind of number.
VkFormat attachment_format(const Variable& output) {
  const std::string_view name = format_name(output.format);
  return name.ends_with("_UINT")   ? VK_FORMAT_R32G32B32A32_UINT
         : name.ends_with("_SINT") ? VK_FORMAT_R32G32B32A32_SINT
                                   : VK_FORMAT_R16G16B16A16_SFLOAT;
}

/// Plain fixed-function state, with an attribute for each input and an attachment for each output.
class GraphicsState {
 public:
  explicit GraphicsState(std::span<const Stage> stages) {
    for (const Stage& stage : stages) {
      const Reflection::EntryPoint& entry = entry_point(stage);
      stages_ |= entry.stage;
      if (entry.model == ExecutionModel::Vertex) add_attributes(entry.inputs);
      if (entry.model == ExecutionModel::Fragment) add_attachments(entry.outputs);
      for (const Reflection::Mode& mode : entry.modes) take_topology(mode.mode);
    }
    if (stages_ & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
      topology_ = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  }

  VkResult create(std::span<const VkPipelineShaderStageCreateInfo> shaders, VkPipelineLayout layout,
                  VkPipeline* pipeline) const;

 private:
  void add_attributes(const std::vector<Variable>& inputs) {
    for (const Variable& input : inputs) {
      for (uint32_t i = 0; input.location && i < input.locations.value; ++i) {
        const uint32_t location = *input.location + i;
        attributes_.push_back({location, 0, VkFormat(input.format), 16 * location});
      }
    }
  }

  void add_attachments(const std::vector<Variable>& outputs) {
    for (const Variable& output : outputs) {
      if (!output.location) continue;
      const size_t end = *output.location + output.locations.value;
      colors_.resize(std::max(colors_.size(), end), VK_FORMAT_UNDEFINED);
      std::fill_n(&colors_[*output.location], output.locations.value, attachment_format(output));
    }
  }

  void take_topology(ExecutionMode mode) {
    if (mode == ExecutionMode::InputPoints) topology_ = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    if (mode == ExecutionMode::InputLines) topology_ = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  }

  /// The parts of a pipeline that the stages make up.
  VkGraphicsPipelineLibraryFlagsEXT parts() const {
    VkGraphicsPipelineLibraryFlagsEXT parts = 0;
    if (stages_ & VK_SHADER_STAGE_FRAGMENT_BIT) {
      parts |= VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
    }
    if (stages_ != VK_SHADER_STAGE_FRAGMENT_BIT) {
      parts |= VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
    }
    return parts;
  }

  VkShaderStageFlags stages_ = 0;
  VkPrimitiveTopology topology_ = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  std::vector<VkVertexInputAttributeDescription> attributes_;
  std::vector<VkFormat> colors_;
};

VkResult GraphicsState::create(std::span<const VkPipelineShaderStageCreateInfo> shaders,
                               VkPipelineLayout layout, VkPipeline* pipeline) const {
  const VkVertexInputBindingDescription buffer = {0, 512, VK_VERTEX_INPUT_RATE_VERTEX};
  VkPipelineVertexInputStateCreateInfo input = {
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  input.vertexBindingDescriptionCount = 1;
  input.pVertexBindingDescriptions = &buffer;
  input.vertexAttributeDescriptionCount = count(attributes_);
  input.pVertexAttributeDescriptions = attributes_.data();
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0, topology_};
  const VkPipelineTessellationStateCreateInfo patches = {
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, nullptr, 0, 4};
  const VkViewport viewport = {0, 0, 64, 64, 0, 1};
  const VkRect2D scissor = {{0, 0}, {64, 64}};
  const VkPipelineViewportStateCreateInfo view = {
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo raster = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples = {
      VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth = {
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      nullptr,
      0,
      true,
      true,
      VK_COMPARE_OP_LESS};
  const std::vector<VkPipelineColorBlendAttachmentState> writes(colors_.size(),
                                                                {.colorWriteMask = 15});
  const VkPipelineColorBlendStateCreateInfo blend = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = count(writes),
      .pAttachments = writes.data()};
  VkPipelineRenderingCreateInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = count(colors_),
      .pColorAttachmentFormats = colors_.data(),
      .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT};
  const VkGraphicsPipelineLibraryCreateInfoEXT library = {
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &rendering, parts()};

  VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                       &rendering,
                                       VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
                                       count(shaders),
                                       shaders.data(),
                                       &input,
                                       &assembly,
                                       &patches,
                                       &view,
                                       &raster,
                                       &samples,
                                       &depth,
                                       &blend,
                                       nullptr,
                                       layout};
  if (std::popcount(parts()) < 4) {
    info.pNext = &library;
    info.flags |= VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  }
  return vkCreateGraphicsPipelines(device(), nullptr, 1, &info, nullptr, pipeline);
}

VkPipelineShaderStageCreateInfo make_shader(const Stage& stage,
                                            const VkSpecializationInfo& values) {
  const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                         stage.words.size_bytes(), stage.words.data()};
  VkPipelineShaderStageCreateInfo shader = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = VkShaderStageFlagBits(entry_point(stage).stage),
      .pName = entry_point(stage).name.c_str(),
      .pSpecializationInfo = &values};
  check(vkCreateShaderModule(device(), &info, nullptr, &shader.module), "vkCreateShaderModule");
  return shader;
}

void add_statistics(VkPipeline pipeline, Cost& cost) {
  static constexpr std::pair<std::string_view, double Cost::*> kNames[] = {
      {"Instructions", &Cost::instructions}, {"Latency", &Cost::latency},
      {"VGPRs", &Cost::registers},           {"Spilled VGPRs", &Cost::spills},
      {"Spilled SGPRs", &Cost::spills},      {"Scratch size", &Cost::scratch_bytes}};
  const auto list = reinterpret_cast<PFN_vkGetPipelineExecutablePropertiesKHR>(
      vkGetDeviceProcAddr(device(), "vkGetPipelineExecutablePropertiesKHR"));
  const auto ask = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      vkGetDeviceProcAddr(device(), "vkGetPipelineExecutableStatisticsKHR"));

  const VkPipelineInfoKHR whole = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, pipeline};
  uint32_t executables = 0;
  check(list(device(), &whole, &executables, nullptr), "listing the executables");
  for (uint32_t i = 0; i < executables; ++i) {
    const VkPipelineExecutableInfoKHR part = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                              nullptr, pipeline, i};
    uint32_t size = 0;
    check(ask(device(), &part, &size, nullptr), "counting the statistics");
    std::vector<VkPipelineExecutableStatisticKHR> statistics(
        size, {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
    check(ask(device(), &part, &size, statistics.data()), "reading the statistics");
    for (const VkPipelineExecutableStatisticKHR& statistic : statistics) {
      for (const auto& [name, field] : kNames) {
        if (name == statistic.name) cost.*field += double(statistic.value.u64);
      }
    }
  }
  if (cost.instructions == 0) throw std::runtime_error("the driver counts no instructions");
}

/// The process ends soon after, so only the pipeline, which is large, is destroyed.
Cost create_pipeline(std::span<const Stage> stages, const VkSpecializationInfo& values) {
  VkPipelineLayout layout = make_layout(stages);
  const GraphicsState graphics(stages);
  VkPipeline pipeline = nullptr;

  const double start = thread_seconds();
  std::vector<VkPipelineShaderStageCreateInfo> shaders;
  for (const Stage& stage : stages) shaders.push_back(make_shader(stage, values));
  const VkComputePipelineCreateInfo compute = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr,
      VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR, shaders.front(), layout};
  check(compute.stage.stage == VK_SHADER_STAGE_COMPUTE_BIT
            ? vkCreateComputePipelines(device(), nullptr, 1, &compute, nullptr, &pipeline)
            : graphics.create(shaders, layout, &pipeline),
        "creating the pipeline");
  Cost cost = {.seconds = thread_seconds() - start};

  add_statistics(pipeline, cost);
  vkDestroyPipeline(device(), pipeline, nullptr);
  return cost;
}

}  // namespace

void start() { device(); }

Result<Cost> compile(std::span<const Stage> stages, const SpecInfo& values) {
  try {
    return create_pipeline(stages, std::bit_cast<VkSpecializationInfo>(values));
  } catch (const std::runtime_error& error) {
    return Error{error.what()};
  }
}

}  // namespace spry::bench::radv
