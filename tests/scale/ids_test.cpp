// The ids that are used on the way count for nothing; only those of the result meet the limit.
#include <gtest/gtest.h>

#include "binary/parsed_module.hpp"
#include "interp/verify.hpp"
#include "spry/spry.hpp"
#include "support/rules.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Module = Result<std::vector<uint32_t>>;

constexpr size_t kBound = 3;
constexpr uint32_t kLimit = binary::kDefaultMaxIdBound;

/// Its last id is the one below `bound`, if that is given.
std::vector<uint32_t> growing(uint32_t bound = 0, const std::string& more = "") {
  std::string text = read_text(source_path("tests/scale/prelude.spil"));
  text.replace(text.find("CASE"), 4,
               more + "\n" + read_text(source_path("tests/scale/growing.spil")));
  for (size_t at = 0; bound && (at = text.find("%new")) != text.npos;) {
    text.replace(at + 1, 3, std::to_string(bound - 1));
  }
  const Module words = assemble(text);
  EXPECT_TRUE(words && (bound == 0 || (*words)[kBound] == bound));
  return words ? *words : std::vector<uint32_t>();
}

void expect_sound(const std::vector<uint32_t>& input, const Module& output) {
  ASSERT_TRUE(output) << output.error().to_string();
  const Validation validation = validate(*output);
  EXPECT_TRUE(validation) << validation.to_string();
  EXPECT_TRUE(check_rules(input, *output));
  const interp::Report report = interp::verify(input, *output, {.vary_specialization = false});
  EXPECT_EQ(report.verdict, interp::Verdict::Same) << report.reason;
}

std::string refusal(const Module& output) { return output ? "" : output.error().message; }

TEST(Ids, AnInputAtTheLimitIsStillInlinedAndUnrolled) {
  const std::vector<uint32_t> input = growing(kLimit);
  const Module output = Optimizer().run(input);
  ASSERT_NO_FATAL_FAILURE(expect_sound(input, output));
  const std::string text = *disassemble(*output);
  EXPECT_EQ(text.find("OpFunctionCall"), text.npos);
  EXPECT_EQ(text.find("OpLoopMerge"), text.npos);
  EXPECT_EQ((*output)[kBound], (*Optimizer().run(growing()))[kBound]);
}

TEST(Ids, AnInputAtTheLimitIsSpecialized) {
  const std::vector<uint32_t> input = growing(kLimit);
  const Result<PreparedModule> prepared = PreparedModule::prepare(input);
  ASSERT_TRUE(prepared) << prepared.error().to_string();
  for (const SpecializeLevel level : {SpecializeLevel::Prune, SpecializeLevel::Full}) {
    expect_sound(input, Specializer({.level = level}).run(*prepared));
  }
}

TEST(Ids, GrowthStopsShortOfTheLimit) {
  const std::vector<uint32_t> input = growing();
  const uint32_t unrolled = (*Optimizer().run(input))[kBound];
  ASSERT_GT(unrolled, input[kBound]);
  for (uint32_t limit = input[kBound]; limit < 4 * unrolled; limit += 7) {
    const Module output = Optimizer({.max_id_bound = limit}).run(input);
    ASSERT_NO_FATAL_FAILURE(expect_sound(input, output)) << limit;
    EXPECT_LE((*output)[kBound], limit);
  }
}

TEST(Ids, AnInputOverTheLimitIsRefused) {
  const std::vector<uint32_t> input = growing(kLimit + 1);
  EXPECT_NE(validate(input).to_string().find("bound"), std::string::npos);
  EXPECT_NE(refusal(Optimizer().run(input)).find("id bound"), std::string::npos);
  expect_sound(input, Optimizer({.max_id_bound = kLimit + 1}).run(input));
}

// An unknown instruction makes the ids keep their numbers.
TEST(Ids, ThatCannotBeRenumberedNeverWrapAround) {
  for (const uint32_t limit : {kLimit, UINT32_MAX}) {
    const Module output =
        Optimizer({.max_id_bound = limit}).run(growing(limit, "OpUnknown(65000, 1)"));
    EXPECT_NE(refusal(output).find("ids"), std::string::npos) << limit << ": " << refusal(output);
  }
}

}  // namespace
}  // namespace spry::test
