// What the optimizer and its command do with odd and bad input.
#include <gtest/gtest.h>

#include <random>
#include <regex>

#include "binary/parsed_module.hpp"
#include "spry/optimizer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Module = std::vector<uint32_t>;
using testing::IsSubstring;

Module assembled(const std::string& text) {
  Result<Module> words = assemble(text);
  EXPECT_TRUE(words) << words.error().to_string();
  return words ? *words : Module();
}

std::vector<Module> examples() {
  std::vector<Module> modules;
  for (const std::string& path : list_files(source_path("examples/shaders"), ".spvasm"))
    modules.push_back(assembled(read_text(path)));
  EXPECT_FALSE(modules.empty());
  return modules;
}

const std::string kHead =
    "spil 1, spirv 1.3\nOpCapability Shader\nOpMemoryModel Logical, GLSL450\n"
    "OpEntryPoint GLCompute, %main, \"main\"\nOpExecutionMode %main, LocalSize, 1, 1, 1\n";

Module with_main(const std::string& body) {
  return assembled(kHead + "define void %main() {\n%entry:\n" + body + "\n}");
}

size_t offset_of(const Module& words, Op op) {
  size_t at = binary::kHeaderWords;
  while (binary::opcode_of(words.at(at)) != op) at += binary::length_of(words[at]);
  return at;
}

std::string error_of(const Module& words) {
  const Result<Module> result = Optimizer().run(words);
  return result ? "no error" : result.error().to_string();
}

TEST(BadInput, SaysWhereAndWhy) {
  const Module good = with_main("%a = OpIAdd u32 1, 2\n%b = OpIMul u32 %a, %a\nOpReturn");
  const size_t add = offset_of(good, Op::IAdd);
  const size_t multiply = offset_of(good, Op::IMul);
  const auto expect = [&](size_t word, uint32_t value, size_t where, const char* why) {
    Module bad = good;
    bad[word] = value;
    if (word != 3) bad[3] += 1;  // leaves an id that nothing defines
    EXPECT_PRED_FORMAT2(IsSubstring, "word " + std::to_string(where) + ": ", error_of(bad));
    EXPECT_PRED_FORMAT2(IsSubstring, why, error_of(bad));
  };
  expect(0, 0x464c457f, 0, "not SPIR-V");
  expect(1, 0x20000, 1, "version");
  expect(3, 0xffffffff, 3, "id bound");
  expect(add, binary::first_word(Op::IAdd, 4), add, "missing an operand");
  expect(add, binary::first_word(Op::IAdd, 10), add, "surplus operands");
  expect(add, binary::first_word(Op::IAdd, 0), add, "word count of 0");
  expect(add, binary::first_word(Op::IAdd, 999), add, "truncated");
  expect(multiply + 2, good[add + 2], multiply, "defined twice");
  expect(multiply + 3, good[3], multiply, "never defined");
  expect(multiply + 3, good[3] + 1, multiply, "below the bound");
  expect(multiply + 1, good[add + 2], multiply, "not a type");
  expect(add + 3, good[multiply + 2], add, "does not dominate");
  EXPECT_PRED_FORMAT2(IsSubstring, "no terminator", error_of(with_main("%a = OpIAdd u32 1, 2")));
  EXPECT_PRED_FORMAT2(IsSubstring, "not a block", error_of(with_main("OpBranch %main")));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "not a function",
      error_of(with_main("%a = OpIAdd u32 1, 2\n%b = OpFunctionCall void %a\nOpReturn")));
}

/// `trailer` follows a function that has the value %sum and the block %entry.
Module with_trailer(const std::string& trailer) {
  return assembled(R"(
OpCapability Shader
OpExtension "SPV_KHR_non_semantic_info"
%notes = OpExtInstImport "NonSemantic.Notes"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%pointer = OpTypePointer Private %uint
%one = OpConstant %uint 1
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
%sum = OpIAdd %uint %one %one
OpReturn
OpFunctionEnd
)" + trailer);
}

