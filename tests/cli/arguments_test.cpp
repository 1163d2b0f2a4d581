// What all commands take on the command line, and what they refuse.
#include <gtest/gtest.h>

#include <filesystem>

#include "spry/text.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Strings = std::vector<std::string>;

/// Standard assembly that states no version.
constexpr std::string_view kShader = R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %unused SpecId 0
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%unused = OpSpecConstant %uint 1
%function = OpTypeFunction %void
%main = OpFunction %void None %function
%entry = OpLabel
OpReturn
OpFunctionEnd
)";

class CommandLine : public testing::Test {
 protected:
  void SetUp() override { write_text(in_, kShader); }

  /// With the temporary folder as the working one.
  Outcome spry(Strings arguments) const {
    arguments.insert(arguments.begin(), {"/bin/sh", "-c", "cd \"$0\" && exec \"$@\"", folder_ / "",
                                         build_path("spry")});
    return run_program(arguments);
  }

  void expect_refusal(const Strings& arguments, const std::string& message) const {
    SCOPED_TRACE(testing::PrintToString(arguments));
    const Outcome outcome = spry(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, message, outcome.err);
    EXPECT_TRUE(outcome.err.starts_with("spry: error: ")) << outcome.err;
    EXPECT_FALSE(std::filesystem::exists(out_));
  }

  Strings opt(Strings flags) const {
    flags.insert(flags.begin(), {"opt", in_, "-o", out_});
    return flags;
  }

  TemporaryFolder folder_;
  const std::string in_ = folder_ / "in.spvasm";
  const std::string out_ = folder_ / "out.spv";
};

TEST_F(CommandLine, NumbersAreDecimalOrHexadecimal) {
  for (const std::string number :
       {"-1", "+1", " 1", "1 ", "1.0", "1e3", "1k", "0x", "0x-1", "true", "18446744073709551616"}) {
    expect_refusal(opt({"--fuel", number}), " to 18446744073709551615, not '" + number);
  }
  expect_refusal({"reduce", in_, "-o", out_, "--timeout", "-1", "--", "true"}, "--timeout takes");
  expect_refusal(opt({"--fuel=x", "--fuel=1"}), "--fuel takes");
  EXPECT_EQ(spry(opt({"--fuel", "18446744073709551615"})).status, 0);
  const auto report = [&](const char* runs) {
    return spry({"verify", in_, in_, "--runs", runs}).out;
  };
  EXPECT_NE(report("10"), report("8"));
  EXPECT_EQ(report("10"), report("010"));
  EXPECT_EQ(report("10"), report("0xa"));
}

TEST_F(CommandLine, ExtensionsMatchInAnyLetterCase) {
  ASSERT_EQ(spry({"opt", in_, "-o", "OUT.SpvAsm"}).status, 0);
  EXPECT_TRUE(read_text(folder_ / "OUT.SpvAsm").starts_with("; SPIR-V"));
  ASSERT_EQ(spry({"dis", in_, "-o", "OUT.SPIL"}).status, 0);
  EXPECT_TRUE(read_text(folder_ / "OUT.SPIL").starts_with("spil"));
  write_words(folder_ / "all/A.SPV", *assemble(kShader));
  ASSERT_EQ(spry({"opt", "all", "-o", "mirror"}).status, 0);
  EXPECT_TRUE(std::filesystem::exists(folder_ / "mirror/A.SPV"));
}

TEST_F(CommandLine, NoInputIsPassedOverInSilence) {
  const auto expect = [&](const Strings& arguments, int status, const char* message) {
    const Outcome outcome = spry(arguments);
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, message, outcome.err);
  };
  for (const char* text : {"", " \n", "; a comment\n", "spil 1, spirv 1.3\n"}) {
    write_text(folder_ / "all/empty.spvasm", text);
    expect({"as", "all/empty.spvasm", "-o", out_}, 1, "empty.spvasm: the text has no instructions");
    EXPECT_FALSE(std::filesystem::exists(out_));
  }
  write_text(in_, "");
  expect(opt({}), 1, "in.spvasm: word 0: the file is empty");
  expect({"opt", "all", "-o", "mirror"}, 1, "all: the folder has no .spv files");
  write_words(folder_ / "all/deep/a.spv", *assemble(kShader));
  expect({"opt", "all", "-o", "all/deep"}, 1, "no .spv files outside the output");
  std::filesystem::create_directory_symlink("deep", folder_ / "all/link");
  expect({"opt", "all", "-o", "mirror"}, 0, "all/link: skipped: a link to a folder");
  expect({"val", "all"}, 0, "all/link: skipped: a link to a folder");
}

TEST_F(CommandLine, ACommentInAFileOfFlagsEndsWithItsLine) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    write_text(folder_ / "flags", "# first" + end + "--no-such-flag" + end);
    expect_refusal(opt({"-Oconfig=flags"}), "--no-such-flag");
  }
}

