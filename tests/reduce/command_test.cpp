#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Arguments = std::vector<std::string>;

class ReduceCommand : public testing::Test {
 protected:
  Outcome reduce(const Arguments& more) const {
    Arguments arguments = {"reduce", input_, "-o", output_};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run_spry(arguments);
  }

  /// It has no "#!" line, as spirv-reduce allows. $spry is the command under test.
  std::string script(const std::string& body) const {
    const std::string path = folder_ / "it's $(a) test";
    write_text(path, "spry='" + build_path("spry") + "'\ncd '" + folder_ / "'\n" + body + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  void expect_only(const std::string& opcode) const {
    const std::vector<uint32_t> words = read_words(output_);
    EXPECT_TRUE(validate(words));
    EXPECT_NE(disassemble(words)->find(opcode), std::string::npos);
    EXPECT_LE(words.size(), 48u);
  }

  void expect_error(const Arguments& arguments, int status, const std::string& text) const {
    const Outcome outcome = reduce(arguments);
    EXPECT_EQ(outcome.status, status);
    EXPECT_NE(outcome.err.find(text), std::string::npos) << outcome.err;
    EXPECT_FALSE(std::filesystem::exists(output_));
  }

  TemporaryFolder folder_;
  std::string input_ = source_path("tests/reduce/everything.spvasm");
  std::string output_ = folder_ / "out; $(put).spv";
};

TEST_F(ReduceCommand, GivesAScriptItsArgumentsAndThenThePath) {
  const std::string test = script(R"([ "$1" = '[a,b]' ] && "$spry" dis "$3" | grep -q "$2")");
  ASSERT_EQ(reduce({"--", test, "[a,b]", "OpUDiv"}).status, 0);
  expect_only("OpUDiv");
  const std::vector<uint32_t> alone = read_words(output_);
  ASSERT_EQ(reduce({"-j", "3", "--", test, "[a,b]", "OpUDiv"}).status, 0);
  EXPECT_EQ(read_words(output_), alone);
}

TEST_F(ReduceCommand, ExpectsOutput) {
  const Outcome outcome =
      reduce({"--expect-output", "OpIMul", "--", build_path("spry"), "dis", "{}", "--raw-id"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_only("OpIMul");
}

TEST_F(ReduceCommand, ExpectsTheSameCrash) {
  const std::string test = script(R"(ulimit -c 0
    "$spry" dis "$1" | grep -q OpIMul && kill -SEGV $$; kill -ABRT $$)");
  ASSERT_EQ(reduce({"--expect-crash", "--", test}).status, 0);
  expect_only("OpIMul");
}

TEST_F(ReduceCommand, KeepsAMiscompilation) {
  const std::string compiler =
      script(R"("$spry" dis "$1" | sed s/OpIMul/OpISub/ | "$spry" as - -o "$3")");
  const Outcome outcome = reduce({"--keep-defined", "--miscompiled-by", '"' + compiler + '"'});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LT(read_words(output_).size(), 100u);
  ASSERT_EQ(run_program({"/bin/sh", compiler, output_, "-o", folder_ / "after.spv"}).status, 0);
  EXPECT_TRUE(run_spry({"verify", output_, folder_ / "after.spv"}).out.starts_with("different"));
}

TEST_F(ReduceCommand, EndsAHungTestAndItsChildren) {
  // The child holds a pipe open, so `cat` ends only when it has.
  const std::string test = script("sleep 600 & wait");
  const Outcome outcome =
      run_program({"/bin/sh", "-c", R"("$0" reduce "$1" -o "$2" --timeout 1 -- "$3" 9>&1 | cat)",
                   build_path("spry"), input_, output_, test});
  EXPECT_NE(outcome.err.find("ran out of time"), std::string::npos) << outcome.err;
}

TEST_F(ReduceCommand, LeavesTheBestSoFarWhenInterrupted) {
  const std::string test = script(R"sh(echo "$1" >path
    [ -e 2 ] && { kill -TERM $PPID; sleep 600; }
    [ -e 1 ] && touch 2; touch 1; cp "$1" best)sh");
  EXPECT_EQ(reduce({"--", test}).status, 128 + SIGTERM);
  EXPECT_EQ(read_words(output_), read_words(folder_ / "best"));
  EXPECT_LT(read_words(output_).size(), assemble(read_text(input_))->size());
  EXPECT_FALSE(
      std::filesystem::exists(std::filesystem::path(read_text(folder_ / "path")).parent_path()));
}

TEST_F(ReduceCommand, SaysWhyItCannotBegin) {
  expect_error({"--", script("echo no driver; exit 3")}, 1,
               "not interesting: the command exited with status 3\n"
               "the command's output ends with:\nno driver");
  expect_error({"--", folder_ / "absent"}, 1, "cannot start");
  expect_error({"--expect-crash", "--", "false"}, 1, "did not crash");
  expect_error({"--expect-output", "boom", "--", "true"}, 1, "did not print 'boom'");
  expect_error({"--miscompiled-by", "cp {} {out}"}, 1, "behaves the same");
  expect_error({"--miscompiled-by", "true"}, 1, "wrote no module");
  expect_error({"--miscompiled-by", "'open"}, 2, "not closed");
  expect_error({"--miscompiled-by", "cp", "--", "true"}, 2, "whole test");
  expect_error({"-j", "0", "--", "true"}, 2, "-j must be");
  expect_error({}, 2, "give a test");
}

}  // namespace
}  // namespace spry::test
