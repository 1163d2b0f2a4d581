// The interface, the messages, the command, large inputs, and a slice of the mutants.
#include "spry/validator.hpp"

#include <gtest/gtest.h>

#include <filesystem>

#include "binary/words.hpp"
#include "spry/text.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"
#include "validate/comparison.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

std::string fixture(std::string_view name) {
  return source_path(concat("tests/validate/inputs/", name, ".spvasm"));
}

Words assembled(const std::string& text) {
  const auto words = assemble(text);
  EXPECT_TRUE(words) << words.error().message;
  return words ? *words : Words();
}

/// A library with the prelude of the rules' cases, and one function.
Words module_with(const std::string& globals, const std::string& body = "") {
  return assembled("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n" +
                   read_text(source_path("tests/validate/rules/prelude.spvasm")) + globals +
                   "\n%f = OpFunction %void None %action %entry = OpLabel\n" + body +
                   "\nOpReturn OpFunctionEnd");
}

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

TEST(Validator, ReportsIndependentErrorsWithNamesAndSourceLines) {
  const Validation verdict =
      validate(assembled(read_text(fixture("three_errors"))), {Environment("vulkan1.3")});
  ASSERT_EQ(verdict.errors.size(), 3u) << verdict.to_string();
  EXPECT_FALSE(verdict.truncated);
  EXPECT_EQ(verdict.errors[0].vuid, "VUID-StandaloneSpirv-None-10685");
  const ValidationError& sum = verdict.errors[1];
  EXPECT_EQ(sum.message, "operand 2 must be a value of type %float, but %uint_1 has type %uint");
  EXPECT_EQ(sum.instruction, "%sum = OpFAdd %float %float_1 %uint_1");
  EXPECT_EQ(sum.source_file, "a.comp");
  EXPECT_EQ(sum.source_line, 2u);
  EXPECT_EQ(sum.source_text, "float sum = 1.0 + 1u;");
  EXPECT_EQ(verdict.errors[2].source_line, 0u);
}

TEST(Validator, FindsTheSourceLineOfNonSemanticDebugInfo) {
  const Validation verdict = validate(assembled(read_text(fixture("debug_line"))));
  ASSERT_FALSE(verdict);
  EXPECT_TRUE(has(verdict.to_string(), "at a.comp:2: second line")) << verdict.to_string();
}

TEST(Validator, StopsAtTheLimitOfErrors) {
  const Validation verdict =
      validate(assembled(read_text(fixture("three_errors"))), {.max_errors = 1});
  EXPECT_EQ(verdict.errors.size(), 1u);
  EXPECT_TRUE(verdict.truncated);
}

TEST(Validator, ABrokenTypeIsOneError) {
  EXPECT_EQ(
      validate(module_with("%t = OpTypeVector %void 2 %a = OpTypeArray %t %u1", "%r = OpUndef %a"))
          .errors.size(),
      1u);
}

TEST(Validator, AnUnknownEnvironmentIsNotUsable) {
  Validator validator({Environment("vulkan9")});
  ASSERT_FALSE(validator.usable());
  EXPECT_TRUE(has(validator.usable().error().message, "vulkan9"));
  EXPECT_FALSE(validator.run(module_with("")));
  EXPECT_TRUE(Validator().usable());
}

TEST(Validator, ChecksTheHeaderAndTheOutline) {
  Words words = module_with("");
  Validator validator;
  for (size_t size = 0; size < 8; ++size) EXPECT_FALSE(validator.run(std::span(words).first(size)));
  EXPECT_FALSE(validator.run(std::span(words).first(words.size() - 1)));
  EXPECT_TRUE(validator.run(words));
  EXPECT_TRUE(has(validate(words, {Environment("spv1.5")}).to_string(), "at most 1.5"));
  EXPECT_TRUE(
      has(validator.run(assembled("OpCapability Shader OpMemoryModel Logical GLSL450")).to_string(),
          "OpEntryPoint"));
  binary::swap_bytes(words);
  EXPECT_TRUE(validator.run(words));
}

