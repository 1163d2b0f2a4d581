// --graphics-robust-access on indices that are out of range. The interpreter stops at an access out
// of bounds, so a run that finishes, and writes the nearest element, was clamped.
#include <gtest/gtest.h>

#include "spry/optimizer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "spry/verify.hpp"
#include "support/strings.hpp"

namespace spry::test {
namespace {

/// Each array has five elements, and the index is the push constant, cut to its type.
std::string shader(std::string_view type, std::string_view array) {
  return concat(R"(spil 1, spirv 1.3
OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpMemoryModel Logical, GLSL450
OpEntryPoint GLCompute, %main, "main"
OpExecutionMode %main, LocalSize, 1, 1, 1
%short = OpSpecConstant u16 5
%long = OpSpecConstant u64 5
%Array = )",
                array, R"(
%Data = OpTypeStruct Block %Array Offset(0)
%data = OpVariable ptr<StorageBuffer, %Data> DescriptorSet(0) Binding(0) StorageBuffer
%Push = OpTypeStruct Block u64 Offset(0)
%push = OpVariable ptr<PushConstant, %Push> PushConstant
define void %main() {
%entry:
  %place = OpAccessChain ptr<PushConstant, u64> %push, 0
  %bits = OpLoad u64 %place
  %index = )",
                type.ends_with("64") ? "OpBitcast " : "OpSConvert ", type, R"( %bits
  %whole = OpAccessChain ptr<StorageBuffer, %Array> %data, 0
  %element = OpAccessChain ptr<StorageBuffer, u32> %whole, %index
  OpStore %element, 7
  OpReturn
})");
}

/// Which element the module writes; -1 if it does not finish.
int written_element(std::span<const uint32_t> words, int64_t index) {
  RunOptions options;
  options.data.push_back({"push", 0, {{RunValue::Type::U64, uint64_t(index)}}});
  options.sizes["binding.0.0"] = 20;
  const Result<RunResult> run = run_module(words, options);
  if (!run || run->status != RunStatus::Finished || run->written.size() != 1) return -1;
  return int(run->written[0].offset / 4);
}

void check_clamping(std::string_view array, char sign, int width) {
  const std::string type = concat(sign, width);
  SCOPED_TRACE(concat(type, " into ", array));
  const Result<std::vector<uint32_t>> input = assemble(shader(type, array));
  ASSERT_TRUE(input) << input.error().to_string();
  EXPECT_EQ(written_element(*input, 5), -1);

  const auto largest = int64_t(UINT64_MAX >> (65 - width));
  // An unsigned index that must be widened keeps its value; any other is signed.
  const int with_top_bit = sign == 'u' && width < (array.ends_with("%long") ? 64 : 32) ? 4 : 0;
  const std::pair<int64_t, int> expected[] = {
      {0, 0}, {3, 3}, {4, 4}, {5, 4}, {largest, 4}, {-1, with_top_bit}, {~largest, with_top_bit}};
  for (const Pass later : {Pass::CompactIds, Pass::Optimize, Pass::OptimizeSize}) {
    const auto output = Optimizer({.passes = {Pass::RobustAccess, later}}).run(*input);
    ASSERT_TRUE(output) << output.error().to_string();
    EXPECT_TRUE(validate(*output)) << *disassemble(*output);
    for (const auto& [index, element] : expected)
      EXPECT_EQ(written_element(*output, index), element) << "index " << index;
  }
}

TEST(RobustAccess, ClampsEveryKindOfIndexAndOptimizingKeepsThat) {
  for (const char* array :
       {"OpTypeArray ArrayStride(4) u32, 5", "OpTypeArray ArrayStride(4) u32, %short",
        "OpTypeArray ArrayStride(4) u32, %long", "OpTypeRuntimeArray ArrayStride(4) u32"}) {
    for (const int width : {8, 16, 32, 64}) {
      check_clamping(array, 'u', width);
      check_clamping(array, 's', width);
    }
  }
}

}  // namespace
}  // namespace spry::test
