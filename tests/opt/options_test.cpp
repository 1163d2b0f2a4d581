// The options that choose what runs, and on what.
#include <gtest/gtest.h>

#include "spry/optimizer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "spry/verify.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using testing::IsNotSubstring;
using testing::IsSubstring;

constexpr const char* kStages = R"(spil 1, spirv 1.3
OpCapability Shader
OpMemoryModel Logical, GLSL450
OpEntryPoint Vertex, %vertex, "main"
OpEntryPoint Fragment, %fragment, "main"
OpEntryPoint GLCompute, %compute, "cull"
OpExecutionMode %fragment, OriginUpperLeft
OpExecutionMode %compute, LocalSize, 1, 1, 1
define void %vertex() {
%a:
  OpReturn
}
define void %discard() {
%b:
  OpKill
}
define void %fragment() {
%c:
  %call = OpFunctionCall void %discard
  OpReturn
}
define void %compute() {
%d:
  OpReturn
})";

/// The result as text, or the error.
std::string optimized(const std::string& text, const OptimizerOptions& options) {
  const auto result = Optimizer(options).run(*assemble(text));
  if (!result) return result.error().to_string();
  EXPECT_TRUE(validate(*result)) << *disassemble(*result);
  return *disassemble(*result);
}

TEST(Options, SelectOneEntryPoint) {
  const std::string compute = optimized(kStages, {.passes = {}, .entry_point = "cull"});
  EXPECT_PRED_FORMAT2(IsSubstring, "LocalSize", compute);
  for (const char* gone : {"\"main\"", "OriginUpperLeft", "OpKill"})
    EXPECT_PRED_FORMAT2(IsNotSubstring, gone, compute);
  const std::string fragment = optimized(kStages, {.entry_point = "main:Fragment"});
  EXPECT_PRED_FORMAT2(IsSubstring, "OpKill", fragment);
  EXPECT_PRED_FORMAT2(IsNotSubstring, "Vertex", fragment);
  const std::string choices = "; the choices are main:Vertex, main:Fragment, cull:GLCompute";
  EXPECT_EQ(optimized(kStages, {.entry_point = "main"}),
            "several entry points are named 'main'" + choices);
  EXPECT_EQ(optimized(kStages, {.entry_point = "x"}), "no entry point is named 'x'" + choices);
}

TEST(Options, TheVerifierNamesEntryPointsAsTheOptimizerDoes) {
  const std::vector<uint32_t> input = *assemble(kStages);
  const OptimizerOptions options = {.entry_point = "main:Fragment"};
  const Result<Verification> checked =
      verify_optimization(input, *Optimizer(options).run(input), options);
  ASSERT_TRUE(checked) << checked.error().message;
  EXPECT_EQ(checked->verdict, Verdict::Same) << checked->reason;
  EXPECT_EQ(run_module(input, {.entry_point = "main:Fragment"})->events.at(0).opcode, "OpKill");
  EXPECT_EQ(run_module(input, {.entry_point = "cull", .model = "Vertex"}).error().message,
            "no entry point is named 'cull' and has the model 'Vertex'; the choices are "
            "main:Vertex, main:Fragment, cull:GLCompute");
}

TEST(Options, RefuseAModuleThatIsNewerThanTheEnvironment) {
  EXPECT_EQ(optimized(kStages, {.environment = Environment("vulkan1.0")}),
            "word 1: the module is SPIR-V 1.3, but vulkan1.0 takes at most 1.0");
  EXPECT_EQ(optimized(kStages, {.environment = Environment("vulkan1.1")}), optimized(kStages, {}));
}

TEST(Options, RefuseTheVulkanMemoryModelWhereTheVersionLacksIt) {
  std::string old = kStages;
  old.replace(old.find("1.3"), 3, "1.2");
  EXPECT_EQ(optimized(old, {.passes = {Pass::UpgradeMemoryModel}}),
            "cannot upgrade the memory model: Vulkan's needs SPIR-V 1.3, and this is SPIR-V 1.2");
}

TEST(Options, SkipAPassInARecipeButNotWhereItIsNamed) {
  EXPECT_PRED_FORMAT2(IsNotSubstring, "OpFunctionCall", optimized(kStages, {}));
  EXPECT_PRED_FORMAT2(IsSubstring, "OpFunctionCall",
                      optimized(kStages, {.skipped = {Pass::Inline}}));
  EXPECT_PRED_FORMAT2(IsNotSubstring, "OpFunctionCall",
                      optimized(kStages, {.passes = {Pass::Inline}, .skipped = {Pass::Inline}}));
}

TEST(Options, AnyPassCanBeSkipped) {
  for (const std::string& path : list_files(source_path("examples/shaders"), ".spvasm")) {
    for (const PassInfo& info : all_passes()) {
      EXPECT_PRED_FORMAT2(
          IsSubstring, "OpEntryPoint",
          optimized(read_text(path), {.passes = {Pass::OptimizeSize}, .skipped = {info.pass}}));
    }
  }
}

TEST(Options, OutlastTheReleaseOfMemory) {
  Optimizer optimizer({.entry_point = "cull"});
  const auto before = optimizer.run(*assemble(kStages));
  optimizer.release_memory();
  EXPECT_EQ(*optimizer.run(*assemble(kStages)), *before);
}

}  // namespace
}  // namespace spry::test