TEST(BadInput, WhatFollowsAFunctionIsCheckedToo) {
  const std::pair<const char*, const char*> cases[] = {
      {"%a = OpTypeVector %uint 1000", "cannot be after a function"},
      {"%a = OpConstant %uint 2", "cannot be after a function"},
      {"%a = OpVariable %pointer Private", "cannot be after a function"},
      {"%a = OpUndef %uint", "cannot be after a function"},
      {"%a = OpCopyObject %uint %a", "before its definition"},
      {"%a = OpExtInst %void %notes 1 %one %main %sum %entry", "no error"},
      {"%a = OpCopyObject %uint %sum", "which is in a function"},
  };
  for (const auto& [trailer, why] : cases)
    EXPECT_PRED_FORMAT2(IsSubstring, why, error_of(with_trailer(trailer))) << trailer;
}

/// Each variable is indexed by the one before, so a round frees only the next.
TEST(Rounds, RunningOutOfThemIsRemarked) {
  const auto remarks_on = [](int variables) {
    std::string tables = "%Pair = OpTypeArray u32, 2\n";  // which differ, or they would be shared
    std::string head = "%start:\n", body = "%i0 = OpCopyObject u32 0\n";
    for (int k = 0; k < variables; ++k) {
      const std::string n = std::to_string(k);
      tables += "%t" + n + " = OpConstantComposite %Pair u32 0, u32 " + n + "\n";
      head += "%v" + n + " = OpVariable ptr<Function, %Pair> Function, %t" + n + "\n";
      body += "%p" + n + " = OpAccessChain ptr<Function, u32> %v" + n + ", %i" + n + "\n%i" +
              std::to_string(k + 1) + " = OpLoad u32 %p" + n + "\n";
    }
    const Result<Module> module = assemble(
        "spil 1, spirv 1.3\nOpCapability Shader\nOpMemoryModel Logical, GLSL450\n"
        "OpEntryPoint Vertex, %main, \"main\", %out\n"
        "%out = OpVariable ptr<Output, u32> Location(0) Output\n" +
        tables + "define void %main() {\n" + head + body + "OpStore %out, %i" +
        std::to_string(variables) + "\nOpReturn\n}\n");
    if (!module) return module.error().to_string();
    std::string remarks;
    EXPECT_TRUE(
        Optimizer({.on_remark = [&](std::string_view text) { remarks += text; }}).run(*module));
    return remarks;
  };
  EXPECT_EQ(remarks_on(8), "");
  EXPECT_PRED_FORMAT2(IsSubstring, "it took all 24 rounds", remarks_on(100));
}

TEST(BadInput, EveryTruncationIsAnError) {
  const Module whole = with_main("OpReturn");
  for (auto end = whole.begin(); end != whole.end(); ++end) {
    EXPECT_PRED_FORMAT2(IsSubstring, "word ", error_of(Module(whole.begin(), end)));
  }
}

TEST(BadInput, MutantsAreRefusedOrOptimized) {
  std::mt19937 random(1);
  Optimizer optimizer({.passes = {Pass::Optimize, Pass::OptimizeSize}});
  Validator validator;
  size_t accepted = 0;
  for (const Module& example : examples()) {
    for (int i = 0; i < 400; ++i) {
      Module mutant = example;
      mutant[5 + random() % (mutant.size() - 5)] = uint32_t(random() % mutant[3]);
      const Result<Module> result = optimizer.run(mutant);
      accepted += bool(result);
      if (!validator.run(mutant)) continue;
      ASSERT_TRUE(result) << result.error().to_string();
      EXPECT_EQ(validator.run(*result).to_string(), "");
    }
  }
  EXPECT_GT(accepted, 100u);
}

// Passes rely on every operand being in place, so a pointer stays for any use at all.
TEST(BadInput, APointerInArithmeticKeepsItsVariable) {
  const std::string variable = "%v = OpVariable ptr<Function, u32> Function\n";
  const std::string chain = "%p = OpAccessChain ptr<Function, u32> %v\n";
  for (const std::string& body : {
           variable + "%n = OpIAdd u32 %v, 1\n",
           variable + chain + "%n = OpIAdd u32 %p, 1\n",
           variable +
               "OpBranch %head\n%head:\n%n = OpPhi u32 0, %entry, %p, %head\n%c = OpUndef bool\n" +
               chain +
               "OpLoopMerge %end, %head, None\nOpBranchConditional %c, %head, %end\n%end:\n",
       }) {
    const Result<Module> result = Optimizer({.passes = {Pass::PromoteVariables}})
                                      .run(with_main(body + "OpMemoryBarrier 1, %n\nOpReturn"));
    ASSERT_TRUE(result) << result.error().to_string();
    EXPECT_EQ(error_of(*result), "no error") << body;
  }
}

