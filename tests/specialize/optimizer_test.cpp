// What pruning has in common with the optimizer.
#include <gtest/gtest.h>

#include "spry/spry.hpp"
#include "support/peer.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

std::vector<uint32_t> pruned(std::span<const uint32_t> words) {
  return *Specializer({.level = SpecializeLevel::Prune}).run(*PreparedModule::prepare(words));
}

/// Without names or the numbers of ids, and with constants in place.
std::string readable(std::span<const uint32_t> words) {
  Optimizer strip({.passes = {Pass::StripDebug, Pass::RemoveDeadGlobals}});
  const std::string listing = *disassemble(*strip.run(words), {.form = TextForm::Readable});
  std::string text;
  for (const char letter : listing) {
    if (!text.ends_with('%') || letter < '0' || letter > '9') text += letter;
  }
  return text;
}

TEST(LikeTheOptimizer, FoldsEachOperationOnConstants) {
  const char* const kDeclarations = R"(
%Pair = OpTypeStruct u32, <2 x f32>
%tenth = OpSpecConstant f32 SpecId(0) 0.1
%yes = OpSpecConstantTrue bool SpecId(1)
%seven = OpSpecConstant u32 SpecId(2) 7
%two = OpSpecConstantComposite <2 x f32> %tenth, 1e-7
%pair = OpSpecConstantComposite %Pair %seven, %two
%zeros = OpConstantNull %Pair
%unset = OpUndef %Pair
%any = OpUndef u32
)";
  const std::pair<std::string, std::string> kOperations[] = {
      {"f32", "QuantizeToF16 %tenth"},
      {"<2 x f32>", "QuantizeToF16 %two"},
      {"f16", "FConvert %tenth"},
      {"u64", "UConvert %seven"},
      {"u32", "BitwiseOr %seven, %any"},
      {"u32", "Select %yes, %seven, %any"},
      {"%Pair", "Select %yes, %pair, %zeros"},
      {"%Pair", "CompositeInsert %tenth, %zeros, 1, 1"},
      {"%Pair", "CompositeInsert %seven, %unset, 0"},
      {"f32", "CompositeExtract %pair, 1, 0"},
      {"u32", "CompositeExtract %unset, 0"},
      {"<3 x f32>", "VectorShuffle %two, %two, 3, 4294967295, 0"},
  };
  for (const auto& [type, operation] : kOperations) {
    SCOPED_TRACE(operation);
    const Result<std::vector<uint32_t>> input = assemble(
        "spil 1, spirv 1.4\nOpCapability Shader\nOpCapability Linkage\nOpCapability Int64\n"
        "OpCapability Float16\nOpMemoryModel Logical, GLSL450" +
        (kDeclarations + ("%result = OpSpecConstantOp " + type)) + " " + operation + "\ndefine " +
        type + " LinkageAttributes(\"get\", Export) %get() {\n%entry:\nOpReturnValue %result\n}");
    ASSERT_TRUE(input) << input.error().message;
    const std::vector<uint32_t> folded =
        *Optimizer({.passes = {Pass::FreezeSpecConstants, Pass::FoldSpecConstants}}).run(*input);
    EXPECT_EQ(validate(folded).to_string(), "");
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "OpSpec", readable(folded));
    EXPECT_EQ(readable(folded), readable(pruned(*input)));
  }
}

TEST(LikeTheOptimizer, DebugInformationKeepsNoBindingAndNoStore) {
  SPRY_REQUIRE_TOOL("glslang");
  const Result<std::vector<uint32_t>> input = peer::compile(R"(#version 450
layout(constant_id = 0) const bool on = false;
layout(binding = 0) buffer Used { uint used; };
layout(binding = 1) buffer Rare { uint rare; };
shared uint kept;
void main() {
  kept = rare;
  used = 1;
  if (on) used = kept;
})",
                                                            "comp", {"-gV"});
  ASSERT_TRUE(input) << input.error().message;
  const std::vector<uint32_t> variant = pruned(*input);
  EXPECT_TRUE(peer::validate(variant, "vulkan1.2"));
  EXPECT_EQ(validate(variant).to_string(), "");
  const std::string text = *disassemble(variant);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "DebugGlobalVariable", text);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Binding 0", text);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "Binding 1", text);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "Workgroup", text);
}

}  // namespace
}  // namespace spry::test
