#include "support/lavapipe.hpp"

#include <vulkan/vulkan.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <mutex>
#include <stdexcept>

#include "binary/parsed_module.hpp"

/// The driver and LLVM keep memory to the end that LeakSanitizer cannot trace.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libvulkan_lvp\nleak:libLLVM\n";
}

namespace spry::test::lavapipe {
namespace {

constexpr uint64_t kTimeoutNanoseconds = 60'000'000'000;

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) {
    throw std::runtime_error(std::string(call) + " gave VkResult " + std::to_string(result));
  }
}

template <class T>
uint32_t count(const std::vector<T>& items) {
  return static_cast<uint32_t>(items.size());
}

/// The structures of the features that a compute shader can use.
constexpr VkStructureType kFeatureTypes[] = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_QUAD_CONTROL_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_REPLICATED_COMPOSITES_FEATURES_EXT,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_UNTYPED_POINTERS_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
};

/// Room for any of them: each is this header and then booleans.
struct Features {
  VkStructureType type;
  void* next;
  VkBool32 enabled[64];
};

struct Device {
  VkDevice handle = nullptr;
  VkQueue queue = nullptr;
  VkPhysicalDeviceMemoryProperties memory = {};
};

/// A GPU's other extensions may need a display, or exclude each other.
bool is_for_shaders(std::string_view extension) {
  return std::ranges::any_of(
      std::array{"_shader_", "_cooperative_", "_workgroup_"},
      [&](const char* part) { return extension.find(part) != extension.npos; });
}

uint32_t memory_type_for_host(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed) {
  constexpr VkMemoryPropertyFlags kWanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
    if ((allowed >> type & 1) && (flags & kWanted) == kWanted) return type;
  }
  throw std::runtime_error("the device has no memory that the host can see");
}

VkPhysicalDevice find_device() {
  const char* other = std::getenv("SPRY_VULKAN_DRIVER");
  setenv("VK_DRIVER_FILES", other ? other : SPRY_LAVAPIPE_DRIVER, 1);
  setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~", 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_4};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  check(vkCreateInstance(&info, nullptr, &instance), "vkCreateInstance");
  VkPhysicalDevice physical = nullptr;
  uint32_t devices = 1;
  vkEnumeratePhysicalDevices(instance, &devices, &physical);
  if (!physical) throw std::runtime_error("the driver has no device");
  return physical;
}

Device open_device() {
  VkPhysicalDevice physical = find_device();
  uint32_t extension_count = 0;
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &extension_count, nullptr);
  std::vector<VkExtensionProperties> extensions(extension_count);
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &extension_count, extensions.data());
  std::vector<const char*> names;
  for (const VkExtensionProperties& extension : extensions) {
    if (is_for_shaders(extension.extensionName)) names.push_back(extension.extensionName);
  }

  Features features[std::size(kFeatureTypes)] = {};
  for (size_t i = 0; i < std::size(features); ++i) {
    features[i] = {kFeatureTypes[i], i + 1 < std::size(features) ? &features[i + 1] : nullptr};
  }
  vkGetPhysicalDeviceFeatures2(physical, reinterpret_cast<VkPhysicalDeviceFeatures2*>(features));

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = features,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = count(names),
                                   .ppEnabledExtensionNames = names.data()};
  Device device;
  check(vkCreateDevice(physical, &info, nullptr, &device.handle), "vkCreateDevice");
  vkGetDeviceQueue(device.handle, 0, 0, &device.queue);
  vkGetPhysicalDeviceMemoryProperties(physical, &device.memory);
  return device;
}