TEST_F(CommandLine, VerifyingAllowsForLicensedRewrites) {
  const auto keeps_product = [&](const char* decoration, Strings flags) {
    const char* const extension = R"(OpCapability FloatControls2
OpExtension "SPV_KHR_float_controls2")";
    write_text(in_,
               concat("spil 1, spirv 1.3\nOpCapability Shader\n", *decoration ? extension : "", R"(
OpMemoryModel Logical, GLSL450
OpEntryPoint Fragment, %main, "main", %in, %out
OpExecutionMode %main, OriginUpperLeft
%in = OpVariable ptr<Input, f32> Location(0) Input
%out = OpVariable ptr<Output, f32> Location(0) Output
define void %main() {
%entry:
  %x = OpLoad f32 %in
  %zero = OpFMul f32 )",
                      decoration, R"( %x, 0.0
  OpStore %out, %zero
  OpReturn
})"));
    flags.insert(flags.end(), {in_, "-o", "out.spil"});
    const Outcome outcome = spry(flags);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    return read_text(folder_ / "out.spil").find("OpFMul") != std::string::npos;
  };
  const char* const licence = "FPFastMathMode(NotNaN|NotInf|NSZ)";
  EXPECT_FALSE(keeps_product(licence, {"opt", "--verify"}));
  EXPECT_TRUE(keeps_product(licence, {"opt", "--verify", "--strict-float"}));
  EXPECT_TRUE(keeps_product("", {"opt", "--verify", "--strict-float", "--fast-math"}));
  EXPECT_FALSE(keeps_product("", {"opt", "--verify", "--fast-math"}));
  EXPECT_FALSE(keeps_product("", {"specialize", "--fast-math"}));
}

TEST_F(CommandLine, ASwitchTakesNoValue) {
  for (const std::string flag : {"--strict-float", "--inline", "-Os", "--json"}) {
    for (const char* value : {"=7", "=true", "=false"})
      expect_refusal(opt({flag + value}), flag + " takes no value");
  }
  expect_refusal(opt({"--scalar-replacement=x"}), "takes a number of members");
  EXPECT_EQ(spry({"opt", "--scalar-replacement=0", "--ccp", in_, "-o", out_}).status, 0);
}

TEST_F(CommandLine, AValueIsNeverEmpty) {
  expect_refusal(opt({"--fuel", ""}), "--fuel needs a value: N");
  expect_refusal(opt({"--fuel"}), "--fuel");
  expect_refusal(opt({"-o=x"}), "-o takes its value without '='");
  expect_refusal(opt({"-j=8"}), "-j takes its value without '='");
  expect_refusal({"run", in_, "--entry-point", "absent"}, "no entry point is named 'absent'");
  expect_refusal(opt({"-Oconfig="}), "nothing follows -Oconfig=");
  expect_refusal({"dis", "--output=", out_}, "nothing follows --output=");
  expect_refusal({"opt", in_, "-o", ""}, "--output needs a value: OUT");
  expect_refusal({"opt", "", "-o", out_}, "IN cannot be empty");
  expect_refusal({"run", in_, "--seed", ""}, "--seed needs a value");
  for (const char* command : {"as", "dis", "val", "specialize"})
    expect_refusal({command, in_, "--target-env", ""}, "--target-env needs a value");
}

TEST_F(CommandLine, MistakesAreNamed) {
  expect_refusal({}, "a command must come first");
  expect_refusal({"-O", "opt"}, "a command must come first");
  expect_refusal({"bogus"}, "unknown command 'bogus'; the choices are opt, ");
  expect_refusal({"specialise"}, "did you mean specialize?");
  expect_refusal(opt({"--strict-flaot"}), "did you mean --strict-float?");
  for (const std::string flag : {"-O3", "-OO", "--Os", "--threads", "-1"})
    expect_refusal(opt({flag}), "unknown flag '" + flag + "'");
  expect_refusal(opt({"second.spv"}), "not expected: second.spv");
  expect_refusal({"opt", in_}, "--output is required");
  expect_refusal({"verify", in_}, "AFTER is required");
}

TEST_F(CommandLine, NamesAreTakenAsTheyAre) {
  for (const char* name : {"[a.spv,b.spv]", "[]", "{}", "++", "val", "-Os", "--help", "--"}) {
    SCOPED_TRACE(name);
    EXPECT_EQ(spry({"val", in_, "--", name}).status, 1);
    EXPECT_EQ(spry({"opt", in_, "-Os", "-o", name}).status, 0);
    EXPECT_TRUE(std::filesystem::exists(folder_ / name));
    EXPECT_EQ(spry({"val", in_, "--", name}).status, 0);
    EXPECT_EQ(spry({"opt", "-o", out_, "--", name}).status, 0);
    if (name[0] != '-') {
      EXPECT_EQ(spry({"val", name}).status, 0);
    }
  }
}

TEST_F(CommandLine, TheLastValueCounts) {
  EXPECT_EQ(spry(opt({"--output=first.spv", "-osecond=.spv", "-j2", "--jobs", "3"})).status, 0);
  EXPECT_FALSE(std::filesystem::exists(out_));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "first.spv"));
  EXPECT_TRUE(std::filesystem::exists(folder_ / "second=.spv"));
}

