#include "support/lavapipe.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "binary/parsed_module.hpp"
#include "support/lavapipe_pipelines.hpp"

namespace spry::test::lavapipe {
namespace {

constexpr uint64_t kTimeoutNanoseconds = 60'000'000'000;

/// Vulkan wants each value in the size of its constant's type, with 4 bytes for a boolean.
std::vector<VkSpecializationMapEntry> specialization_entries(const binary::ParsedModule& module,
                                                             const Dispatch& dispatch,
                                                             std::vector<uint64_t>& values) {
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

VkShaderStageFlagBits stage_of(const binary::ParsedModule& module) {
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op != Op::EntryPoint) continue;
    const auto model = ExecutionModel(inst.word(1));
    if (model == ExecutionModel::TaskEXT) return VK_SHADER_STAGE_TASK_BIT_EXT;
    if (model == ExecutionModel::MeshEXT) return VK_SHADER_STAGE_MESH_BIT_EXT;
    // Vulkan has the first models in the same order.
    if (model <= ExecutionModel::Fragment) return VkShaderStageFlagBits(1 << inst.word(1));
    break;
  }
  return VK_SHADER_STAGE_COMPUTE_BIT;
}

bool has_workgroup_memory(const binary::ParsedModule& module) {
  return std::ranges::any_of(module.instructions(), [](const binary::Instruction& inst) {
    return (inst.op == Op::Variable || inst.op == Op::UntypedVariableKHR) &&
           StorageClass(inst.word(3)) == StorageClass::Workgroup;
  });
}

VkCommandBuffer begin_commands(Objects& objects) {
  VkCommandPool pool = objects.make(vkCreateCommandPool, vkDestroyCommandPool,
                                    {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
  const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = nullptr;
  check(vkAllocateCommandBuffers(objects.device, &info, &commands), "vkAllocateCommandBuffers");
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
  return commands;
}

void submit(VkCommandBuffer commands, Objects& objects) {
  check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
  VkFence fence =
      objects.make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &commands};
  check(vkQueueSubmit(the_device().queue, 1, &info, fence), "vkQueueSubmit");
  if (vkWaitForFences(objects.device, 1, &fence, VK_TRUE, kTimeoutNanoseconds) != VK_SUCCESS) {
    // Every later run in this process would fail too.
    std::fputs("the device is lost, or the shader did not finish in a minute\n", stderr);
    std::abort();
  }
}

struct Specialization {
  std::vector<uint64_t> values;
  std::vector<VkSpecializationMapEntry> entries;
  VkSpecializationInfo info;
};

Contents execute(std::span<const binary::ParsedModule> modules, const Dispatch& dispatch) {
  Objects objects(the_device());
  const Resources resources(objects, dispatch);
  std::vector<Specialization> specializations(modules.size());
  Stages stages;
  for (const binary::ParsedModule& module : modules) {
    auto& [values, entries, info] = specializations[stages.size()];
    entries = specialization_entries(module, dispatch, values);
    info = {count(entries), entries.data(), 8 * values.size(), values.data()};
    stages.push_back(make_stage(objects, stage_of(module), module.words()));
    stages.back().pName = dispatch.entry_point.c_str();
    stages.back().pSpecializationInfo = &info;
  }

  VkCommandBuffer commands = begin_commands(objects);
  if (const VkPipelineShaderStageCreateInfo& shader = stages[0];
      shader.stage == VK_SHADER_STAGE_COMPUTE_BIT) {
    // Clean memory would hide a lost initializer.
    if (has_workgroup_memory(modules[0])) {
      record_dispatch(commands, objects, resources, fixed_stage(objects, shader.stage), {1, 1, 1});
    }
    resources.record_start(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    record_dispatch(commands, objects, resources, shader, dispatch.groups);
  } else {
    resources.record_start(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    record_draw(commands, objects, resources, stages);
  }
  resources.record_end(commands);
  submit(commands, objects);
  return resources.contents();
}

}  // namespace

std::optional<Capability> missing_capability(std::span<const uint32_t> words) {
  binary::ParsedModule module;
  if (!module.parse(words)) return std::nullopt;
  try {
    for (const binary::Instruction& inst : module.instructions()) {
      const auto capability = Capability(inst.word(1));
      if (inst.op == Op::Capability && the_device().lacks.contains(capability)) return capability;
    }
  } catch (const std::runtime_error&) {
    // Having no device is for `run` to report.
  }
  return std::nullopt;
}

Result<Contents> run(std::span<const uint32_t> words, const Dispatch& dispatch) {
  return run_stages({std::vector(words.begin(), words.end())}, dispatch);
}

Result<Contents> run_stages(const std::vector<std::vector<uint32_t>>& stages,
                            const Dispatch& dispatch) {
  std::vector<binary::ParsedModule> modules(stages.size());
  for (size_t i = 0; i < stages.size(); ++i) {
    if (const Result<void> parsed = modules[i].parse(stages[i]); !parsed) return parsed.error();
    if (const auto missing = missing_capability(stages[i]))
      return Error{"lavapipe: the device lacks capability " + std::to_string(uint32_t(*missing))};
  }
  try {
    static std::mutex queue_mutex;
    const std::lock_guard lock(queue_mutex);
    return execute(modules, dispatch);
  } catch (const std::runtime_error& error) {
    return Error{std::string("lavapipe: ") + error.what()};
  }
}

}  // namespace spry::test::lavapipe