TEST(BadInput, ALoopWithNoBackEdgeIsNotTakenForStructured) {
  EXPECT_EQ(error_of(with_main(
                "OpBranch %head\n%head:\nOpLoopMerge %done, %latch, None\nOpBranch %latch\n"
                "%latch:\nOpMemoryBarrier 1, 0x48\nOpBranch %done\n%done:\nOpReturn")),
            "no error");
}

TEST(OddInput, TheOtherByteOrderIsKept) {
  for (Module example : examples()) {
    Module expected = *Optimizer().run(example);
    binary::swap_bytes(example);
    binary::swap_bytes(expected);
    EXPECT_EQ(*Optimizer().run(example), expected);
  }
}

TEST(OddInput, SparseIdsComeOutDense) {
  const Result<Module> result = Optimizer().run(with_main("%4000000 = OpIAdd u32 1, 2\nOpReturn"));
  ASSERT_TRUE(result) << result.error().to_string();
  EXPECT_EQ((*result)[3], 5u);
}

TEST(OddInput, AGraphMayFollowItsEntryPoint) {
  const Module words = assembled(R"(
OpCapability Shader
OpCapability VulkanMemoryModel
OpCapability TensorsARM
OpCapability GraphARM
OpExtension "SPV_ARM_tensors"
OpExtension "SPV_ARM_graph"
OpMemoryModel Logical Vulkan
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%tensor = OpTypeTensorARM %uint %one
%pointer = OpTypePointer UniformConstant %tensor
%source = OpVariable %pointer UniformConstant
%target = OpVariable %pointer UniformConstant
%signature = OpTypeGraphARM 1 %tensor %tensor
OpGraphEntryPointARM %graph "main" %source %target
%graph = OpGraphARM %signature
%input = OpGraphInputARM %tensor %zero
OpGraphSetOutputARM %input %zero
OpGraphEndARM
)");
  const Result<Module> result = Optimizer().run(words);
  ASSERT_TRUE(result) << result.error().to_string();
  EXPECT_EQ((*result)[offset_of(*result, Op::GraphEntryPointARM) + 1],
            (*result)[offset_of(*result, Op::GraphARM) + 2]);
}

TEST(OddInput, AnUnknownOpcodeMayDefineAnId) {
  // %7 = OpUnknown in the types, then a variable that points to it.
  const Module words = assembled(
      kHead +
      "OpUnknown(60000, 2) !7\n%8 = OpTypePointer Private, !7\n%9 = OpVariable %8 Private\n"
      "define void %main() {\n%entry:\n%10 = OpLoad !7 %9\nOpReturn\n}\n%20 = OpString \"\"");
  const Result<Module> result = Optimizer().run(words);
  ASSERT_TRUE(result) << result.error().to_string();
  EXPECT_EQ((*result)[offset_of(*result, Op(60000)) + 1], 7u);
  EXPECT_EQ((*result)[offset_of(*result, Op::Load) + 1], 7u);
}

TEST(OddInput, ExponentialInliningStopsAtTheBudget) {
  std::string text = kHead + "define void %f0() {\n%b0:\nOpMemoryBarrier 1, 0x48\nOpReturn\n}\n";
  for (int i = 1; i <= 60; ++i) {
    const std::string n = std::to_string(i);
    const std::string call = " = OpFunctionCall void %f" + std::to_string(i - 1) + "\n";
    text += "define void %f" + n + "() {\n%b" + n + ":\n%x" + n + call + "%y" + n + call +
            "OpReturn\n}\n";
  }
  std::string remarks;
  const Result<Module> result =
      Optimizer({.on_remark = [&](std::string_view remark) { remarks += remark; }})
          .run(assembled(
              text + "define void %main() {\n%entry:\n%c = OpFunctionCall void %f60\nOpReturn\n}"));
  ASSERT_TRUE(result) << result.error().to_string();
  EXPECT_LT(result->size(), 2'000'000u);
  EXPECT_PRED_FORMAT2(IsSubstring, "over the budget", remarks);
}

