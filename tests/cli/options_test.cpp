// The library's table of options, and that the command shows all of it.
#include <gtest/gtest.h>

#include <set>

#include "spry/spry.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

TEST(OptionTable, PassesKeepTheirOrderAndReplaceTheDefault) {
  using enum Pass;
  const std::pair<const char*, std::vector<Pass>> cases[] = {
      {"", {Optimize}},
      {"--entry-point main --skip-pass sink", {Optimize}},
      {"--set-spec-const-default-value 1:2", {}},
      {"--sink -Os --ccp # --inline\n--sink",
       {Sink, OptimizeSize, PropagateConditionalConstants, Sink}},
      {"--scalar-replacement=0 --eliminate-local-multi-store", {ReplaceScalars, RewriteToSsa}},
  };
  for (const auto& [flags, passes] : cases) {
    const auto options = options_from_flags<OptimizerOptions>(flags);
    ASSERT_TRUE(options) << options.error().message;
    EXPECT_EQ(options->passes, passes) << flags;
  }
}

TEST(OptionTable, ValuesReachTheirFields) {
  const auto options = options_from_flags<OptimizerOptions>(
      R"(--skip-pass inline --skip-pass=--unroll --entry-point "a b" --fuel 0x10 --no-unroll
         --set-spec-const-default-value "1:2 0xa:-3" --target-env=vulkan1.1)");
  ASSERT_TRUE(options) << options.error().message;
  EXPECT_EQ(options->skipped, (std::vector{Pass::Inline, Pass::Unroll}));
  EXPECT_EQ(options->entry_point, "a b");
  EXPECT_EQ(options->fuel, 16u);
  EXPECT_FALSE(options->unroll);
  ASSERT_EQ(options->spec_defaults.size(), 2u);
  EXPECT_EQ(options->spec_defaults[1].id, 10u);
  EXPECT_EQ(options->spec_defaults[1].value, "-3");
  EXPECT_EQ(options->environment.name(), "vulkan1.1");
}

TEST(OptionTable, CheckedOptionsHaveTheCommandsDefaults) {
  const auto plain = Checked<OptimizerOptions>::from_flags({});
  ASSERT_TRUE(plain);
  EXPECT_EQ(plain->options.passes, std::vector{Pass::Optimize});
  EXPECT_TRUE(plain->rules.lenient && plain->rules.scalar_block_layout);
  EXPECT_FALSE(plain->rules.before_hlsl_legalization || plain->skip_validation);
  EXPECT_TRUE(Checked<OptimizerOptions>::from_flags({}, false)->options.passes.empty());

  const std::string flags[] = {"--legalize-hlsl", "--target-env", "vulkan1.1", "--skip-validation"};
  const auto given = Checked<OptimizerOptions>::from_flags(flags);
  ASSERT_TRUE(given);
  EXPECT_EQ(given->options.passes, std::vector{Pass::LegalizeHlsl});
  EXPECT_EQ(given->options.environment.name(), "vulkan1.1");
  EXPECT_EQ(given->rules.environment.name(), "vulkan1.1");
  EXPECT_TRUE(given->rules.before_hlsl_legalization && given->skip_validation);
  EXPECT_FALSE(given->rules.scalar_block_layout);

  EXPECT_EQ(Checked<VerifyOptions>::from_flags(flags).error().code, ErrorCode::Argument);
  EXPECT_TRUE(Checked<VerifyOptions>::from_flags({})->rules.skip_block_layout);
}

TEST(OptionTable, AnErrorSaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"--strict-flaot", "unknown flag '--strict-flaot'; did you mean --strict-float?"},
      {"--skip-pass inlime", "unknown pass 'inlime'; did you mean inline?"},
      {"--skip-pass -O", "unknown pass '-O'"},
      {"--fuel", "--fuel needs a value: N"},
      {"--fuel= 5", "nothing follows --fuel="},
      {"--max-id-bound 0x100000000", "takes a number from 0 to 4294967295"},
      {"--inline=1", "--inline takes no value"},
      {"--target-env dx12", "unknown target environment 'dx12'"},
      {"--entry-point \"a", "a quotation mark is not closed"},
      {"--workaround-1209", "--workaround-1209 is not supported: "},
      {"--set-spec-const-default-value 4294967296:1", "takes ID:VALUE"},
      {"--freeze-spec-const --set-spec-const-default-value 1:2", "put it first"},
  };
  for (const auto& [flags, message] : cases) {
    const auto options = options_from_flags<OptimizerOptions>(flags);
    ASSERT_FALSE(options) << flags;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, message, options.error().message);
    EXPECT_EQ(options.error().code, ErrorCode::Argument) << flags;
  }
}

template <class Options>
void check_table(const char* command) {
  const std::string help = run_spry({command, "--help"}).out;
  Options options;
  std::set<std::string_view> names;
  for (const Flag& flag : flags_of(options)) {
    SCOPED_TRACE(flag.name);
    EXPECT_TRUE(names.insert(flag.name).second);
    const std::string row = "\n  " + std::string(flag.name);
    const bool is_shown = help.find(row + ' ') != help.npos || help.find(row + '\n') != help.npos;
    EXPECT_EQ(is_shown, !flag.help.empty());
    if (const Result<void> set = flag.set(); !set && flag.value_name.empty()) {
      const char* reason =
          flag.name.starts_with("--loop-") ? " takes a positive number" : " is not supported: ";
      EXPECT_PRED_FORMAT2(testing::IsSubstring, reason, set.error().message);
    }
  }
}

TEST(OptionTable, EachNameIsUniqueWorksAndIsInTheHelp) {
  check_table<OptimizerOptions>("opt");
  check_table<ValidatorOptions>("opt");
  check_table<SpecializerOptions>("specialize");
  check_table<ValidatorOptions>("val");
  check_table<AssemblerOptions>("as");
  check_table<DisassemblerOptions>("dis");
}

TEST(OptionTable, APreparedModuleReadsValuesInItsOwnTypes) {
  const auto prepare = [](const char* path) {
    return *PreparedModule::prepare(*assemble(read_text(source_path(path))));
  };
  const PreparedModule texels = prepare("examples/shaders/convert_texels.spvasm");
  EXPECT_EQ(texels.constants()[2].default_text(), "100");
  const Result<SpecValue> value = texels.read_value("kBrightnessPercent=0x20");
  ASSERT_TRUE(value);
  EXPECT_EQ(std::pair(value->id, value->bits), std::pair(2u, uint64_t{32}));
  EXPECT_EQ(texels.read_value("2=-1").error().code, ErrorCode::Argument);

  const PreparedModule push = prepare("tests/capi/push.spvasm");
  const Result<KnownRange> range = push.read_known("push+4=2");
  ASSERT_TRUE(range);
  EXPECT_EQ(range->offset, 4u);
  EXPECT_EQ(range->bytes, (std::vector<std::byte>{{}, {}, {}, std::byte{0x40}}));
  EXPECT_EQ(push.read_known("push+5=2").error().code, ErrorCode::Argument);
}

}  // namespace
}  // namespace spry::test
