#include "support/lavapipe_device.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <stdexcept>
#include <string>

/// The driver and LLVM keep memory to the end that LeakSanitizer cannot trace.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libvulkan_lvp\nleak:libLLVM\n";
}

namespace spry::test::lavapipe {
namespace {

/// The structures of the features that a shader can use.
constexpr VkStructureType kFeatureTypes[] = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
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
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_BFLOAT16_FEATURES_KHR,
};

/// Room for any of them: each is this header and then booleans.
struct Features {
  VkStructureType type;
  void* next;
  VkBool32 enabled[64];
};

/// Where the feature that a capability needs is, from Vulkan's appendix on SPIR-V.
struct Need {
  Capability capability;
  VkStructureType structure;
  size_t offset;
};

// clang-format off
#define NEED(capability, type, structure, member)                    \
  Need{Capability::capability, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, \
       offsetof(VkPhysicalDevice##structure, member)}
#define NEED_1_0(capability, member) NEED(capability, FEATURES_2, Features2, features.member)
#define NEED_1(minor, capability, member) \
  NEED(capability, VULKAN_1_##minor##_FEATURES, Vulkan1##minor##Features, member)
// clang-format on

constexpr Need kNeeds[] = {
    NEED_1_0(Float64, shaderFloat64),
    NEED_1_0(Int64, shaderInt64),
    NEED_1_0(Int16, shaderInt16),
    NEED_1_0(UniformBufferArrayDynamicIndexing, shaderUniformBufferArrayDynamicIndexing),
    NEED_1_0(StorageBufferArrayDynamicIndexing, shaderStorageBufferArrayDynamicIndexing),
    NEED_1_0(SampledImageArrayDynamicIndexing, shaderSampledImageArrayDynamicIndexing),
    NEED_1_0(StorageImageArrayDynamicIndexing, shaderStorageImageArrayDynamicIndexing),
    NEED_1(1, StorageBuffer16BitAccess, storageBuffer16BitAccess),
    NEED_1(1, UniformAndStorageBuffer16BitAccess, uniformAndStorageBuffer16BitAccess),
    NEED_1(1, VariablePointersStorageBuffer, variablePointersStorageBuffer),
    NEED_1(1, VariablePointers, variablePointers),
    NEED_1(2, Int8, shaderInt8),
    NEED_1(2, Float16, shaderFloat16),
    NEED_1(2, Int64Atomics, shaderBufferInt64Atomics),
    NEED_1(2, StorageBuffer8BitAccess, storageBuffer8BitAccess),
    NEED_1(2, UniformAndStorageBuffer8BitAccess, uniformAndStorageBuffer8BitAccess),
    NEED_1(2, UniformBufferArrayNonUniformIndexing, shaderUniformBufferArrayNonUniformIndexing),
    NEED_1(2, StorageBufferArrayNonUniformIndexing, shaderStorageBufferArrayNonUniformIndexing),
    NEED_1(2, SampledImageArrayNonUniformIndexing, shaderSampledImageArrayNonUniformIndexing),
    NEED_1(2, StorageImageArrayNonUniformIndexing, shaderStorageImageArrayNonUniformIndexing),
    NEED_1(2, PhysicalStorageBufferAddresses, bufferDeviceAddress),
    NEED_1(2, VulkanMemoryModel, vulkanMemoryModel),
    NEED_1(3, DemoteToHelperInvocation, shaderDemoteToHelperInvocation),
    NEED_1(4, GroupNonUniformRotateKHR, shaderSubgroupRotate),
    NEED_1(4, FloatControls2, shaderFloatControls2),
    NEED_1(1, StorageInputOutput16, storageInputOutput16),
    NEED(MeshShadingEXT, MESH_SHADER_FEATURES_EXT, MeshShaderFeaturesEXT, meshShader),
    NEED(FragmentBarycentricKHR, FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR,
         FragmentShaderBarycentricFeaturesKHR, fragmentShaderBarycentric),
    NEED(UntypedPointersKHR, SHADER_UNTYPED_POINTERS_FEATURES_KHR, ShaderUntypedPointersFeaturesKHR,
         shaderUntypedPointers),
    NEED(CooperativeMatrixKHR, COOPERATIVE_MATRIX_FEATURES_KHR, CooperativeMatrixFeaturesKHR,
         cooperativeMatrix),
    NEED(WorkgroupMemoryExplicitLayoutKHR, WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
         WorkgroupMemoryExplicitLayoutFeaturesKHR, workgroupMemoryExplicitLayout),
    NEED(ReplicatedCompositesEXT, SHADER_REPLICATED_COMPOSITES_FEATURES_EXT,
         ShaderReplicatedCompositesFeaturesEXT, shaderReplicatedComposites),
    NEED(AtomicFloat32AddEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT, ShaderAtomicFloatFeaturesEXT,
         shaderBufferFloat32AtomicAdd),
    NEED(BFloat16TypeKHR, SHADER_BFLOAT16_FEATURES_KHR, ShaderBfloat16FeaturesKHR,
         shaderBFloat16Type),
};

#undef NEED
#undef NEED_1_0
#undef NEED_1

/// A GPU's other extensions may need a display, or exclude each other.
bool is_for_shaders(std::string_view extension) {
  return std::ranges::any_of(
      std::array{"_shader_", "EXT_mesh_shader", "_cooperative_", "_workgroup_"},
      [&](const char* part) { return extension.find(part) != extension.npos; });
}

/// Does what MALLOC_PERTURB_ does, so that lavapipe gets no clean memory from malloc. That leaves
/// out Workgroup memory, which each of its threads keeps from one dispatch to the next. With one
/// thread, a dispatch finds what the one before it left there.
void dirty_memory() {
  mallopt(M_PERTURB, 0x5a);
  setenv("LP_NUM_THREADS", "1", 1);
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
  dirty_memory();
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
  // A driver leaves the structures of the extensions that it lacks as they were.
  for (const auto& [capability, structure, offset] : kNeeds) {
    const Features& found = *std::ranges::find(features, structure, &Features::type);
    if (!found.enabled[(offset - offsetof(Features, enabled)) / sizeof(VkBool32)]) {
      device.lacks.insert(capability);
    }
  }
  return device;
}

}  // namespace

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) {
    throw std::runtime_error(std::string(call) + " gave VkResult " + std::to_string(result));
  }
}

const Device& the_device() {
  static const Device device = open_device();
  return device;
}

VkDeviceMemory Objects::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) {
  const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (uint32_t type = 0; type < memory_.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) &&
        (memory_.memoryTypes[type].propertyFlags & wanted) == wanted) {
      return make(vkAllocateMemory, vkFreeMemory,
                  {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
    }
  }
  throw std::runtime_error("the device has no memory of the kind that is needed");
}

}  // namespace spry::test::lavapipe
