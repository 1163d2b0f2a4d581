// Creates Vulkan pipelines for twelve variants of a compute shader, in three ways: the driver
// specializes, or spry does at each level. Checks that they compute the same, and shows the times.
//
//   pipelines_example [SHADER]
//
// The shader, a .spv file or assembly, has 32-bit constants 0 and 1 and storage buffers at bindings
// 0 and 1. The default is the one that CMakeLists.txt optimizes. The layouts come from reflection.
#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iterator>
#include <spry/spry.hpp>

namespace {

constexpr uint32_t kBufferWords = 4096;
constexpr VkDeviceSize kBufferBytes = VkDeviceSize{4} * kBufferWords;

[[noreturn]] void die(const std::string& message) {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  std::exit(1);
}

void check(VkResult result) {
  if (result != VK_SUCCESS) die("Vulkan gave the result " + std::to_string(result));
}

template <class T>
T checked(spry::Result<T> result) {
  if (!result) die(result.error().to_string());
  return *std::move(result);
}

std::vector<uint32_t> read_shader(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) die("cannot read " + path);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  if (!path.ends_with(".spv")) return checked(spry::assemble(bytes));
  std::vector<uint32_t> words(bytes.size() / 4);
  bytes.copy(reinterpret_cast<char*>(words.data()), 4 * words.size());
  return words;
}

/// Just enough Vulkan to run one workgroup on two buffers. It all lasts until the program ends.
class Gpu {
 public:
  explicit Gpu(const spry::PipelineLayout& layout) {
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                .pApplicationInfo = &application};
    VkInstance instance;
    check(vkCreateInstance(&instance_info, nullptr, &instance));
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(instance, &count, &physical_) < 0 || !count) die("no device");

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                .queueCount = 1,
                                                .pQueuePriorities = &priority};
    const VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                            .queueCreateInfoCount = 1,
                                            .pQueueCreateInfos = &queue_info};
    check(vkCreateDevice(physical_, &device_info, nullptr, &device_));
    vkGetDeviceQueue(device_, 0, 0, &queue_);
    make_layouts(layout);
    bind(make_buffer());

    const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    check(vkCreateCommandPool(device_, &pool_info, nullptr, &pool_));
    const VkCommandBufferAllocateInfo commands_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_,
        .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device_, &commands_info, &commands_));
  }

  VkPipeline create_pipeline(std::span<const uint32_t> words, const VkSpecializationInfo* info) {
    const VkShaderModuleCreateInfo module_info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = words.size_bytes(),
        .pCode = words.data()};
    VkShaderModule module;
    check(vkCreateShaderModule(device_, &module_info, nullptr, &module));
    const VkComputePipelineCreateInfo pipeline_info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = info},
        .layout = layout_};
    VkPipeline pipeline;
    check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &pipeline_info, nullptr, &pipeline));
    vkDestroyShaderModule(device_, module, nullptr);
    return pipeline;
  }

  /// Runs a pipeline on fixed contents, destroys it, and gives both buffers.
  std::vector<uint32_t> run(VkPipeline pipeline) {
    for (uint32_t i = 0; i < 2 * kBufferWords; ++i) contents_[i] = (i + 1) * 2654435761u;
    check(vkResetCommandPool(device_, pool_, 0));
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_, &begin));
    vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0,
                            nullptr);
    vkCmdDispatch(commands_, 1, 1, 1);
    const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                     VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands_));
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands_};
    check(vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(queue_));
    vkDestroyPipeline(device_, pipeline, nullptr);
    return {contents_, contents_ + size_t{2} * kBufferWords};
  }

 private:
  VkBuffer make_buffer() {
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = 2 * kBufferBytes,
                                     .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkBuffer buffer;
    check(vkCreateBuffer(device_, &info, nullptr, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
    uint32_t kind = 0;  // Vulkan promises that there is one
    while (!(needs.memoryTypeBits >> kind & 1) ||
           !(kinds.memoryTypes[kind].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
      ++kind;
    const VkMemoryAllocateInfo memory_info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                              needs.size, kind};
    VkDeviceMemory memory;
    check(vkAllocateMemory(device_, &memory_info, nullptr, &memory));
    check(vkBindBufferMemory(device_, buffer, memory, 0));
    check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&contents_)));
    return buffer;
  }

  void make_layouts(const spry::PipelineLayout& layout) {
    for (const auto& set : layout.sets) {
      std::vector<VkDescriptorSetLayoutBinding> bindings;
      for (const auto& each : set)
        bindings.push_back(std::bit_cast<VkDescriptorSetLayoutBinding>(each));
      const VkDescriptorSetLayoutCreateInfo info = {
          .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
          .bindingCount = uint32_t(bindings.size()),
          .pBindings = bindings.data()};
      check(vkCreateDescriptorSetLayout(device_, &info, nullptr, &set_layouts_.emplace_back()));
    }
    std::vector<VkPushConstantRange> ranges;
    for (const auto& each : layout.push_constants)
      ranges.push_back(std::bit_cast<VkPushConstantRange>(each));
    const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = uint32_t(set_layouts_.size()),
                                             .pSetLayouts = set_layouts_.data(),
                                             .pushConstantRangeCount = uint32_t(ranges.size()),
                                             .pPushConstantRanges = ranges.data()};
    check(vkCreatePipelineLayout(device_, &info, nullptr, &layout_));
  }

  void bind(VkBuffer buffer) {
    constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkDescriptorPoolSize size = {kStorage, 2};
    const VkDescriptorPoolCreateInfo pool_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
    VkDescriptorPool pool;
    check(vkCreateDescriptorPool(device_, &pool_info, nullptr, &pool));
    const VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                  nullptr, pool, 1, set_layouts_.data()};
    check(vkAllocateDescriptorSets(device_, &set_info, &set_));
    const VkDescriptorBufferInfo halves[] = {{buffer, 0, kBufferBytes},
                                             {buffer, kBufferBytes, kBufferBytes}};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set_,
                                        .descriptorCount = 2,
                                        .descriptorType = kStorage,
                                        .pBufferInfo = halves};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  }

  VkPhysicalDevice physical_;
  VkDevice device_;
  VkQueue queue_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  VkPipelineLayout layout_;
  VkDescriptorSet set_;
  VkCommandPool pool_;
  VkCommandBuffer commands_;
  uint32_t* contents_;
};

