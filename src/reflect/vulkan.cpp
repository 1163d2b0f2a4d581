#include "reflect/vulkan.hpp"

#include <algorithm>
#include <set>

#include "grammar/grammar.hpp"
#include "reflect/sizes.hpp"
#include "support/strings.hpp"

namespace spry::reflection {
namespace {

using Enables = std::span<const Reflection::Enable>;

/// A run of `kEnables`. The tables are sorted by key.
template <class Key>
struct Row {
  Key key;
  uint16_t first;
  uint16_t count;
};

struct Format {
  uint32_t value;
  std::string_view name;
  ImageFormat image;
  // If it holds a scalar or a vector as it is:
  SpecKind number = SpecKind::Bool;
  uint8_t width = 0;
  uint8_t lanes = 0;
};

#include "reflect/vulkan.generated.inc"

/// By kind of number, bytes in it, and components.
constexpr auto kPlainFormats = [] {
  std::array<std::array<std::array<uint8_t, 5>, 9>, size_t(SpecKind::Float) + 1> table = {};
  for (const Format& format : kFormats) {
    if (format.width)
      table[size_t(format.number)][format.width / 8][format.lanes] = uint8_t(format.value);
  }
  return table;
}();

struct Stage {
  ExecutionModel model;
  uint32_t bit;
  std::string_view name;
};

constexpr Stage kStages[] = {
    {ExecutionModel::Vertex, 0x1, "vertex"},
    {ExecutionModel::TessellationControl, 0x2, "tessellation_control"},
    {ExecutionModel::TessellationEvaluation, 0x4, "tessellation_evaluation"},
    {ExecutionModel::Geometry, 0x8, "geometry"},
    {ExecutionModel::Fragment, 0x10, "fragment"},
    {ExecutionModel::GLCompute, 0x20, "compute"},
    {ExecutionModel::TaskEXT, 0x40, "task"},
    {ExecutionModel::TaskNV, 0x40, "task"},
    {ExecutionModel::MeshEXT, 0x80, "mesh"},
    {ExecutionModel::MeshNV, 0x80, "mesh"},
    {ExecutionModel::RayGenerationKHR, 0x100, "raygen"},
    {ExecutionModel::AnyHitKHR, 0x200, "any_hit"},
    {ExecutionModel::ClosestHitKHR, 0x400, "closest_hit"},
    {ExecutionModel::MissKHR, 0x800, "miss"},
    {ExecutionModel::IntersectionKHR, 0x1000, "intersection"},
    {ExecutionModel::CallableKHR, 0x2000, "callable"},
    {ExecutionModel::Kernel, 0, "kernel"},
};

/// By minor version of SPIR-V.
constexpr Reflection::Enable kVersions[] = {{"VK_VERSION_1_0"},
                                            {"VK_VERSION_1_1"},
                                            {"VK_VERSION_1_1"},
                                            {"VK_VERSION_1_1"},
                                            {"VK_VERSION_1_2,VK_KHR_spirv_1_4"},
                                            {"VK_VERSION_1_2"},
                                            {"VK_VERSION_1_3"}};

/// By `Need`.
constexpr std::pair<std::string_view, Reflection::Enable> kNeeds[] = {
    {"writable storage in a fragment shader",
     {"VK_VERSION_1_0", "VkPhysicalDeviceFeatures", "fragmentStoresAndAtomics"}},
    {"writable storage before rasterization",
     {"VK_VERSION_1_0", "VkPhysicalDeviceFeatures", "vertexPipelineStoresAndAtomics"}},
    {"TaskEXT", {"VK_EXT_mesh_shader", "VkPhysicalDeviceMeshShaderFeaturesEXT", "taskShader"}},
    {"MeshEXT", {"VK_EXT_mesh_shader", "VkPhysicalDeviceMeshShaderFeaturesEXT", "meshShader"}},
    {"LocalSizeId",
     {"VK_VERSION_1_3,VK_KHR_maintenance4", "VkPhysicalDeviceMaintenance4Features",
      "maintenance4"}},
    {"initialized workgroup memory",
     {"VK_VERSION_1_3,VK_KHR_zero_initialize_workgroup_memory",
      "VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures",
      "shaderZeroInitializeWorkgroupMemory"}},
};

template <class Key>
Enables find_enables(std::span<const Row<Key>> rows, Key key) {
  const auto row = std::partition_point(rows.begin(), rows.end(),
                                        [&](const Row<Key>& each) { return each.key < key; });
  return row != rows.end() && row->key == key ? Enables(kEnables + row->first, row->count)
                                              : Enables();
}

bool is_always_met(Enables any_of) {
  return !any_of.empty() && any_of[0].member.empty() && any_of[0].provided_by == "VK_VERSION_1_0";
}

}  // namespace

uint32_t stage_of(ExecutionModel model) {
  for (const Stage& stage : kStages) {
    if (stage.model == model) return stage.bit;
  }
  return 0;
}

uint32_t format_of(ImageFormat image) {
  if (image == ImageFormat::Unknown) return 0;
  for (const Format& format : kFormats) {
    if (format.image == image) return format.value;
  }
  return 0;
}

uint32_t format_of(Index& index, const Def& type) {
  const Def& column = type.op == Op::TypeMatrix ? index.type_in(type, 2) : type;
  const bool is_vector = column.op == Op::TypeVector;
  const Def& scalar = is_vector ? index.type_in(column, 2) : column;
  const std::optional<SpecKind> number = number_of(scalar);
  const uint32_t width = scalar.word(2);
  const uint32_t lanes = is_vector ? column.word(3) : 1;
  const bool has_one = number && *number <= SpecKind::Float && width % 8 == 0 && lanes <= 4;
  return has_one && *number != SpecKind::Bool ? kPlainFormats[size_t(*number)][width / 8][lanes]
                                              : 0;
}

void require_declared(Context& context) {
  std::vector<Reflection::Requirement>& requirements = context.out.requirements;
  if (const uint32_t minor = context.out.spirv_version >> 8 & 0xff)
    requirements.push_back({concat("SPIR-V 1.", minor), {&kVersions[minor], 1}});
  std::set<std::string> seen;
  for (const Instruction& inst : context.index.preamble) {
    const bool is_capability = inst.op == Op::Capability;
    const Enables any_of = is_capability ? find_enables<uint32_t>(kCapabilities, inst.word(1))
                                         : find_enables<std::string_view>(
                                               kExtensions, binary::read_string(inst.from(1)));
    if (is_always_met(any_of)) continue;
    const grammar::Enumerant* known =
        is_capability ? grammar::find(OperandKind::Capability, inst.word(1)) : nullptr;
    std::string reason = is_capability && !known
                             ? concat("capability ", inst.word(1))
                             : std::string(known ? known->name : binary::read_string(inst.from(1)));
    if (seen.insert(reason).second) requirements.push_back({std::move(reason), any_of});
  }
}

void require(Context& context, Need need) {
  const auto& [reason, enable] = kNeeds[size_t(need)];
  std::vector<Reflection::Requirement>& requirements = context.out.requirements;
  // These come last, so one that is there already is near the end.
  for (const auto& earlier :
       std::span(requirements).last(std::min(requirements.size(), std::size(kNeeds)))) {
    if (earlier.any_of.data() == &enable) return;
  }
  requirements.push_back({std::string(reason), {&enable, 1}});
}

}  // namespace spry::reflection

