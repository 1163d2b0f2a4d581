// The checker of support/rules.hpp, on the pairs of modules in rules/. A case is a title after
// "## ", part of the complaint after "! " if there is to be one, declarations, "main:" and code. A
// line that starts with "- " is only in the input, and one with "+ " only in the output.
#include "support/rules.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

struct Pair {
  std::string title, complaint, before, after;
};

std::vector<Pair> read_pairs(const std::string& path) {
  std::vector<Pair> pairs;
  std::istringstream lines(read_text(path));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("## ")) {
      pairs.push_back({line.substr(3)});
    } else if (line.starts_with("! ")) {
      pairs.back().complaint = line.substr(2);
    } else {
      const std::string text = line.substr(line.find_first_of("+-") == 0) + "\n";
      if (!line.starts_with('+')) pairs.back().before += text;
      if (!line.starts_with('-')) pairs.back().after += text;
    }
  }
  return pairs;
}

Result<std::vector<uint32_t>> valid_module(const std::string& side) {
  std::string text = side.starts_with("spil ")
                         ? "DECLARATIONS define void %main() { %entry: BODY OpReturn }"
                         : read_text(source_path("tests/shaders/rules/prelude.spil"));
  const auto fill = [&](const std::string& hole, const std::string& with) {
    text.replace(text.rfind(hole), hole.size(), with);
  };
  const size_t split = side.find("main:\n");
  fill("BODY", side.substr(split + 6));
  fill("DECLARATIONS", side.substr(0, split));
  Result<std::vector<uint32_t>> words = assemble(text);
  if (!words) return words;
  if (const Validation valid = validate(*words); !valid) return Error{valid.to_string()};
  return words;
}

void check_pair(const Pair& pair) {
  SCOPED_TRACE(pair.title);
  const auto before = valid_module(pair.before), after = valid_module(pair.after);
  ASSERT_TRUE(before) << before.error().to_string();
  ASSERT_TRUE(after) << after.error().to_string();
  ASSERT_NE(*before, *after);
  const Result<void> kept = check_rules(*before, *after);
  if (pair.complaint.empty()) {
    EXPECT_TRUE(kept) << kept.error().to_string();
  } else {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, pair.complaint, kept ? "" : kept.error().message);
  }
  EXPECT_TRUE(check_rules(*before, *before));
  EXPECT_TRUE(check_rules(*after, *after)) << "a rule that the input breaks is not asked for";
}

class RuleChecker : public testing::TestWithParam<std::string> {};

TEST_P(RuleChecker, ComplainsOfNewBreachesOnly) {
  const std::vector<Pair> pairs = read_pairs(GetParam());
  ASSERT_FALSE(pairs.empty());
  for (const Pair& pair : pairs) check_pair(pair);
}

INSTANTIATE_TEST_SUITE_P(Pairs, RuleChecker,
                         testing::ValuesIn(list_files(source_path("tests/shaders/rules"), ".txt")),
                         [](const auto& file) {
                           return std::filesystem::path(file.param).stem().string();
                         });

}  // namespace
}  // namespace spry::test