TEST_F(CommandLine, EachCommandGivesItsHelpAndTheVersion) {
  const std::string overview = spry({"--help"}).out;
  const std::string version = spry({"--version"}).out;
  EXPECT_TRUE(version.starts_with("spry "));
  for (const std::string command :
       {"opt", "specialize", "val", "as", "dis", "run", "verify", "reduce"}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "\n  " + command + " ", overview);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "Usage: spry " + command, spry({command, "-h"}).out);
    EXPECT_EQ(spry({command, "--version"}).out, version);
  }
}

TEST_F(CommandLine, TheEnvironmentGivesTheVersionOfAssemblyThatStatesNone) {
  for (Strings command : {Strings{"opt"},
                          {"specialize"},
                          {"as"},
                          {"dis"},
                          {"reduce", "--expect-output", "spv", "echo"}}) {
    SCOPED_TRACE(command[0]);
    command.insert(command.begin() + 1, {in_, "-o", "out.spvasm", "--target-env", "vulkan1.1"});
    const Outcome outcome = spry(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "; Version: 1.3", read_text(folder_ / "out.spvasm"));
  }
  EXPECT_EQ(spry({"val", in_, "--target-env", "vulkan1.1"}).status, 0);
  EXPECT_EQ(spry({"dis", "out.spvasm", "--target-env", "vulkan1.0"}).status, 1);
}

TEST_F(CommandLine, AConstantThatDoesNotFitTheModuleIsAWrongCommandLine) {
  for (const char* setting : {"7=1", "0=-1", "0"}) {
    expect_refusal({"specialize", in_, "-o", out_, "--set", setting}, "");
    expect_refusal({"run", in_, "--set", setting}, "");
    expect_refusal({"verify", in_, in_, "--set", setting}, "");
  }
}

TEST_F(CommandLine, OnlyBuffersAndPushConstantsCanBeKnown) {
  for (const char* known : {"0.1=1", "record=1", "binding.0=1", "binding.0.1[2]=1", "push[1]=1",
                            "binding.4294967295.0=1"})
    expect_refusal({"specialize", in_, "-o", out_, "--known", known}, "expected push or binding");
}

TEST_F(CommandLine, TheScalarLayoutIsTakenUnlessATargetIsNamed) {
  write_text(in_, R"(spil 1, spirv 1.3
OpCapability Shader
OpMemoryModel Logical, GLSL450
OpEntryPoint Vertex, %main, "main"
%Box = OpTypeStruct Block <3 x f32> Offset(0), <3 x f32> Offset(12)
%box = OpVariable ptr<StorageBuffer, %Box> DescriptorSet(0) Binding(0) StorageBuffer
define void %main() {
%entry:
  OpReturn
})");
  for (const char* command : {"opt", "specialize"}) {
    EXPECT_EQ(spry({command, in_, "-o", out_}).status, 0);
    EXPECT_EQ(spry({command, in_, "-o", out_, "--target-env", "vulkan1.1"}).status, 1);
  }
}

TEST_F(CommandLine, LegalizationWritesNoIllegalModule) {
  write_text(in_, R"(spil 1, spirv 1.3
OpCapability Shader
OpCapability ImageGatherExtended
OpMemoryModel Logical, GLSL450
OpEntryPoint Fragment, %main, "main", %in, %out
OpExecutionMode %main, OriginUpperLeft
%Image = OpTypeImage f32, 2D, 0, 0, 0, 1, Unknown
%map = OpVariable ptr<UniformConstant, %Image> DescriptorSet(0) Binding(0) UniformConstant
%in = OpVariable ptr<Input, <2 x s32>> Flat Location(0) Input
%out = OpVariable ptr<Output, <4 x f32>> Location(0) Output
define void %main() {
%entry:
  %image = OpLoad %Image %map
  %at = OpLoad <2 x s32> %in
  %texel = OpImageFetch <4 x f32> %image, %at, Offset, %at
  OpStore %out, %texel
  OpReturn
})");
  Strings command = {"opt", "--legalize-hlsl", "--target-env=vulkan1.1", in_, "-o", out_};
  const Outcome refused = spry(command);
  EXPECT_EQ(refused.status, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot legalize", refused.err);
  EXPECT_FALSE(std::filesystem::exists(out_));
  command.emplace_back("--allow-offset-texture-operand");
  EXPECT_EQ(spry(command).status, 0);
}

TEST_F(CommandLine, TheSpecializerTakesTheOptimizersSettings) {
  Strings command = {"specialize", in_, "--keep-unset", "-o", out_};
  const auto keeps_constant = [&] {
    EXPECT_EQ(spry(command).status, 0);
    return disassemble(read_words(out_))->find("OpSpecConstant") != std::string::npos;
  };
  EXPECT_FALSE(keeps_constant());
  command.emplace_back("--preserve-spec-constants");
  EXPECT_TRUE(keeps_constant());

  command = {"specialize", source_path("examples/shaders/convert_texels.spvasm"), "-o", "-"};
  const size_t optimized = spry(command).out.size();
  command.emplace_back("--fuel=0");
  EXPECT_GT(spry(command).out.size(), optimized);
}

}  // namespace
}  // namespace spry::test
