// spry/verify.hpp, and the C functions that stand for it.
#include <gtest/gtest.h>

#include "spry/spry.h"
#include "spry/spry.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

class VerifyApi : public testing::Test {
 protected:
  ~VerifyApi() override { spry_context_destroy(context_); }

  static spry_words view(const std::vector<uint32_t>& words) {
    return {words.data(), words.size()};
  }

  spry_context* context_ = spry_context_create();
  std::string source_ = read_text(source_path("tests/interp/cases/loop.spvasm"));
  const std::vector<uint32_t> before_ = *assemble(source_);
  const std::vector<uint32_t> after_ =
      *assemble(source_.replace(source_.rfind("%result %a"), 10, "%result %b"));
};

TEST_F(VerifyApi, RunsOnGivenValues) {
  RunOptions options;
  options.data.push_back({"binding.0.0", 0, {{RunValue::Type::U32, 3}}});
  const Result<RunResult> result = run_module(before_, options);
  ASSERT_TRUE(result);
  ASSERT_EQ(result->written.size(), 1u);
  EXPECT_EQ(result->written[0].offset, 4u);
  EXPECT_EQ(result->written[0].values[0].bits, 2u);
}

TEST_F(VerifyApi, ErrorsHaveCodes) {
  EXPECT_EQ(run_module(before_, {.entry_point = "other"}).error().code, ErrorCode::Argument);
  EXPECT_EQ(verify(before_, after_, {.runs = 0}).error().code, ErrorCode::Argument);
  EXPECT_EQ(verify(before_, std::span(after_).first(3)).error().code, ErrorCode::Malformed);
}

TEST_F(VerifyApi, ADifferenceComesWithItsInputs) {
  const Result<Verification> result = verify(before_, after_, {.inputs = {.step_limit = 10000}});
  ASSERT_TRUE(result && result->inputs);
  EXPECT_EQ(result->verdict, Verdict::Different);
  EXPECT_NE(run_module(before_, *result->inputs)->to_string(),
            run_module(after_, *result->inputs)->to_string());
}

TEST_F(VerifyApi, FromC) {
  spry_verdict verdict;
  spry_run_status status;
  spry_text text;
  const char* const limit = "--step-limit 10000";
  ASSERT_EQ(spry_verify(context_, limit, view(before_), view(before_), &verdict, &text),
            SPRY_SUCCESS);
  EXPECT_EQ(verdict, SPRY_VERDICT_SAME);
  ASSERT_EQ(spry_verify(context_, limit, view(before_), view(after_), &verdict, &text),
            SPRY_SUCCESS);
  ASSERT_EQ(verdict, SPRY_VERDICT_DIFFERENT);

  const std::string report = text.data, flags = report.substr(report.find("\nflags: ") + 8);
  ASSERT_EQ(spry_run(context_, flags.c_str(), view(before_), &status, &text), SPRY_SUCCESS);
  const std::string first = text.data;
  ASSERT_EQ(spry_run(context_, flags.c_str(), view(after_), &status, &text), SPRY_SUCCESS);
  EXPECT_EQ(status, SPRY_RUN_FINISHED);
  EXPECT_NE(first, text.data);

  ASSERT_EQ(spry_run(context_, "--step-limit 1", view(before_), &status, &text), SPRY_SUCCESS);
  EXPECT_EQ(status, SPRY_RUN_STEP_LIMIT);
  EXPECT_EQ(spry_run(context_, "--set 8=1", view(before_), &status, &text), SPRY_BAD_ARGUMENT);
  EXPECT_EQ(spry_run(context_, nullptr, {}, &status, &text), SPRY_BAD_INPUT);
}

}  // namespace
}  // namespace spry::test