TEST(Validator, ChecksTheBitsOfLiterals) {
  for (const auto& [value, valid] :
       {std::pair("!0xffff8000", true), {"!0x00008000", false}, {"!1 !1", false}}) {
    const Words words = assembled(
        concat("OpCapability Shader OpCapability Linkage OpCapability Int16\n",
               "OpMemoryModel Logical GLSL450 %t = OpTypeInt 16 1 %c = OpConstant %t ", value));
    EXPECT_EQ(bool(validate(words)), valid) << value;
  }
}

TEST(Validator, EachLimitIsExact) {
  using L = ValidatorLimits;
  const Words words = assembled(read_text(fixture("two_of_each")));
  for (const auto limit :
       {&L::struct_members, &L::struct_depth, &L::local_variables, &L::global_variables,
        &L::switch_branches, &L::function_args, &L::control_flow_nesting_depth,
        &L::access_chain_indexes, &L::id_bound}) {
    ValidatorOptions options;
    options.limits.*limit = limit == &L::id_bound ? words[3] : 2;
    EXPECT_EQ(validate(words, options).to_string(), "");
    --(options.limits.*limit);
    EXPECT_FALSE(validate(words, options));
  }
}

// These would run out of stack, time or memory if a rule recursed or visited each element.
TEST(Validator, TakesDeepAndHugeThings) {
  std::string arrays = "%a0 = OpTypeArray %uint %u1\n", blocks,
              structs = "%s0 = OpTypeStruct %uint\n";
  for (int i = 0; i < 30000; ++i) {
    append(arrays, "%a", i + 1, " = OpTypeArray %a", i, " %u2\n");
    append(blocks, "%x", i, " = OpNot %uint %x", i / 2 - 1 < 0 ? "" : concat(i / 2 - 1),
           " OpBranch %b", i, " %b", i, " = OpLabel\n");
    if (i < 200) append(structs, "%s", i + 1, " = OpTypeStruct %s", i, " %s", i, "\n");
  }
  EXPECT_EQ(validate(module_with(
                         arrays + structs + "%n = OpConstantNull %a30000 %z = OpConstantNull %s200",
                         "%x = OpUndef %uint\n" + blocks))
                .to_string(),
            "");
  EXPECT_EQ(validate(assembled(read_text(fixture("huge_arrays"))), {Environment("vulkan1.3")})
                .to_string(),
            "");
}

TEST(Command, GivesStatusAndMessages) {
  EXPECT_EQ(run_spry({"val", fixture("two_of_each")}).status, 0);
  EXPECT_EQ(run_spry({"val", fixture("two_of_each"), "--max-struct-depth", "1"}).status, 1);
  EXPECT_EQ(run_spry({"val", fixture("two_of_each"), "--target-env", "dx12"}).status, 2);
  EXPECT_EQ(run_spry({"val", fixture("two_of_each"), "--max-id-bound", "4294967296"}).status, 2);
  const Outcome outcome = run_spry({"val", "-"}, read_text(fixture("three_errors")));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(has(outcome.err, "at a.comp:2: float sum")) << outcome.err;
}

TEST(Command, TakesFoldersAndPrintsJson) {
  const TemporaryFolder folder;
  EXPECT_EQ(run_spry({"val", folder / ""}).status, 1);
  write_words(folder / "good.spv", module_with(""));
  EXPECT_EQ(run_spry({"val", folder / ""}).status, 0);
  write_words(folder / "bad.spv", assembled(read_text(fixture("three_errors"))));
  const Outcome outcome = run_spry({"val", folder / "", folder / "missing.spv", "--json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "");
  for (const char* part : {"good.spv\",\n    \"valid\": true", "bad.spv\",\n    \"valid\": false",
                           "missing.spv", "\"line\": 2"}) {
    EXPECT_TRUE(has(outcome.out, part)) << part << outcome.out;
  }
}

TEST(Mutants, GetThePeersVerdict) {
  SPRY_REQUIRE_TOOL("spirv-val");
  const std::string folder = source_path("corpus/slice");
  if (!std::filesystem::exists(folder)) {
    if (in_ci()) FAIL() << "the corpus is missing";
    GTEST_SKIP() << "run tools/corpus --slice";
  }
  Comparison comparison;
  comparison.run(folder, 4000, 1);
  EXPECT_EQ(comparison.mutants, 4000u);
  EXPECT_TRUE(comparison.meets_targets()) << comparison.report();
}

}  // namespace
}  // namespace spry::test