/// Processor time, of the driver's threads too.
double now_ms() { return 1e3 * double(std::clock()) / CLOCKS_PER_SEC; }

struct Way {
  const char* name;
  std::optional<spry::Specializer> specializer;  // one for each thread
  double spry_ms = 0;
  double create_ms = 0;
  double dispatch_ms = 0;
};

}  // namespace

int main(int argc, char** argv) {
  const std::vector<uint32_t> words = read_shader(argc > 1 ? argv[1] : BUILT_SHADER);
  const spry::Reflection reflection = checked(spry::reflect(words));
  spry::PipelineLayout layout;
  for (const spry::Reflection::EntryPoint& entry_point : reflection.entry_points) {
    if (const auto added = layout.add(reflection, entry_point); !added) die(added.error().message);
  }
  if (layout.sets.empty() || layout.sets[0].size() != 2) die("set 0 must have two buffers");
  Gpu gpu(layout);
  gpu.run(gpu.create_pipeline(words, nullptr));  // so that the driver's start is not timed

  // Once for each shader.
  const spry::PreparedModule shader = checked(spry::PreparedModule::prepare(words));
  Way ways[] = {{"driver"},
                {"prune", spry::Specializer({.level = spry::SpecializeLevel::Prune})},
                {"full", spry::Specializer()}};
  std::vector<uint32_t> variant;

  constexpr uint32_t kVariants = 12;
  for (uint32_t i = 0; i < kVariants; ++i) {
    const uint32_t data[] = {i / 2, i % 2};
    const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}};
    const VkSpecializationInfo info = {2, entries, sizeof data, data};

    std::vector<uint32_t> expected;
    for (Way& way : ways) {
      const double start = now_ms();
      if (way.specializer) {
        const spry::Result<void> done =
            way.specializer->run(shader, {.info = std::bit_cast<spry::SpecInfo>(info)}, variant);
        if (!done) die(done.error().to_string());
      }
      const double specialized = now_ms();
      VkPipeline pipeline = way.specializer ? gpu.create_pipeline(variant, nullptr)
                                            : gpu.create_pipeline(words, &info);
      const double created = now_ms();
      const std::vector<uint32_t> results = gpu.run(pipeline);
      way.spry_ms += specialized - start;
      way.create_ms += created - specialized;
      way.dispatch_ms += now_ms() - created;

      if (expected.empty()) expected = results;
      if (results != expected) die(std::string(way.name) + " computes something else");
    }
  }

  std::printf("ms for a pipeline     spry   create   first dispatch\n");
  for (const Way& way : ways) {
    std::printf("%-17s %8.3f %8.3f %16.3f\n", way.name, way.spry_ms / kVariants,
                way.create_ms / kVariants, way.dispatch_ms / kVariants);
  }
}
