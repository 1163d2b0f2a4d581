// `spry pipeline` and `spry_optimize_pipeline`, on a module that has three stages.
#include <gtest/gtest.h>

#include <filesystem>

#include "spry/pipeline.hpp"
#include "spry/spry.h"
#include "spry/text.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

class PipelineCommand : public testing::Test {
 protected:
  PipelineCommand() { write_words(in_, words_); }

  static Names names_in(const std::string& folder) {
    Names names;
    for (const std::string& path : list_files(folder, ""))
      names.push_back(fs::path(path).filename().string());
    return names;
  }
  Outcome run_all() {
    return run_spry({"pipeline", in_ + "@fs", in_ + "@vs", in_ + "@gs", "-o", out_});
  }
  void expect_error(const Names& arguments, const std::string& message) {
    const Outcome outcome = run_spry(arguments);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, message, outcome.err);
    EXPECT_FALSE(fs::exists(out_));
  }

  const TemporaryFolder folder_;
  const std::string in_ = folder_ / "all.spv";
  const std::string out_ = folder_ / "out";
  const std::vector<uint32_t> words_ =
      *assemble(read_text(source_path("tests/fuzz/inputs/stages.spil")));
  const std::vector<std::vector<uint32_t>> expected_ = *optimize_pipeline(
      std::vector<PipelineStage>{{words_, "vs"}, {words_, "gs"}, {words_, "fs"}});
};

TEST_F(PipelineCommand, WritesAModuleForEachEntryPoint) {
  ASSERT_EQ(run_all().err, "");
  EXPECT_EQ(names_in(out_), (Names{"all.fs.spv", "all.gs.spv", "all.vs.spv"}));
  EXPECT_EQ(read_words(out_ + "/all.vs.spv"), expected_[0]);
  EXPECT_EQ(read_words(out_ + "/all.fs.spv"), expected_[2]);
  const std::string vertex = *disassemble(expected_[0]);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "Location 1", vertex);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "OpEntryPoint Geometry", vertex);
}

TEST_F(PipelineCommand, TakesAFolderButNotItsOwnOutputs) {
  ASSERT_EQ(run_all().status, 0);
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(run_spry({"pipeline", out_, "-o", out_ + "/small", "-Os", "--strip-debug"}).err, "");
  EXPECT_EQ(names_in(out_ + "/small"), (Names{"all.fs.spv", "all.gs.spv", "all.vs.spv"}));
}

TEST_F(PipelineCommand, WritesAllOrNone) {
  fs::create_directories(out_ + "/all.gs.spv");
  write_text(out_ + "/all.fs.spv", "old");
  const Outcome outcome = run_all();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "all.gs.spv: cannot write", outcome.err);
  EXPECT_EQ(names_in(out_), Names{"all.fs.spv"});
  EXPECT_EQ(read_text(out_ + "/all.fs.spv"), "old");
}

TEST_F(PipelineCommand, NamesTheFileAtFault) {
  expect_error({"pipeline", in_, "-o", out_}, "all.spv: the module has several entry points");
  expect_error({"pipeline", in_ + "@ps", "-o", out_}, "all.spv@ps: no entry point is named 'ps'");
  write_words(folder_ / "cut.spv", std::span(words_).first(words_.size() - 3));
  expect_error({"pipeline", in_ + "@vs", folder_ / "cut.spv", "-o", out_, "--skip-validation"},
               "cut.spv: word ");
  for (const char* name : {"a", "b"}) fs::create_directory(folder_ / name);
  write_words(folder_ / "a/main.spv", expected_[1]);
  write_words(folder_ / "b/main.spv", expected_[2]);
  expect_error({"pipeline", folder_ / "a", folder_ / "b", "-o", out_}, "would both be written to");
}

TEST_F(PipelineCommand, CGivesTheSameAndKeepsItThroughAFailure) {
  spry_context* context = spry_context_create();
  const spry_words module = {words_.data(), words_.size()};
  spry_stage stages[] = {{module, "vs"}, {module, "gs"}, {module, "fs"}};
  spry_words outputs[3] = {};
  EXPECT_EQ(spry_optimize_pipeline(context, nullptr, stages, 3, outputs), SPRY_SUCCESS);
  stages[2].entry_point = "gs";
  EXPECT_EQ(spry_optimize_pipeline(context, "-Os", stages, 3, outputs), SPRY_BAD_INPUT);
  EXPECT_STREQ(spry_context_error(context), "stage 2: this is a second geometry stage");
  EXPECT_EQ(spry_optimize_pipeline(context, "--inline", stages, 3, outputs), SPRY_BAD_ARGUMENT);
  EXPECT_EQ(spry_optimize_pipeline(context, "", stages, 3, nullptr), SPRY_BAD_ARGUMENT);
  for (size_t i = 0; i < 3; ++i)
    EXPECT_EQ(std::vector(outputs[i].data, outputs[i].data + outputs[i].count), expected_[i]);
  spry_context_destroy(context);
}

}  // namespace
}  // namespace spry::test
