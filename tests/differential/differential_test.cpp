#include <gtest/gtest.h>

#include <csignal>

#include "binary/words.hpp"
#include "differential/checker.hpp"
#include "differential/listing.hpp"
#include "differential/workers.hpp"
#include "support/lavapipe.hpp"
#include "support/system.hpp"

namespace spry::differential {
namespace {

// Sanitizers make the runs about ten times slower, and need fewer cases to find what they find.
constexpr bool kSanitized = SPRY_SANITIZED;

void expect_clean_run(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {test::build_path("spry_differential"), "--jobs", "2"});
  if (test::tool_path("spirv-val").empty())
    arguments.insert(arguments.end(), {"--spirv-val-every", "0"});
  const test::Outcome outcome = test::run_program(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(Differential, RandomModules) {
  expect_clean_run({"--count", kSanitized ? "100" : "600", "--sequences"});
}

TEST(Differential, LargeRandomModules) {
  expect_clean_run({"--count", kSanitized ? "4" : "30", "--size", "2000"});
}

TEST(Differential, FastMathKeepsTameResults) {
  expect_clean_run({"--count", kSanitized ? "50" : "500", "--fast-math", "-O"});
  expect_clean_run({"--folding", "--fast-math", "--stride", kSanitized ? "11" : "1", "-O"});
}

TEST(Differential, RandomModulesOnLavapipe) {
  SPRY_REQUIRE_LAVAPIPE();
  expect_clean_run({"--count", kSanitized ? "4" : "40", "--lavapipe"});
}

TEST(Differential, FoldingPatterns) {
  expect_clean_run({"--folding", "--stride", kSanitized ? "11" : "1"});
}

/// The offsets of the instructions with that opcode.
std::vector<size_t> find_all(const Module& module, Op op) {
  std::vector<size_t> offsets;
  for (size_t at = binary::kHeaderWords; at < module.size(); at += binary::length_of(module[at])) {
    if (binary::opcode_of(module[at]) == op) offsets.push_back(at);
  }
  return offsets;
}

// Not every one can: some code is dead or never runs, as it is meant to.
TEST(Checker, AWrongOperationShowsInManyModules) {
  Checker checker({});
  int changed = 0;
  int noticed = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const generator::Program program = generator::generate(seed);
    ASSERT_TRUE(checker.record(program, {}));
    EXPECT_TRUE(checker.judge(program.words));
    const std::vector<size_t> sums = find_all(program.words, Op::IAdd);
    if (sums.empty()) continue;
    Module wrong = program.words;
    wrong[sums[seed % sums.size()]] = binary::first_word(Op::IMul, 5);
    ++changed;
    noticed += !checker.judge(wrong);
  }
  EXPECT_GT(changed, 50);
  EXPECT_GT(noticed, changed / 2);
}

/// In how many of 200 modules the checker objects, for that reason, once one decoration has become
/// another. The two must take no operands.
int objections(Op op, Decoration from, Decoration to, std::string_view reason) {
  Checker checker({});
  int count = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const generator::Program program = generator::generate(seed);
    Module wrong = program.words;
    for (const size_t at : find_all(wrong, op)) {
      uint32_t& decoration = wrong[at + (op == Op::Decorate ? 2 : 3)];
      if (Decoration(decoration) == from) decoration = uint32_t(to);
    }
    if (wrong == program.words || !checker.record(program, {})) continue;
    const Result<void> verdict = checker.judge(wrong);
    count += !verdict && verdict.error().message.starts_with(reason);
  }
  return count;
}

TEST(Checker, SeesALostMatrixLayout) {
  EXPECT_GT(objections(Op::MemberDecorate, Decoration::RowMajor, Decoration::ColMajor, "differs"),
            3);
}

TEST(Checker, SeesALostNonUniform) {
  EXPECT_GT(objections(Op::Decorate, Decoration::NonUniform, Decoration::RelaxedPrecision,
                       "breaks a rule"),
            3);
}

TEST(Listing, IgnoresDebugInformationButNeitherCodeNorBindings) {
  int with_debug = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Module words = generator::generate(seed).words;
    const Module bare = without_debug(words);
    with_debug += bare != words;
    EXPECT_TRUE(validate(bare));
    EXPECT_TRUE(same_code(words, bare));
    Module wrong = bare;
    wrong[find_all(wrong, Op::AccessChain).at(0)] +=
        uint32_t(Op::InBoundsAccessChain) - uint32_t(Op::AccessChain);
    EXPECT_FALSE(same_code(words, wrong));
    wrong = bare;
    for (const size_t at : find_all(wrong, Op::Decorate)) {
      if (Decoration(wrong[at + 2]) == Decoration::Binding) ++wrong[at + 3];
    }
    EXPECT_FALSE(same_code(words, wrong));
  }
  EXPECT_GT(with_debug, 5);
}

TEST(Checker, RejectsAnInvalidOutput) {
  Checker checker({});
  const generator::Program program = generator::generate(0);
  ASSERT_TRUE(checker.record(program, {}));
  Module wrong = program.words;
  wrong[find_all(wrong, Op::Store).at(0) + 2] = wrong[find_all(wrong, Op::Label).at(0) + 1];
  const Result<void> verdict = checker.judge(wrong);
  ASSERT_FALSE(verdict);
  EXPECT_TRUE(verdict.error().message.starts_with("invalid")) << verdict.error().message;
}

TEST(Workers, ACrashCostsOnlyItsOwnCase) {
  Work work = {.first = 10, .count = 7, .jobs = 2};
  work.run = [](Progress& progress) {
    progress.set_activity("counting");
    if (progress.current == 14) progress.excused = true;
    if (progress.current == 12 || progress.current == 14) std::raise(SIGKILL);
    ++progress.outputs;
  };
  std::vector<std::string> crashes;
  work.on_crash = [&](const Progress& progress, std::string_view) {
    crashes.push_back(std::to_string(progress.current) + " " + progress.activity);
  };
  const Progress total = run_in_workers(work);
  EXPECT_EQ(crashes, (std::vector<std::string>{"12 counting", "14 counting"}));
  EXPECT_EQ(total.failures, 1);
  EXPECT_EQ(total.excused_crashes, 1);
  EXPECT_EQ(total.outputs, 5);
}

}  // namespace
}  // namespace spry::differential
