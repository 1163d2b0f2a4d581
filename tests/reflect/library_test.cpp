// Reflection from C++ and C, its likeness to Vulkan's types, and modules that share much.
#include <gtest/gtest.h>

#include <cctype>
#include <filesystem>

#include "spry/reflection.hpp"
#include "spry/spry.h"
#include "spry/text.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

#ifdef SPRY_VULKAN_HEADERS
#include <vulkan/vulkan_core.h>
#endif

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

Words assembled(const std::string& text) {
  const Result<Words> words = assemble(text, {.preserve_numeric_ids = true});
  EXPECT_TRUE(words) << words.error().message;
  return words ? *words : Words();
}

Words case_module(const std::string& name) {
  const std::string text = read_text(source_path("tests/reflect/cases/" + name));
  return assembled(text.substr(0, text.find("\n$ ")));
}

#ifdef SPRY_VULKAN_HEADERS
using LayoutBinding = PipelineLayout::Binding;
using Range = Reflection::PushConstantRange;
static_assert(
    sizeof(LayoutBinding) == sizeof(VkDescriptorSetLayoutBinding) &&
    offsetof(LayoutBinding, type) == offsetof(VkDescriptorSetLayoutBinding, descriptorType) &&
    offsetof(LayoutBinding, count) == offsetof(VkDescriptorSetLayoutBinding, descriptorCount) &&
    offsetof(LayoutBinding, stages) == offsetof(VkDescriptorSetLayoutBinding, stageFlags));
static_assert(sizeof(Range) == sizeof(VkPushConstantRange) &&
              offsetof(Range, offset) == offsetof(VkPushConstantRange, offset) &&
              offsetof(Range, size) == offsetof(VkPushConstantRange, size));

