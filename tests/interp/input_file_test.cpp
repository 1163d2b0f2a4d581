// Files of inputs are kept with bug reports, so every later release must read them.
#include <gtest/gtest.h>

#include "support/system.hpp"

namespace spry::test {
namespace {

std::string version_one() { return read_text(source_path("tests/interp/version1.json")); }

Outcome run_loop(const std::string& inputs) {
  return run_spry({"run", source_path("tests/interp/cases/loop.spvasm"), "--input", "-"}, inputs);
}

TEST(InputFile, VersionOneIsFrozen) {
  const Outcome outcome = run_loop(version_one());
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "binding.0.0+4=u32:40\n");
}

TEST(InputFile, MayBeUtf16) {
  std::string wide = "\xff\xfe";
  for (const char letter : version_one()) wide += {letter, '\0'};
  EXPECT_EQ(run_loop(wide).out, "binding.0.0+4=u32:40\n");
}

TEST(InputFile, ALaterVersionIsRefusedBeforeItsFields) {
  const Outcome outcome = run_loop(R"({"added": 0, "version": 2})");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "\"version\" is 1", outcome.err);
}

TEST(InputFile, ASavedOneStatesItsVersion) {
  const std::string before = source_path("tests/interp/cases/loop.spvasm");
  std::string after = read_text(before);
  after.replace(after.rfind("%result %a"), 10, "%result %b");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "{\n  \"version\": 1,\n",
                      run_spry({"verify", before, "-", "--step-limit", "10000"}, after).out);
}

}  // namespace
}  // namespace spry::test