TEST(OddInput, FrozenDefaultsMustNotLeaveAnEmptyArray) {
  for (const std::string length : {"0", "-1"}) {
    const Module words =
        assembled(kHead + "%n = OpSpecConstant s32 " + length + "\n%Row = OpTypeArray f32, %n\n" +
                  "OpName %Row, \"Again\"\ndefine void %main() {\n%entry:\nOpReturn\n}");
    const Result<Module> kept = Optimizer({.passes = {Pass::FreezeSpecConstants}}).run(words);
    ASSERT_FALSE(kept);
    EXPECT_TRUE(std::regex_search(kept.error().message,
                                  std::regex(R"(the array '\w+' \(%\d+\) a length below 1)")))
        << kept.error().message;
    EXPECT_TRUE(Optimizer({.passes = {Pass::FreezeSpecConstants, Pass::Optimize}}).run(words));
  }
}

TEST(Optimizer, GivesTheSameOnEveryRun) {
  Optimizer warm;
  for (const Module& example : examples()) EXPECT_EQ(*warm.run(example), *Optimizer().run(example));
}

TEST(Optimizer, IsValidAtEveryAmountOfFuel) {
  const Module example = examples()[0];
  const Module finished = *Optimizer().run(example);
  uint64_t fuel = 0;
  for (Module partial; partial != finished && fuel < 10000; fuel += 1 + fuel / 16) {
    partial = *Optimizer({.fuel = fuel}).run(example);
    ASSERT_EQ(validate(partial).to_string(), "") << "fuel " << fuel;
  }
  EXPECT_GT(fuel, 10u);
  EXPECT_LT(fuel, 10000u);
}

TEST(Optimizer, AnObserverNamesTheStepThatItRejects) {
  const auto reject = [](std::string_view, std::span<const uint32_t>) -> Result<void> {
    return Error{"no"};
  };
  const Result<Module> result =
      Optimizer({.on_step = reject}).run(with_main("%a = OpIAdd u32 1, 2\nOpReturn"));
  EXPECT_EQ(result ? "" : result.error().message, "after the step 'simplify': no");
}

TEST(Optimizer, SaysWhyItIsNotUsable) {
  Optimizer optimizer({.environment = Environment("vulkan9")});
  EXPECT_PRED_FORMAT2(IsSubstring, "vulkan9", optimizer.usable().error().message);
  EXPECT_FALSE(optimizer.run(with_main("OpReturn")));
}

TEST(OptCommand, LeavesABadFileUntouchedEvenInPlace) {
  const TemporaryFolder folder;
  Module cut = examples()[0];
  cut.resize(cut.size() - 1);
  write_words(folder / "cut.spv", cut);
  for (const char* flag : {"-O", "--skip-validation"}) {
    const Outcome outcome = run_spry({"opt", folder / "cut.spv", "-o", folder / "cut.spv", flag});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_PRED_FORMAT2(IsSubstring, "cut.spv: word ", outcome.err);
    EXPECT_EQ(read_words(folder / "cut.spv"), cut);
  }
}

TEST(OptCommand, MirrorsAFolderOnTwoThreads) {
  const TemporaryFolder folder;
  const std::vector<Module> modules = examples();
  write_words(folder / "in/a.spv", modules[0]);
  write_words(folder / "in/deep/b.spv", modules[1]);
  EXPECT_EQ(run_spry({"opt", folder / "in", "-o", folder / "out", "-Os", "-j", "2"}).status, 0);
  Optimizer optimizer({.passes = {Pass::OptimizeSize}});
  EXPECT_EQ(read_words(folder / "out/a.spv"), *optimizer.run(modules[0]));
  EXPECT_EQ(read_words(folder / "out/deep/b.spv"), *optimizer.run(modules[1]));
}

TEST(OptCommand, ReportsOnRequestAndRefusesWrongFlags) {
  const std::string example = list_files(source_path("examples/shaders"), ".spvasm")[0];
  const Outcome outcome = run_spry({"opt", example, "-o", "-", "--time-report", "--verify-each",
                                    "--verify", "--scalar-block-layout"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_PRED_FORMAT2(IsSubstring, "simplify", outcome.err);
  EXPECT_EQ(outcome.out.substr(0, 4), "\x03\x02\x23\x07");
  EXPECT_EQ(run_spry({"opt", example}).status, 2);
  EXPECT_EQ(run_spry({"opt", example, "-o", "-", "--no-such-pass"}).status, 2);
}

}  // namespace
}  // namespace spry::test