namespace spry {

std::string_view stage_name(uint32_t bit) {
  for (const reflection::Stage& stage : reflection::kStages) {
    if (stage.bit == bit) return stage.name;
  }
  return "unknown";
}

std::string_view format_name(uint32_t value) {
  using reflection::kFormats;
  const auto* format = std::partition_point(std::begin(kFormats), std::end(kFormats),
                                            [&](const auto& each) { return each.value < value; });
  return format != std::end(kFormats) && format->value == value ? format->name
                                                                : "VK_FORMAT_UNDEFINED";
}

std::string_view descriptor_type_name(DescriptorType type) {
  switch (type) {
    case DescriptorType::Sampler: return "sampler";
    case DescriptorType::CombinedImageSampler: return "combined_image_sampler";
    case DescriptorType::SampledImage: return "sampled_image";
    case DescriptorType::StorageImage: return "storage_image";
    case DescriptorType::UniformTexelBuffer: return "uniform_texel_buffer";
    case DescriptorType::StorageTexelBuffer: return "storage_texel_buffer";
    case DescriptorType::UniformBuffer: return "uniform_buffer";
    case DescriptorType::StorageBuffer: return "storage_buffer";
    case DescriptorType::InputAttachment: return "input_attachment";
    case DescriptorType::AccelerationStructure: return "acceleration_structure";
    case DescriptorType::AccelerationStructureNV: return "acceleration_structure_nv";
    case DescriptorType::SampleWeightImageQCOM: return "sample_weight_image_qcom";
    case DescriptorType::BlockMatchImageQCOM: return "block_match_image_qcom";
    case DescriptorType::TensorARM: return "tensor_arm";
  }
  return "unknown";
}

}  // namespace spry
