// The C interface gives what the C++ one does. tests/package uses it from C.
#include <gtest/gtest.h>

#include "spry/spry.h"
#include "spry/spry.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

// Programs that are already compiled depend on these.
static_assert(sizeof(spry_status) == 4 && SPRY_SUCCESS == 0 && SPRY_BAD_INPUT == 1 &&
              SPRY_BAD_ARGUMENT == 2 && SPRY_OUT_OF_MEMORY == 3);
#if SIZE_MAX == UINT64_MAX
static_assert(sizeof(spry_words) == 16 && offsetof(spry_words, count) == 8);
static_assert(sizeof(spry_text) == 16 && offsetof(spry_text, size) == 8);
static_assert(sizeof(spry_spec_entry) == 16 && offsetof(spry_spec_entry, offset) == 4);
static_assert(sizeof(spry_spec_info) == 32 && offsetof(spry_spec_info, data_size) == 16);
static_assert(sizeof(spry_known_bytes) == 32 && offsetof(spry_known_bytes, size) == 16);
static_assert(offsetof(spry_spec_constant, type) == 16 &&
              offsetof(spry_spec_constant, default_bits) == 32);
#endif

Words copy(spry_words words) { return {words.data, words.data + words.count}; }

class CApi : public testing::Test {
 protected:
  ~CApi() override { spry_context_destroy(context_); }

  spry_words input() const { return {module_.data(), module_.size()}; }
  bool error_has(std::string_view part) const {
    return std::string_view(spry_context_error(context_)).find(part) != std::string_view::npos;
  }

  spry_context* context_ = spry_context_create();
  const std::string source_ = read_text(source_path("examples/shaders/prefix_sum.spvasm"));
  Words module_ = *assemble(source_);
  spry_words words_ = {};
  spry_text text_ = {};
};

TEST_F(CApi, FlagsChooseTheOptimizersOptions) {
  const std::pair<const char*, OptimizerOptions> cases[] = {
      {nullptr, {}},
      {"--no-unroll", {.unroll = false}},
      {"  --inline\t--merge-blocks ", {.passes = {Pass::Inline, Pass::MergeBlocks}}},
      {"-Os --target-env=vulkan1.2 --strict-float",
       {.passes = {Pass::OptimizeSize},
        .environment = Environment("vulkan1.2"),
        .strict_float = true}},
      {"--ccp --eliminate-dead-branches",
       {.passes = {Pass::PropagateConditionalConstants, Pass::RemoveDeadBranches}}},
      {"", {}},
  };
  for (const auto& [flags, options] : cases) {
    const Words previous = copy(words_);
    ASSERT_EQ(spry_optimize(context_, flags, input(), &words_), SPRY_SUCCESS)
        << spry_context_error(context_);
    EXPECT_EQ(copy(words_), *Optimizer(options).run(module_));
    if (options.passes[0] != Pass::Optimize || !options.unroll) {
      EXPECT_NE(copy(words_), previous) << flags;
    }
  }
}

TEST_F(CApi, FlagsTakeNumbers) {
  EXPECT_EQ(spry_validate(context_, "--max-id-bound 0x1000", input()), SPRY_SUCCESS);
  EXPECT_EQ(spry_validate(context_, "--max-global-variables=1", input()), SPRY_BAD_INPUT);
  EXPECT_EQ(spry_optimize(context_, "--max-id-bound 9", input(), &words_), SPRY_BAD_INPUT);
  for (const char* flags : {"--max-errors -1", "--max-errors 4294967296"}) {
    EXPECT_EQ(spry_validate(context_, flags, input()), SPRY_BAD_ARGUMENT) << flags;
    EXPECT_TRUE(error_has("--max-errors takes a number"));
  }

  module_ = *assemble(read_text(source_path("examples/shaders/convert_texels.spvasm")));
  ASSERT_EQ(spry_optimize(context_, "--set-spec-const-default-value 2:37", input(), &words_),
            SPRY_SUCCESS);
  EXPECT_EQ(PreparedModule::prepare(copy(words_))->constants()[2].default_bits, 37U);
  EXPECT_EQ(spry_optimize(context_, "--set-spec-const-default-value 2", input(), &words_),
            SPRY_BAD_ARGUMENT);
}

