// --canonicalize-ids.
#include <gtest/gtest.h>

#include <set>

#include "spry/optimizer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/peer.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

Words canonical(const Words& words, std::vector<Pass> passes = {Pass::CanonicalizeIds}) {
  const auto result = Optimizer({.passes = std::move(passes)}).run(words);
  EXPECT_TRUE(result && validate(*result));
  return result ? *result : Words();
}

Words shader(const std::string& declarations, const std::string& code) {
  return *assemble(R"(
OpCapability Shader
OpCapability PhysicalStorageBufferAddresses
OpMemoryModel PhysicalStorageBuffer64 GLSL450
OpEntryPoint Vertex %main "main" %in %out
OpDecorate %in Location 0
OpDecorate %out Location 0
OpMemberDecorate %Node 0 Offset 0
)" + declarations + R"(
%fn = OpTypeFunction %void
%In = OpTypePointer Input %float
%Out = OpTypePointer Output %float
%in = OpVariable %In Input
%out = OpVariable %Out Output
OpTypeForwardPointer %Link PhysicalStorageBuffer
%Node = OpTypeStruct %Link
%Link = OpTypePointer PhysicalStorageBuffer %Node
%main = OpFunction %void None %fn
%entry = OpLabel
%x = OpLoad %float %in
)" + code + R"(
%square = OpFMul %float %y %y
%sum = OpFAdd %float %square %x
OpStore %out %sum
OpReturn
OpFunctionEnd)");
}

const std::string kTypes = "%void = OpTypeVoid\n%float = OpTypeFloat 32\n";
const std::string kCode = "%y = OpFNegate %float %x";

/// Its instructions, with the ids that they have.
std::set<Words> instructions_of(const Words& module) {
  std::set<Words> all;
  for (const uint32_t* at = &module[5]; at != module.data() + module.size(); at += *at >> 16)
    all.emplace(at, at + (*at >> 16));
  return all;
}

TEST(CanonicalIds, IgnoreTheOrderOfDeclarations) {
  EXPECT_EQ(canonical(shader(kTypes, kCode)),
            canonical(shader("%float = OpTypeFloat 32\n%void = OpTypeVoid", kCode)));
}

TEST(CanonicalIds, LetAChangeTouchOnlyItsUsers) {
  const auto before = instructions_of(canonical(shader(kTypes, kCode)));
  const auto after =
      instructions_of(canonical(shader(kTypes + "%two = OpConstant %float 2",
                                       "%h = OpFDiv %float %x %two\n%y = OpFNegate %float %h")));
  size_t lost = 0;
  for (const Words& inst : before) lost += !after.contains(inst);
  EXPECT_EQ(lost, 1u) << "the negation";
}

TEST(CanonicalIds, AreStableAndSurviveLaterPasses) {
  for (const std::string& path : list_files(source_path("examples/shaders"), ".spvasm")) {
    SCOPED_TRACE(path);
    const Words input = *assemble(read_text(path));
    const Words once = canonical(input);
    EXPECT_EQ(canonical(once), once);
    EXPECT_EQ(canonical(input, {Pass::CanonicalizeIds, Pass::CompactIds}),
              canonical(once, {Pass::CompactIds}));
    EXPECT_LT(canonical(input, {Pass::CanonicalizeIds, Pass::Optimize}).size(), 2 * once.size());
  }
}

TEST(CanonicalIds, KeepNewDebugInformationBeforeItsUsers) {
  SPRY_REQUIRE_TOOL("glslang");
  const Words input =
      *peer::compile("#version 450\nfloat unused;\nvoid main() {}", "frag", {"-gV"});
  EXPECT_TRUE(peer::validate(canonical(input, {Pass::Optimize, Pass::CanonicalizeIds})));
}

TEST(CanonicalIds, StayWithinTheLargestBound) {
  std::string code = kCode;
  for (int i = 0; i < 4000; ++i)
    code += "\n%copy" + std::to_string(i) + " = OpCopyObject %float %y";
  const auto result = Optimizer({.passes = {Pass::CanonicalizeIds}, .max_id_bound = 4096})
                          .run(shader(kTypes, code));
  ASSERT_TRUE(result);
  EXPECT_TRUE(validate(*result));
  EXPECT_LE((*result)[3], 4096u);
}

}  // namespace
}  // namespace spry::test
