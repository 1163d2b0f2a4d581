// On the shapes where promoting every variable would take a quadratic number of phi operands, the
// output stays in proportion to the input.
#include <gtest/gtest.h>

#include "interp/verify.hpp"
#include "shaders/recipes.hpp"

namespace spry::test {
namespace {

constexpr size_t kMostGrowth = 3;

class ManyPhis : public testing::TestWithParam<std::tuple<std::string, int>> {};

TEST_P(ManyPhis, OutputIsInProportionAndBehavesTheSame) {
  SPRY_REQUIRE_TOOL("glslang");
  const auto& [shape, size] = GetParam();
  const Outcome source = run_program({source_path("tools/shapes"), shape, std::to_string(size)});
  ASSERT_EQ(source.status, 0) << source.err;
  // Names would pad both sides.
  const Result<Module> input = peer::compile(source.out, "comp", {"-g0"});
  ASSERT_TRUE(input) << input.error().message;
  interp::Verifier verifier;
  verifier.record(*input, {.strict_float = true});
  for (const Recipe& recipe : all_recipes()) {
    SCOPED_TRACE(recipe.name);
    const Result<Module> output = recipe.run(*input);
    ASSERT_TRUE(output) << output.error().to_string();
    ASSERT_LE(output->size(), kMostGrowth * input->size());
    const Result<void> valid = check_output(*input, *output);
    EXPECT_TRUE(valid) << valid.error().to_string();
    const interp::Report report = verifier.check(*output);
    EXPECT_EQ(report.verdict, interp::Verdict::Same) << report.reason;
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, ManyPhis,
                         testing::Combine(testing::Values("dispatch", "breaks", "ladder",
                                                          "returns"),
                                          testing::Values(60, 300)),
                         [](const auto& info) {
                           return std::get<0>(info.param) + std::to_string(std::get<1>(info.param));
                         });

}  // namespace
}  // namespace spry::test