TEST_F(CApi, AResultMayBeTheNextInput) {
  ASSERT_EQ(spry_assemble(context_, "", {source_.data(), source_.size()}, &words_), SPRY_SUCCESS);
  EXPECT_EQ(copy(words_), module_);
  ASSERT_EQ(spry_optimize(context_, "", words_, &words_), SPRY_SUCCESS);
  const Words optimized = copy(words_);
  EXPECT_EQ(spry_validate(context_, "--target-env vulkan1.2", words_), SPRY_SUCCESS);
  ASSERT_EQ(spry_disassemble(context_, "--raw-id", words_, &text_), SPRY_SUCCESS);
  EXPECT_EQ(text_.data, *disassemble(optimized, {.raw_ids = true}));
  EXPECT_EQ(copy(words_), optimized);
  ASSERT_EQ(spry_assemble(context_, "--preserve-numeric-ids", text_, &words_), SPRY_SUCCESS);
  EXPECT_TRUE(std::equal(optimized.begin() + 5, optimized.end(), words_.data + 5,
                         words_.data + words_.count));
}

TEST_F(CApi, BadInputIsReportedAndLeavesTheOutput) {
  ASSERT_EQ(spry_optimize(context_, "", input(), &words_), SPRY_SUCCESS);
  const Words before = copy(words_);
  EXPECT_EQ(spry_validate(context_, "--target-env vulkan1.0", input()), SPRY_BAD_INPUT);
  module_.back() = 0;
  const std::string place = "word " + std::to_string(module_.size() - 1);
  EXPECT_EQ(spry_optimize(context_, "", input(), &words_), SPRY_BAD_INPUT);
  EXPECT_TRUE(error_has(place));
  EXPECT_EQ(spry_disassemble(context_, "", input(), &text_), SPRY_BAD_INPUT);
  EXPECT_TRUE(error_has(place));
  EXPECT_EQ(spry_validate(context_, "", {}), SPRY_BAD_INPUT);
  EXPECT_EQ(spry_assemble(context_, "", {"OpNonsense", 10}, &words_), SPRY_BAD_INPUT);
  EXPECT_TRUE(error_has("OpNonsense"));
  EXPECT_EQ(copy(words_), before);

  EXPECT_EQ(spry_validate(context_, "", words_), SPRY_SUCCESS);
  EXPECT_STREQ(spry_context_error(context_), "");
}

TEST_F(CApi, SpecializesAPreparedModule) {
  module_ = *assemble(read_text(source_path("examples/shaders/convert_texels.spvasm")));
  spry_prepared* prepared = nullptr;
  EXPECT_EQ(spry_prepare(context_, {module_.data(), 4}, &prepared), SPRY_BAD_INPUT);
  EXPECT_EQ(spry_specialize(context_, "", prepared, nullptr, &words_), SPRY_BAD_ARGUMENT);
  ASSERT_EQ(spry_prepare(context_, input(), &prepared), SPRY_SUCCESS);
  const std::unique_ptr<spry_prepared, void (*)(spry_prepared*)> owner(prepared,
                                                                       spry_prepared_destroy);

  const spry_spec_constant& last = *spry_prepared_constant(prepared, 2);
  EXPECT_EQ(std::tuple(last.id, std::string(last.name), std::string(last.type), last.size,
                       last.default_bits),
            std::tuple(2U, "kBrightnessPercent", "u32", 4U, 100U));
  EXPECT_EQ(spry_prepared_constant(prepared, 3), nullptr);

  const PreparedModule module = *PreparedModule::prepare(module_);
  ASSERT_EQ(spry_specialize(context_, nullptr, prepared, nullptr, &words_), SPRY_SUCCESS);
  EXPECT_EQ(copy(words_), *Specializer().run(module));

  const uint32_t data[] = {0, 5};
  spry_spec_entry entry = {0, 4, 4};
  const spry_spec_info info = {1, &entry, sizeof data, data};
  const SpecValue values[] = {{0, 5}};
  const Words expected =
      *Specializer({.level = SpecializeLevel::Prune, .keep_unset = true}).run(module, {values});

  ASSERT_EQ(spry_specialize(context_, "--level prune --keep-unset", prepared, &info, &words_),
            SPRY_SUCCESS);
  EXPECT_EQ(copy(words_), expected);
  EXPECT_EQ(spry_specialize(context_, "--level=half", prepared, &info, &words_), SPRY_BAD_ARGUMENT);
  EXPECT_TRUE(error_has("'half'") && error_has("prune and full"));
  entry.offset = sizeof data;
  EXPECT_EQ(spry_specialize(context_, "", prepared, &info, &words_), SPRY_BAD_INPUT);
  EXPECT_EQ(copy(words_), expected);
}

