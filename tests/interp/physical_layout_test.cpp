// A physical pointer to a column of a row-major matrix, on each way that it can take to a store.
#include <gtest/gtest.h>

#include "interp/interpreter.hpp"
#include "spry/text.hpp"
#include "support/lavapipe.hpp"
#include "support/strings.hpp"

namespace spry::interp {
namespace {

using Words = std::vector<uint32_t>;

/// Code that makes %pointer of %column, or of %other, which is the same.
struct Way {
  const char* code;
  bool keeps_layout;
};

constexpr std::array<Way, 10> kWays = {{
    {"%pointer = OpAccessChain %to_column %matrix %one", true},
    {"%pointer = OpCopyObject %to_column %column", true},
    {"%copy = OpCopyObject %to_matrix %matrix %pointer = OpAccessChain %to_column %copy %one",
     true},
    {"OpBranch %next %next = OpLabel %pointer = OpPhi %to_column %column %entry", false},
    {"%pointer = OpSelect %to_column %true %column %other", false},
    {"OpStore %variable %column %pointer = OpLoad %to_column %variable", false},
    {"%pointer = OpFunctionCall %to_column %identity %column", false},
    {"%box = OpCompositeConstruct %Box %column %pointer = OpCompositeExtract %to_column %box 0",
     false},
    {"%bits = OpBitcast %uvec2 %column %pointer = OpBitcast %to_column %bits", false},
    {"%bits = OpConvertPtrToU %ulong %column %pointer = OpConvertUToPtr %to_column %bits", false},
}};

Words module_for(const Way& way) {
  const auto module =
      assemble(concat(test::read_text(test::source_path("tests/interp/physical_layout.txt")),
                      way.code, "\nOpStore %pointer %ones Aligned 4 OpReturn OpFunctionEnd"));
  EXPECT_TRUE(module) << module.error().to_string();
  return module ? *module : Words();
}

Words expected_of(const Way& way) {
  constexpr uint32_t kOne = 0x3f800000;
  return way.keeps_layout ? Words{0, kOne, 0, kOne} : Words{0, kOne, kOne, 0};
}

TEST(PhysicalLayout, ComesFromTheAccessChainAlone) {
  for (const Way& way : kWays) {
    Inputs inputs;
    inputs.memory[{Space::PushConstant}] = Buffer(Words(2));
    inputs.memory[{Space::Device}] = Buffer(Words(4));
    Outcome outcome = run(module_for(way), inputs);
    EXPECT_EQ(outcome.memory[{Space::Device}].words(), expected_of(way)) << way.code;
  }
}

TEST(PhysicalLayout, IsTheSameOnLavapipe) {
  SPRY_REQUIRE_LAVAPIPE();
  using Buffer = test::lavapipe::Buffer;
  const Buffer target = {.words = Words(4), .kind = Buffer::Kind::Unbound, .address_at = 0};
  for (const Way& way : kWays) {
    const auto contents = test::lavapipe::run(module_for(way), {.buffers = {target}});
    ASSERT_TRUE(contents) << contents.error().message;
    EXPECT_EQ(contents->front(), expected_of(way)) << way.code;
  }
}

}  // namespace
}  // namespace spry::interp
