#include "spry/diff.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "generator/generator.hpp"
#include "spry/optimizer.hpp"
#include "spry/options.hpp"
#include "spry/spry.h"
#include "spry/text.hpp"
#include "support/diff_checks.hpp"
#include "support/system.hpp"
#include "support/text_checks.hpp"

namespace spry::test {
namespace {

using Module = std::vector<uint32_t>;

Module module_of(const std::string& text) {
  const Result<Module> words = assemble(text, {.preserve_numeric_ids = true});
  EXPECT_TRUE(words) << words.error().message;
  return words ? *words : Module();
}

void expect_applies(const Module& a, const Module& b) {
  for (const Result<void>& kept : {check_diff(a, b), check_diff(b, a)})
    EXPECT_TRUE(kept) << kept.error().message;
}

std::string changed_lines(const std::string& text) {
  std::string changed;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line[0] == '-' || line[0] == '+')
      changed += line[0] + line.substr(line.find_first_not_of(' ', 1)) + '\n';
  }
  return changed;
}

TEST(Diff, Cases) {
  struct Case {
    std::string title, before, after;
    std::vector<std::pair<std::string, std::string>> runs;  // flags, and changed lines
  };
  std::vector<Case> cases;
  std::istringstream lines(read_text(source_path("tests/diff/cases.txt")));
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#') continue;
    if (line.starts_with("==")) {
      cases.emplace_back().title = line;
    } else if (Case& last = cases.back(); line[0] == '$') {
      last.runs.emplace_back(line.substr(1), "");
    } else if (!last.runs.empty()) {
      last.runs.back().second += line + '\n';
    } else {
      if (line[0] != '>') last.before += line.substr(line[0] == '<') + '\n';
      if (line[0] != '<') last.after += line.substr(line[0] == '>') + '\n';
    }
  }
  ASSERT_FALSE(cases.empty());
  for (const Case& each : cases) {
    SCOPED_TRACE(each.title);
    const Module a = module_of(each.before), b = module_of(each.after);
    expect_applies(a, b);
    EXPECT_FALSE(each.runs.empty());
    for (const auto& [flags, wanted] : each.runs) {
      const auto found = diff(a, b, *options_from_flags<DiffOptions>(flags));
      ASSERT_TRUE(found);
      EXPECT_EQ(changed_lines(found->text), wanted);
    }
  }
}

TEST(Diff, LeadsFromAModuleToItsOptimizedFormAndToAnother) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const Module words = generator::generate(seed, {.size = 100}).words;
    expect_applies(words, *Optimizer().run(words));
    expect_applies(words, generator::generate(seed + 1, {.size = 100}).words);
  }
}

TEST(Diff, CanonicalIdsAreNoDifference) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    // Any pass merges equal declarations, which is a difference.
    const Module words =
        *Optimizer({.passes = {Pass::CompactIds}}).run(generator::generate(seed).words);
    const Module canonical = *Optimizer({.passes = {Pass::CanonicalizeIds}}).run(words);
    EXPECT_EQ(diff(words, canonical)->text, "") << seed;
  }
}

TEST(Diff, SeesEveryChangedWord) {
  const Module words = module_of(read_text(source_path("examples/shaders/prefix_sum.spvasm")));
  size_t seen = 0;
  for (size_t at = 5; at < words.size(); ++at) {
    Module changed = words;
    changed[at] ^= 1;
    const auto found = diff(words, changed);
    if (!found) continue;
    seen += !found->empty();
    EXPECT_TRUE(!found->empty() || same_module(words, changed)) << at;
  }
  EXPECT_GT(seen, words.size() / 3);
}

TEST(Diff, FindsAFewChangesAmongManyEqualInstructions) {
  const auto with = [](size_t count, size_t odd_one) {
    std::string text =
        "%v = OpTypeVoid %t = OpTypeFunction %v %f = OpFunction %v None %t %l = OpLabel";
    for (size_t i = 0; i < count; ++i)
      text += i == odd_one ? " OpEmitVertex" : " %u" + std::to_string(i) + " = OpUndef %v OpNop";
    return module_of(text + " OpReturn OpFunctionEnd");
  };
  const auto found = diff(with(3000, 10), with(3005, 2990));
  EXPECT_EQ(std::pair(found->removed_lines, found->added_lines), std::pair(size_t{1}, size_t{11}));
}