TEST_F(CApi, KnownBytesBecomeConstants) {
  module_ = *assemble(read_text(source_path("tests/capi/push.spvasm")));
  spry_prepared* prepared = nullptr;
  ASSERT_EQ(spry_prepare(context_, input(), &prepared), SPRY_SUCCESS);
  const float value = 0.75F;
  spry_known_bytes known = {SPRY_PUSH_CONSTANTS, 0, 4, sizeof value, &value};
  EXPECT_EQ(spry_specialize_known(context_, "", prepared, nullptr, &known, 1, &words_),
            SPRY_SUCCESS);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, " %float_0_75\n", *disassemble(copy(words_)));
  known.data = nullptr;
  EXPECT_EQ(spry_specialize_known(context_, "", prepared, nullptr, &known, 1, &words_),
            SPRY_BAD_ARGUMENT);
  spry_prepared_destroy(prepared);
}

TEST_F(CApi, ErrorsHaveACodeAndAPlace) {
  const auto details = [&] {
    const spry_error* error = spry_context_error_details(context_);
    return std::tuple(error->code, error->word_offset, error->line, error->column);
  };
  spry_assemble(context_, "", {"OpNop\n  OpNonsense", 18}, &words_);
  EXPECT_EQ(details(), std::tuple(SPRY_ERROR_SYNTAX, SPRY_NO_OFFSET, 2U, 3U));
  spry_optimize(context_, "--max-id-bound 9", input(), &words_);
  EXPECT_EQ(details(), std::tuple(SPRY_ERROR_LIMIT, 3U, 0U, 0U));
  EXPECT_EQ(std::string("word 3: ") + spry_context_error_details(context_)->message,
            spry_context_error(context_));
  spry_optimize(context_, "--nonsense", input(), &words_);
  EXPECT_EQ(details(), std::tuple(SPRY_ERROR_ARGUMENT, SPRY_NO_OFFSET, 0U, 0U));
  spry_validate(context_, "--target-env vulkan1.0", input());
  EXPECT_EQ(std::get<0>(details()), SPRY_ERROR_INVALID);
  spry_validate(context_, "", input());
  EXPECT_EQ(spry_context_error_details(context_), nullptr);

  module_.push_back(0x1fff0);
  spry_disassemble(context_, "", input(), &text_);
  EXPECT_EQ(details(), std::tuple(SPRY_ERROR_UNKNOWN, module_.size() - 1, 0U, 0U));
  module_.back() = 0;
  spry_validate(context_, "", input());
  EXPECT_EQ(details(), std::tuple(SPRY_ERROR_MALFORMED, module_.size() - 1, 0U, 0U));
  EXPECT_EQ(spry_context_error_details(nullptr), nullptr);
}

TEST_F(CApi, ValidationSaysWhatItLeftUnchecked) {
  // Many entry points share a long chain of functions, each of which names many variables.
  std::string head = "spil 1, spirv 1.4\nOpCapability Shader\nOpMemoryModel Logical, GLSL450\n";
  std::string list, globals, stores, code;
  for (int i = 0; i < 40; ++i) {
    append(list, ", %g", i);
    append(globals, "%g", i, " = OpVariable ptr<Private, u32> Private\n");
    append(stores, "OpStore %g", i, ", 1\n");
  }
  for (int i = 1400; i > 0; --i) {
    append(head, "OpEntryPoint Vertex, %e", i, ", \"e", i, "\"", list, "\n");
    append(code, "define void %e", i, "() {\n%a", i, ":\n%c", i, " = OpFunctionCall void %s1400\n",
           "OpReturn\n}\ndefine void %s", i, "() {\n%b", i, ":\n", stores,
           i > 1 ? concat("%d", i, " = OpFunctionCall void %s", i - 1, "\n") : "", "OpReturn\n}\n");
  }
  const auto module = assemble(head + globals + code);
  ASSERT_TRUE(module) << module.error().to_string();
  EXPECT_EQ(spry_validate(context_, nullptr, {module->data(), module->size()}), SPRY_SUCCESS);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not checked in full", spry_context_warnings(context_));
  EXPECT_EQ(spry_validate(context_, nullptr, {}), SPRY_BAD_INPUT);
  EXPECT_STREQ(spry_context_warnings(context_), "");
}