/// Vulkan wants each value in the size of its constant's type, with 4 bytes for a boolean.
std::vector<VkSpecializationMapEntry> specialization_entries(std::span<const uint32_t> words,
                                                             const Dispatch& dispatch,
                                                             std::vector<uint64_t>& values) {
  if (dispatch.specialization.empty()) return {};
  binary::ParsedModule module;
  if (auto parsed = module.parse(words); !parsed) throw std::runtime_error(parsed.error().message);
  std::map<uint32_t, uint64_t> pending = dispatch.specialization;
  std::vector<VkSpecializationMapEntry> entries;
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op != Op::Decorate || Decoration(inst.word(2)) != Decoration::SpecId) continue;
    const auto value = pending.extract(inst.word(3));
    if (!value) continue;
    const binary::Instruction& type = *module.def(module.def(inst.word(1))->type);
    entries.push_back({value.key(), count(values) * 8, type.size > 2 ? type.word(2) / 8 : 4});
    values.push_back(value.mapped());
  }
  return entries;
}

VkDescriptorType descriptor_type(const Buffer& buffer) {
  return buffer.kind == Buffer::Kind::Uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                              : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

/// One dispatch, and the Vulkan objects that live as long as it.
class Run {
 public:
  Run(const Device& device, const Dispatch& dispatch)
      : device_(device.handle),
        queue_(device.queue),
        memory_(device.memory),
        dispatch_(dispatch),
        push_constants_(dispatch.push_constants) {}
  Run(const Run&) = delete;
  ~Run() {
    for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  }

  Contents execute(std::span<const uint32_t> module) {
    for (const Buffer& buffer : dispatch_.buffers) upload(buffer);
    describe_buffers();
    submit(record(make_pipeline(module)));
    Contents contents;
    for (size_t i = 0; i < mapped_.size(); ++i) {
      contents.emplace_back(mapped_[i], mapped_[i] + dispatch_.buffers[i].words.size());
    }
    return contents;
  }

 private:
  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = nullptr;
    check(create(device_, &info, nullptr, &handle), "making a Vulkan object");
    cleanups_.emplace_back([this, destroy, handle] { destroy(device_, handle, nullptr); });
    return handle;
  }

  void upload(const Buffer& buffer) {
    VkBuffer handle =
        make(vkCreateBuffer, vkDestroyBuffer,
             {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
              .size = 4 * std::max<size_t>(buffer.words.size(), 1),
              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                       VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, handle, &needs);
    const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const uint32_t type = memory_type_for_host(memory_, needs.memoryTypeBits);
    VkDeviceMemory memory =
        make(vkAllocateMemory, vkFreeMemory,
             {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
    check(vkBindBufferMemory(device_, handle, memory, 0), "vkBindBufferMemory");
    void* mapped = nullptr;
    check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
    buffers_.push_back(handle);
    mapped_.push_back(static_cast<uint32_t*>(mapped));
    std::copy(buffer.words.begin(), buffer.words.end(), mapped_.back());

    if (!buffer.address_at) return;
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                            handle};
    const VkDeviceAddress address = vkGetBufferDeviceAddress(device_, &info);
    push_constants_.resize(std::max(count(push_constants_), *buffer.address_at + 2));
    std::memcpy(&push_constants_[*buffer.address_at], &address, sizeof address);
  }

  void describe_buffers() {
    // For each set, the buffers at each binding.
    std::vector<std::map<uint32_t, std::vector<size_t>>> sets;
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const Buffer& buffer = dispatch_.buffers[i];
      if (buffer.kind == Buffer::Kind::Unbound) continue;
      sets.resize(std::max(count(sets), buffer.set + 1));
      sets[buffer.set][buffer.binding].push_back(i);
    }
    for (const auto& set : sets) describe_set(set);
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 4 * count(push_constants_)};
    layout_ = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                    .setLayoutCount = count(set_layouts_),
                    .pSetLayouts = set_layouts_.data(),
                    .pushConstantRangeCount = range.size != 0,
                    .pPushConstantRanges = &range});
  }

  void describe_set(const std::map<uint32_t, std::vector<size_t>>& set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const auto& [binding, members] : set) {
      bindings.push_back({binding, descriptor_type(dispatch_.buffers[members[0]]), count(members),
                          VK_SHADER_STAGE_COMPUTE_BIT});
    }
    set_layouts_.push_back(make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                 .bindingCount = count(bindings),
                                 .pBindings = bindings.data()}));
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count(buffers_)},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count(buffers_)}};
    VkDescriptorPool pool =
        make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 2, sizes});
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              nullptr, pool, 1, &set_layouts_.back()};
    check(vkAllocateDescriptorSets(device_, &info, &sets_.emplace_back()),
          "vkAllocateDescriptorSets");
    for (const auto& [binding, members] : set) {
      std::vector<VkDescriptorBufferInfo> ranges;
      for (size_t member : members) ranges.push_back({buffers_[member], 0, VK_WHOLE_SIZE});
      const VkWriteDescriptorSet write = {
          .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
          .dstSet = sets_.back(),
          .dstBinding = binding,
          .descriptorCount = count(ranges),
          .descriptorType = descriptor_type(dispatch_.buffers[members[0]]),
          .pBufferInfo = ranges.data()};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
  }

  VkPipeline make_pipeline(std::span<const uint32_t> module) {
    std::vector<uint64_t> values;
    const auto entries = specialization_entries(module, dispatch_, values);
    const VkSpecializationInfo specialization = {count(entries), entries.data(), 8 * values.size(),
                                                 values.data()};
    VkShaderModule shader = make(vkCreateShaderModule, vkDestroyShaderModule,
                                 {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                  .codeSize = module.size_bytes(),
                                  .pCode = module.data()});
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader,
                  .pName = dispatch_.entry_point.c_str(),
                  .pSpecializationInfo = &specialization},
        .layout = layout_};
    VkPipeline pipeline = nullptr;
    check(vkCreateComputePipelines(device_, nullptr, 1, &info, nullptr, &pipeline),
          "vkCreateComputePipelines");
    cleanups_.emplace_back([this, pipeline] { vkDestroyPipeline(device_, pipeline, nullptr); });
    return pipeline;
  }

  VkCommandBuffer record(VkPipeline pipeline) {
    VkCommandPool pool = make(vkCreateCommandPool, vkDestroyCommandPool,
                              {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands = nullptr;
    check(vkAllocateCommandBuffers(device_, &info, &commands), "vkAllocateCommandBuffers");
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (!sets_.empty()) {
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, count(sets_),
                              sets_.data(), 0, nullptr);
    }
    if (!push_constants_.empty()) {
      vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                         4 * count(push_constants_), push_constants_.data());
    }
    vkCmdDispatch(commands, dispatch_.groups[0], dispatch_.groups[1], dispatch_.groups[2]);
    check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
    return commands;
  }

  void submit(VkCommandBuffer commands) {
    VkFence fence = make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue_, 1, &info, fence), "vkQueueSubmit");
    if (vkWaitForFences(device_, 1, &fence, VK_TRUE, kTimeoutNanoseconds) != VK_SUCCESS) {
      cleanups_.clear();  // the driver may still be using the objects
      throw std::runtime_error("the shader did not finish in a minute");
    }
  }

  VkDevice device_;
  VkQueue queue_;
  const VkPhysicalDeviceMemoryProperties& memory_;
  const Dispatch& dispatch_;
  std::vector<uint32_t> push_constants_;
  std::vector<VkBuffer> buffers_;
  std::vector<uint32_t*> mapped_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  std::vector<VkDescriptorSet> sets_;
  VkPipelineLayout layout_ = nullptr;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace

Result<Contents> run(std::span<const uint32_t> module, const Dispatch& dispatch) {
  try {
    static const Device device = open_device();
    static std::mutex queue_mutex;
    const std::lock_guard lock(queue_mutex);
    return Run(device, dispatch).execute(module);
  } catch (const std::runtime_error& error) {
    return Error{std::string("lavapipe: ") + error.what()};
  }
}

}  // namespace spry::test::lavapipe
