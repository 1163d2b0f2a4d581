// Whole shaders through -O and -Os, judged by spirv-val and lavapipe alone.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "spry/optimizer.hpp"
#include "spry/text.hpp"
#include "support/lavapipe.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr Pass kRecipes[] = {Pass::Optimize, Pass::OptimizeSize};
constexpr size_t kBufferWords = 4096;

std::string_view flag_of(Pass pass) { return all_passes()[size_t(pass)].flag; }

/// Random bits, or floats between 0 and 1.
Words random_words(uint32_t seed, bool floats) {
  std::mt19937 random(seed);
  Words words(kBufferWords);
  for (uint32_t& word : words) {
    word = static_cast<uint32_t>(random());
    if (floats) word = std::bit_cast<uint32_t>(std::ldexp(float(word >> 8), -24));
  }
  return words;
}

/// Floats may differ in their last bits: Vulkan lets the driver reassociate.
testing::AssertionResult same_words(const Words& expected, const Words& actual, bool floats) {
  for (size_t i = 0; i < expected.size(); ++i) {
    const float a = std::bit_cast<float>(expected[i]), b = std::bit_cast<float>(actual[i]);
    if (expected[i] == actual[i] || (floats && std::abs(a - b) < 1e-4F)) continue;
    return testing::AssertionFailure()
           << "word " << i << " was " << expected[i] << " and is " << actual[i];
  }
  return testing::AssertionSuccess();
}

/// The module writes the last buffer of each dispatch.
void expect_same_results(const Words& module, const std::vector<lavapipe::Dispatch>& dispatches,
                         bool floats) {
  std::vector<Words> expected;
  for (const lavapipe::Dispatch& dispatch : dispatches) {
    const auto before = lavapipe::run(module, dispatch);
    ASSERT_TRUE(before) << before.error().message;
    ASSERT_NE(before->back(), dispatch.buffers.back().words) << "the shader did nothing";
    expected.push_back(before->back());
  }
  for (Pass recipe : kRecipes) {
    SCOPED_TRACE(flag_of(recipe));
    const auto optimized = Optimizer({.passes = {recipe}}).run(module);
    ASSERT_TRUE(optimized) << optimized.error().to_string();
    ASSERT_NE(*optimized, module);
    const auto valid = peer::validate(*optimized, "vulkan1.2");
    ASSERT_TRUE(valid) << valid.error().message;
    const auto kept = check_rules(module, *optimized);
    EXPECT_TRUE(kept) << kept.error().to_string();
    for (size_t i = 0; i < dispatches.size(); ++i) {
      const auto after = lavapipe::run(*optimized, dispatches[i]);
      ASSERT_TRUE(after) << after.error().message;
      EXPECT_TRUE(same_words(expected[i], after->back(), floats)) << "in dispatch " << i;
    }
  }
}

class Shape : public testing::TestWithParam<const char*> {};

TEST_P(Shape, ComputesTheSameOnLavapipe) {
  SPRY_REQUIRE_LAVAPIPE();
  const Outcome source = run_program({source_path("tools/shapes"), GetParam(), "6"});
  ASSERT_EQ(source.status, 0) << source.err;
  // Small seeds reach the early returns and the untaken sides of the comparisons.
  Words small = random_words(1, false);
  small[0] = 0;
  for (const peer::Flags& flags : {peer::Flags(), peer::Flags{"-gVS"}}) {
    SCOPED_TRACE(testing::PrintToString(flags));
    const auto module = peer::compile(source.out, "comp", flags);
    ASSERT_TRUE(module) << module.error().message;
    expect_same_results(
        *module,
        {{.buffers = {{.words = small}}},
         {.buffers = {{.words = random_words(2, false)}}, .specialization = {{0, 76}, {1, 1000}}}},
        false);
  }
}

INSTANTIATE_TEST_SUITE_P(Small, Shape,
                         testing::Values("loops", "calls", "locals", "chain", "structs", "uber",
                                         "dispatch", "breaks", "ladder", "returns"),
                         [](const auto& info) { return info.param; });

struct Example {
  const char* name;
  bool floats;
  uint32_t formats = 1;  // how many values of SpecId 0 to try
};

class ExampleShader : public testing::TestWithParam<Example> {
 protected:
  std::string text(const std::string& suffix) const {
    return read_text(source_path("examples/shaders/" + (GetParam().name + suffix)));
  }

  Words module() const {
    const auto words = assemble(text(".spvasm"), {.environment = Environment("vulkan1.2")});
    EXPECT_TRUE(words) << words.error().to_string();
    return words ? *words : Words();
  }

  lavapipe::Dispatch dispatch(uint32_t format) const {
    return {.buffers = {{0, random_words(format, GetParam().floats)}, {1, Words(kBufferWords)}},
            .specialization = {{0, format}, {1, format % 2}, {2, 100 + format % 3 * 20}},
            .groups = {4, 1, 1}};
  }
};

TEST_P(ExampleShader, ComputesTheSameOnLavapipe) {
  SPRY_REQUIRE_LAVAPIPE();
  std::vector<lavapipe::Dispatch> dispatches;
  for (uint32_t i = 0; i < GetParam().formats; ++i) dispatches.push_back(dispatch(i));
  expect_same_results(module(), dispatches, GetParam().floats);
}

TEST_P(ExampleShader, AssemblyMatchesItsSource) {
  SPRY_REQUIRE_TOOL("glslang");
  const auto compiled = peer::compile(text(".comp"));
  ASSERT_TRUE(compiled) << compiled.error().message;
  EXPECT_TRUE(
      text(".spvasm").ends_with(*peer::disassemble(*compiled, {"--no-indent", "--no-header"})))
      << "run tools/compile-examples";
}

INSTANTIATE_TEST_SUITE_P(Shipped, ExampleShader,
                         testing::Values(Example{"convert_texels", false, 7},
                                         Example{"lighting", true}, Example{"particles", true},
                                         Example{"prefix_sum", false}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace spry::test
