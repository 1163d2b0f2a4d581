// The slice of real shaders: what comes out is valid, keeps the rules, and behaves as the input
// does.
#include <gtest/gtest.h>

#include <cstdio>
#include <filesystem>
#include <map>
#include <utility>

#include "builder/allocations.hpp"
#include "interp/verify.hpp"
#include "shaders/recipes.hpp"

namespace spry::test {
namespace {

class CorpusSlice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const std::string folder = source_path("corpus/slice/") + GetParam();
    if (!std::filesystem::exists(folder) && !in_ci()) GTEST_SKIP() << "run tools/corpus --slice";
    paths_ = list_files(folder, ".spv");
    ASSERT_FALSE(paths_.empty());
  }

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::vector<std::string> paths_;
};

#ifdef NDEBUG  // the IR checker allocates
TEST_P(CorpusSlice, AWarmRunAllocatesOnlyItsResult) {
  for (const Pass recipe : {Pass::Optimize, Pass::OptimizeSize}) {
    Optimizer optimizer({.passes = {recipe}});
    for (const std::string& path : paths()) {
      SCOPED_TRACE(path + ' ' + std::string(all_passes()[size_t(recipe)].flag));
      const Module input = read_words(path);
      Module buffer;
      ASSERT_TRUE(optimizer.run(input, buffer));
      const size_t before = allocations();
      const auto output = optimizer.run(input);
      const size_t between = allocations();
      const auto done = optimizer.run(input, buffer);
      EXPECT_EQ(allocations(), between) << "into a buffer that is large enough";
      EXPECT_EQ(between - before, 1U);
      ASSERT_TRUE(output && done);
      EXPECT_EQ(*output, buffer);
    }
  }
}
#endif

TEST_P(CorpusSlice, ComesOutValid) {
  SPRY_REQUIRE_TOOL("spirv-val");
  for (const std::string& path : paths()) {
    const Module input = read_words(path);
    for (const Recipe& recipe : all_recipes()) {
      const Result<Module> output = recipe.run(input);
      const Result<void> valid = output ? check_output(input, *output) : output.error();
      EXPECT_TRUE(valid) << path << ' ' << recipe.name << ": " << valid.error().to_string();
    }
  }
}

TEST_P(CorpusSlice, BehavesTheSame) {
  // Of the comparisons, in percent. Lower means that the interpreter or its inputs got worse.
  const std::map<std::string, size_t> least_decided = {{"piglit", 90}, {"llama", 25}, {"mesa", 50}};
  interp::Verifier verifier;
  size_t decided = 0, compared = 0;
  for (const std::string& path : paths()) {
    const Module input = read_words(path);
    std::optional<bool> recorded_varying;
    const bool has_constants = !PreparedModule::prepare(input)->constants().empty();
    for (const Recipe& recipe : all_recipes()) {
      const bool varying = has_constants && !recipe.specializes;
      if (std::exchange(recorded_varying, varying) != varying) {
        verifier.record(input, {.strict_float = true,
                                .runs = interp::kStyleCount,
                                .vary_specialization = varying,
                                .given = {.step_limit = 200'000}});
      }
      const Result<Module> output = recipe.run(input);
      ASSERT_TRUE(output) << path << ' ' << recipe.name << ": " << output.error().to_string();
      const interp::Report report = verifier.check(*output);
      EXPECT_NE(report.verdict, interp::Verdict::Different)
          << path << ' ' << recipe.name << ": " << report.reason;
      decided += report.verdict != interp::Verdict::Undecided;
      ++compared;
    }
  }
  std::printf("%zu of %zu comparisons were decided\n", decided, compared);
  EXPECT_GE(100 * decided, least_decided.at(GetParam()) * compared);
}

INSTANTIATE_TEST_SUITE_P(Packaged, CorpusSlice, testing::Values("piglit", "llama", "mesa"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace spry::test