TEST(Reflect, NumbersAreVulkans) {
  const auto expect = [](std::string name, std::string_view vulkan) {
    for (char& letter : name) letter = char(std::toupper(letter));
    EXPECT_TRUE(vulkan == name || vulkan == name + "_KHR" || vulkan == name + "_BIT" ||
                vulkan == name + "_BIT_KHR" || vulkan == name + "_BIT_EXT")
        << name << " " << vulkan;
  };
#define TYPE(name) \
  expect(std::string(descriptor_type_name(DescriptorType(VK_DESCRIPTOR_TYPE_##name))), #name)
#define STAGE(name) expect(std::string(stage_name(VK_SHADER_STAGE_##name)), #name)
  TYPE(SAMPLER), TYPE(COMBINED_IMAGE_SAMPLER), TYPE(SAMPLED_IMAGE), TYPE(STORAGE_IMAGE);
  TYPE(UNIFORM_TEXEL_BUFFER), TYPE(STORAGE_TEXEL_BUFFER), TYPE(UNIFORM_BUFFER),
      TYPE(STORAGE_BUFFER);
  TYPE(INPUT_ATTACHMENT), TYPE(ACCELERATION_STRUCTURE_KHR), TYPE(ACCELERATION_STRUCTURE_NV);
  TYPE(SAMPLE_WEIGHT_IMAGE_QCOM), TYPE(BLOCK_MATCH_IMAGE_QCOM), TYPE(TENSOR_ARM);
  STAGE(VERTEX_BIT), STAGE(TESSELLATION_CONTROL_BIT), STAGE(TESSELLATION_EVALUATION_BIT);
  STAGE(GEOMETRY_BIT), STAGE(FRAGMENT_BIT), STAGE(COMPUTE_BIT), STAGE(TASK_BIT_EXT);
  STAGE(MESH_BIT_EXT), STAGE(RAYGEN_BIT_KHR), STAGE(ANY_HIT_BIT_KHR), STAGE(CLOSEST_HIT_BIT_KHR);
  STAGE(MISS_BIT_KHR), STAGE(INTERSECTION_BIT_KHR), STAGE(CALLABLE_BIT_KHR);
#undef TYPE
#undef STAGE
  EXPECT_EQ(format_name(VK_FORMAT_R32G32B32_SFLOAT), "VK_FORMAT_R32G32B32_SFLOAT");
}
#endif

TEST(Reflect, LayoutsMergeStagesAndRefuseAClash) {
  const Reflection module =
      *reflect(case_module("stages.spil"), {.values = std::vector<SpecValue>{{7, 5}}});
  PipelineLayout layout;
  ASSERT_TRUE(layout.add(module, module.entry_points[0]));
  ASSERT_TRUE(layout.add(module, module.entry_points[1]));
  const auto text = [&] {
    std::string out;
    for (const auto& set : layout.sets) {
      for (const auto& each : set)
        append(out, each.binding, ' ', descriptor_type_name(each.type), ' ', each.count, ' ',
               each.stages, ", ");
      out += "| ";
    }
    for (const auto& each : layout.push_constants)
      append(out, each.stages, ' ', each.offset, ' ', each.size);
    return out;
  };
  const std::string merged =
      "0 storage_buffer 1 17, 1 storage_buffer 1 16, | | 3 combined_image_sampler 5 17, | 17 16 4";
  EXPECT_EQ(text(), merged);
  const Result<void> clash = layout.add(module, module.entry_points[2]);
  ASSERT_FALSE(clash);
  EXPECT_EQ(clash.error().message,
            "set 2, binding 3 ('other') is both combined_image_sampler and storage_buffer");
  EXPECT_EQ(text(), merged);

  const Reflection empty =
      *reflect(case_module("stages.spil"), {.values = std::vector<SpecValue>{{7, 0}}});
  EXPECT_EQ(PipelineLayout().add(empty, empty.entry_points[0]).error().code, ErrorCode::Argument);
}

TEST(Reflect, FromC) {
  const Words words = case_module("stages.spil");
  const spry_words input = {words.data(), words.size()};
  spry_context* context = spry_context_create();
  spry_reflection* module = nullptr;
  EXPECT_EQ(spry_reflect(context, nullptr, {words.data(), 7}, nullptr, &module), SPRY_BAD_INPUT);
  EXPECT_EQ(spry_reflect(context, "--set 8=1", input, nullptr, &module), SPRY_BAD_INPUT);
  EXPECT_EQ(spry_reflect(context, nullptr, input, nullptr, nullptr), SPRY_BAD_ARGUMENT);
  const uint32_t six = 6;
  const spry_spec_entry entry = {7, 0, 4};
  const spry_spec_info values = {1, &entry, 4, &six};
  ASSERT_EQ(spry_reflect(context, "--set 7=3", input, &values, &module), SPRY_SUCCESS);

  const spry_entry_point* vertex = spry_reflection_entry_point(module, 0);
  EXPECT_STREQ(vertex->name, "vertex");
  EXPECT_EQ(std::tuple(vertex->stage, vertex->push_constant_offset, vertex->binding_count),
            std::tuple(1u, 16u, size_t{2}));
  const spry_binding* images = spry_reflection_binding(module, vertex->bindings[1]);
  EXPECT_EQ(std::tuple(images->set, images->binding, images->descriptor_type, images->count),
            std::tuple(2u, 3u, 2u, 6u));
  EXPECT_EQ(spry_reflection_input(module, 0, 0)->location, 2u);
  EXPECT_EQ(spry_reflection_entry_point(module, 2)->local_size[0], 6u);
  EXPECT_FALSE(spry_reflection_input(module, 0, 1) || spry_reflection_output(module, 3, 0) ||
               spry_reflection_binding(module, 5) || spry_reflection_entry_point(nullptr, 0));
  spry_text json;
  ASSERT_EQ(spry_reflection_json(context, module, &json), SPRY_SUCCESS);
  EXPECT_EQ(json.data, reflect(words, {.values = std::vector<SpecValue>{{7, 6}}})->to_json());
  spry_reflection_destroy(module);
  spry_context_destroy(context);
}

TEST(Reflect, AnUnknownInstructionMayDoAnything) {
  const Reflection module = *reflect(assembled(R"(
      OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
      OpDecorate %a Binding 0 OpDecorate %b Binding 1 OpDecorate %c Binding 2
      %void = OpTypeVoid %fn = OpTypeFunction %void %u32 = OpTypeInt 32 0 %S = OpTypeStruct %u32
      %ptr = OpTypePointer StorageBuffer %S %a = OpVariable %ptr StorageBuffer
      %b = OpVariable %ptr StorageBuffer %c = OpVariable %ptr StorageBuffer
      %main = OpFunction %void None %fn %l = OpLabel %copy = OpCopyObject %ptr %b
      OpUnknown(65000, 3) %a %copy OpReturn OpFunctionEnd)"));
  EXPECT_TRUE(module.bindings[0].access.written);
  EXPECT_TRUE(module.bindings[1].access.written);
  EXPECT_FALSE(module.bindings[2].used);
}

TEST(Reflect, TakesGroupsAndSparseIds) {
  Words words = assembled(R"(
      OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
      OpDecorate %set DescriptorSet 3 OpDecorate %place Offset 16
      %set = OpDecorationGroup %place = OpDecorationGroup
      OpGroupDecorate %set %a OpGroupMemberDecorate %place %S 1
      %void = OpTypeVoid %fn = OpTypeFunction %void %u32 = OpTypeInt 32 0
      %S = OpTypeStruct %u32 %u32 %ptr = OpTypePointer Uniform %S %a = OpVariable %ptr Uniform
      %main = OpFunction %void None %fn %l = OpLabel !0x40053 %ptr !900000 %a
      !0x4003d %S !900001 !900000 OpReturn OpFunctionEnd)");
  words[3] = 900002;
  const Result<Reflection> module = reflect(words);
  ASSERT_TRUE(module) << module.error().message;
  EXPECT_EQ(module->bindings[0].set, 3u);
  EXPECT_TRUE(module->bindings[0].access.read);
  EXPECT_EQ(module->types[module->bindings[0].type].members[1].offset, 16u);
}

TEST(Reflect, SaysWhatIsWrongWithTheWords) {
  const auto error = [](const std::string& globals, const std::string& body) {
    const Result<Reflection> module = reflect(assembled(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %1 \"main\" "
        "%2 = OpTypeVoid %3 = OpTypeFunction %2 " +
        globals + " %1 = OpFunction %2 None %3 %9 = OpLabel " + body));
    return module || !module.error().word_offset ? "" : module.error().message;
  };
  const std::string end = "OpReturn OpFunctionEnd";
  EXPECT_EQ(
      error("%4 = OpTypeStruct %4 %5 = OpTypePointer Uniform %4 %6 = OpVariable %5 Uniform", end),
      "OpTypeStruct uses %4 before its definition");
  EXPECT_EQ(error("%4 = OpVariable %5 Uniform", end), "OpVariable uses %5, which is never defined");
  EXPECT_EQ(error("", "%4 = OpFunctionCall %2 %3 " + end),
            "OpFunctionCall uses %3, which is not a function");
  EXPECT_EQ(error("", "OpReturn"), "truncated: the last function has no OpFunctionEnd");
}

TEST(Reflect, JsonHoldsAnyName) {
  Reflection module;
  module.bindings.push_back({.name = "\"\\\n\xc3\xa9\xc3 \xed\xa0\x80"});
  EXPECT_NE(module.to_json().find("\"\\\"\\\\\\u000a\xc3\xa9\\ufffd \\ufffd\\ufffd\\ufffd\""),
            std::string::npos);
}

TEST(Reflect, AFolderGoesOnPastABadFile) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "in");
  Words words = case_module("stages.spil");
  write_words(folder / "in/good.spv", words);
  words.pop_back();
  write_words(folder / "in/bad.spv", words);
  const Outcome listed = run_spry({"reflect", "--json", folder / "in"});
  EXPECT_EQ(listed.status, 1);
  EXPECT_NE(listed.err.find("bad.spv: word "), std::string::npos) << listed.err;
  EXPECT_EQ(listed.out,
            "[\n" + reflect(case_module("stages.spil"))->to_json(folder / "in/good.spv") + "]\n");
  EXPECT_EQ(run_spry({"reflect", folder / "in", "-o", folder / "out"}).status, 1);
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
  EXPECT_EQ(run_spry({"reflect", folder / "in/good.spv", "--set", "8=1"}).status, 2);
}

/// `entries` entry points over a chain of `depth` calls. Its end names `buffers` buffers, whose
/// block holds the same struct twice at each of `depth` levels.
Words shared_module(int entries, int depth, int buffers) {
  std::string text = "OpCapability Shader OpMemoryModel Logical GLSL450\n";
  for (int i = 0; i < entries; ++i)
    append(text, "OpEntryPoint GLCompute %f", depth, " \"e", i, "\"\n");
  for (int i = 0; i < buffers; ++i) append(text, "OpDecorate %v", i, " Binding ", i, '\n');
  text += "%void = OpTypeVoid %fn = OpTypeFunction %void %s0 = OpTypeInt 32 0\n";
  for (int i = 0; i < depth; ++i)
    append(text, "%s", i + 1, " = OpTypeStruct %s", i, " %s", i, '\n');
  append(text, "%ptr = OpTypePointer Uniform %s", depth, '\n');
  for (int i = 0; i < buffers; ++i) append(text, "%v", i, " = OpVariable %ptr Uniform\n");
  text += "%f0 = OpFunction %void None %fn %l0 = OpLabel\n";
  for (int i = 0; i < buffers; ++i) append(text, "%x", i, " = OpLoad %s", depth, " %v", i, '\n');
  for (int i = 1; i <= depth; ++i) {
    append(text, "OpReturn OpFunctionEnd %f", i, " = OpFunction %void None %fn %l", i,
           " = OpLabel %c", i, " = OpFunctionCall %void %f", i - 1, '\n');
  }
  return assembled(text + "OpReturn OpFunctionEnd");
}

// To walk the chain for each entry point would pass the limit on steps.
TEST(Reflect, WhatIsSharedIsWalkedOnce) {
  for (const int buffers : {2, 70}) {
    const Result<Reflection> module = reflect(shared_module(6000, 6000, buffers));
    ASSERT_TRUE(module) << module.error().message;
    EXPECT_EQ(module->entry_points.back().bindings.size(), size_t(buffers));
    EXPECT_TRUE(module->entry_points.back().bindings.back().access.read);
    EXPECT_EQ(module->types.size(), 6001u);
    EXPECT_FALSE(module->types[module->bindings[0].type].size.known);  // 2^6002 bytes
  }
}

TEST(Reflect, RefusesAResultOutOfAllProportion) {
  const Result<Reflection> module = reflect(shared_module(5000, 1, 5000));
  ASSERT_FALSE(module);
  EXPECT_EQ(module.error().code, ErrorCode::Limit);
}

}  // namespace
}  // namespace spry::test