TEST_F(CApi, TheOptimizerWarnsOnEachCall) {
  const Words module =
      *assemble("OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n");
  spry_words output;
  for (int call = 0; call < 2; ++call) {
    ASSERT_EQ(spry_optimize(context_, "--loop-peeling", {module.data(), module.size()}, &output),
              SPRY_SUCCESS);
    EXPECT_STREQ(spry_context_warnings(context_),
                 "--loop-peeling does nothing: spry leaves the tuning of loops to the driver\n");
  }
}

TEST_F(CApi, ReleasingMemoryKeepsTheResults) {
  ASSERT_EQ(spry_optimize(context_, "-Os", input(), &words_), SPRY_SUCCESS);
  const Words first = copy(words_);
  spry_context_release_memory(context_);
  spry_context_release_memory(nullptr);
  EXPECT_EQ(copy(words_), first);
  ASSERT_EQ(spry_optimize(context_, "-Os", input(), &words_), SPRY_SUCCESS);
  EXPECT_EQ(copy(words_), first);
}

TEST_F(CApi, ReducesWithATestThatUsesTheContext) {
  const spry_reduce_test has_barrier = [](void* user, spry_words module) -> int {
    auto* context = static_cast<spry_context*>(user);
    spry_text text;
    spry_disassemble(context, "", module, &text);
    spry_validate(context, "", {});  // a failure here is not the reduction's
    return std::string_view(text.data).find("OpControlBarrier") != std::string_view::npos;
  };
  const char* flags = "--target-env vulkan1.3";
  ASSERT_EQ(spry_reduce(context_, flags, input(), has_barrier, context_, &words_), SPRY_SUCCESS);
  EXPECT_EQ(spry_context_error_details(context_), nullptr);
  EXPECT_LT(words_.count, module_.size() / 8);
  EXPECT_EQ(spry_validate(context_, flags, words_), SPRY_SUCCESS);
  EXPECT_TRUE(has_barrier(context_, words_));

  const spry_reduce_test stop = [](void*, spry_words) { return -1; };
  EXPECT_EQ(spry_reduce(context_, "--keep-defined", input(), stop, nullptr, &words_),
            SPRY_BAD_INPUT);
  EXPECT_EQ(spry_context_error_details(context_)->code, SPRY_ERROR_STOPPED);
  EXPECT_EQ(spry_reduce(context_, "-O", input(), stop, nullptr, &words_), SPRY_BAD_ARGUMENT);
  EXPECT_EQ(spry_reduce(context_, "", input(), nullptr, nullptr, &words_), SPRY_BAD_ARGUMENT);
}

TEST_F(CApi, BadArgumentsAreNamed) {
  EXPECT_EQ(spry_optimize(context_, "-O --raw-id", input(), &words_), SPRY_BAD_ARGUMENT);
  EXPECT_TRUE(error_has("'--raw-id'"));
  EXPECT_EQ(spry_validate(context_, "--target-env vulkan9", input()), SPRY_BAD_ARGUMENT);
  EXPECT_TRUE(error_has("vulkan9") && error_has("vulkan1.3"));
  EXPECT_EQ(spry_validate(context_, "--target-env", input()), SPRY_BAD_ARGUMENT);
  for (const char* flags : {"-O=--inline", "--inline=", "=-O", "--fuel= 5", "--fuel==5"})
    EXPECT_EQ(spry_optimize(context_, flags, input(), &words_), SPRY_BAD_ARGUMENT) << flags;

  EXPECT_EQ(spry_optimize(context_, "", input(), nullptr), SPRY_BAD_ARGUMENT);
  EXPECT_EQ(spry_disassemble(context_, "", {nullptr, 5}, &text_), SPRY_BAD_ARGUMENT);
  EXPECT_EQ(spry_assemble(context_, "", {nullptr, 5}, &words_), SPRY_BAD_ARGUMENT);
  EXPECT_TRUE(error_has("null"));
  EXPECT_EQ(spry_validate(nullptr, "", input()), SPRY_BAD_ARGUMENT);
  EXPECT_STRNE(spry_context_error(nullptr), "");
  spry_context_destroy(nullptr);
}

}  // namespace
}  // namespace spry::test