TEST(Diff, KeepsNewLinksOfALongChainTogether) {
  const auto chain = [](int count, int odd_one) {
    std::string text =
        "%u = OpTypeInt 32 0 %t = OpTypeFunction %u %a0 = OpConstant %u 0 "
        "%f = OpFunction %u None %t %l = OpLabel";
    for (int i = 0; i < count; ++i) {
      text += " %a" + std::to_string(i + 1) + (i == odd_one ? " = OpNot" : " = OpBitCount") +
              " %u %a" + std::to_string(i);
    }
    return module_of(text + " OpKill OpFunctionEnd");
  };
  EXPECT_LE(diff(chain(3000, 5), chain(3500, 3400))->removed_lines, 8u);
}

TEST(Diff, NewIdsFitBelowTheLargestBound) {
  Module a = module_of("%1 = OpTypeBool");
  a[3] = UINT32_MAX;
  EXPECT_EQ(changed_lines(diff(a, module_of("%2 = OpTypeBool %1 = OpTypeSampler"))->text),
            "+%2 = OpTypeSampler\n");
}

TEST(Diff, FromC) {
  const Module a = module_of("OpNop"), b = module_of("OpNop OpKill");
  const spry_words first = {a.data(), a.size()}, second = {b.data(), b.size()};
  spry_context* context = spry_context_create();
  spry_text text = {};
  EXPECT_EQ(spry_diff(context, "--context 0", first, second, &text), SPRY_SUCCESS);
  EXPECT_STREQ(text.data, "@@\n+               OpKill\n");
  EXPECT_EQ(spry_diff(context, nullptr, first, first, &text), SPRY_SUCCESS);
  EXPECT_EQ(text.size, 0u);
  EXPECT_EQ(spry_diff(context, "--stat", first, first, &text), SPRY_BAD_ARGUMENT);
  EXPECT_EQ(spry_diff(context, "", first, {b.data(), 2}, &text), SPRY_BAD_INPUT);
  EXPECT_STREQ(spry_context_error(context), "after: word 2: truncated: the header needs 5 words");
  spry_context_destroy(context);
}

TEST(DiffCommand, StatusesAreThoseOfDiff) {
  const TemporaryFolder folder;
  const std::string a = folder / "a", b = folder / "b";
  for (const std::string& side : {a, b}) {
    std::filesystem::create_directory(side);
    write_words(side + "/same.spv", module_of("OpNop"));
  }
  const auto outcome = [](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "diff");
    const Outcome ran = run_spry(arguments);
    return std::to_string(ran.status) + ' ' + ran.out + ran.err;
  };
  EXPECT_EQ(outcome({a, b}), "0 ");
  write_words(b + "/x.spv", module_of("OpNop OpKill"));
  EXPECT_EQ(outcome({a, b}), "1 Only in " + b + ": x.spv\n");
  write_words(a + "/x.spv", module_of("OpNop"));
  const std::string counted = a + "/x.spv " + b + "/x.spv: -0 +1\n";
  EXPECT_EQ(outcome({a, b, "--stat"}), "1 " + counted);
  EXPECT_NE(outcome({a, b, "--color"}).find("\x1b[32m+               OpKill\x1b[0m\n"),
            std::string::npos);

  write_words(b + "/same.spv", module_of("OpUnknown(65000, 1)"));
  EXPECT_TRUE(outcome({a, b, "--stat"})
                  .starts_with("2 " + counted + "spry: error: " + b + "/same.spv: word 5: "));
  EXPECT_TRUE(outcome({a, b + "/x.spv"}).starts_with("2 spry: error: " + a + " is a folder"));
  EXPECT_TRUE(outcome({a + "/x.spv", b + "/none.spv"}).starts_with("2 spry: error: "));
}

}  // namespace
}  // namespace spry::test
