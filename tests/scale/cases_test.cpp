// Gives deep and wide modules to every tool, on a small stack. A case in cases/ is a title after
// "## ", lines that start with "$ ", and the text that goes in prelude.spil.
//
//   $ N                       every tool must succeed at the size N
//   $ N | val: TEXT | ...     but `as`, `val`, `opt` or `run` must refuse with TEXT in its message
//   {{PART}}                  N copies of PART
//   $N                        the size
//   $i, $h                    in a part: 1 to N, and one less
//   $r, $q                    in a part: N to 1, and one less
#include <gtest/gtest.h>
#include <pthread.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "interp/verify.hpp"
#include "spry/spry.hpp"
#include "support/rules.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr size_t kStackBytes = size_t{256} * 1024;

template <class Work>
void on_small_stack(Work work) {
  pthread_attr_t attributes;
  pthread_t thread;
  const auto start = [](void* argument) -> void* {
    (*static_cast<Work*>(argument))();
    return nullptr;
  };
  ASSERT_EQ(pthread_attr_init(&attributes), 0);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, kStackBytes), 0);
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

void append_part(std::string& out, std::string_view part, uint64_t i, uint64_t size) {
  const uint64_t values[] = {size, i, i - 1, size + 1 - i, size - i};
  for (size_t at = 0; (at = part.find('$')) != part.npos; part.remove_prefix(at + 2)) {
    out.append(part.substr(0, at));
    out.append(std::to_string(values[std::string_view("Nihrq").find(part[at + 1])]));
  }
  out.append(part);
}

std::string expand(std::string_view text, uint64_t size) {
  std::string out;
  for (size_t open = 0; (open = text.find("{{")) != text.npos;) {
    const size_t close = text.find("}}", open);
    append_part(out, text.substr(0, open), 0, size);
    for (uint64_t i = 1; i <= size; ++i) {
      append_part(out, text.substr(open + 2, close - open - 2), i, size);
    }
    text.remove_prefix(close + 2);
  }
  append_part(out, text, 0, size);
  std::string whole = read_text(source_path("tests/scale/prelude.spil"));
  return whole.replace(whole.find("CASE"), 4, out);
}

/// One "$" line.
class Trial {
 public:
  explicit Trial(const std::string& line) : size_(std::stoull(line.substr(2))) {
    std::istringstream parts(line);
    std::string tool, text;
    for (std::getline(parts, text, '|'); parts >> tool && std::getline(parts, text, '|');) {
      refusals_[tool] = text.substr(1, text.find_last_not_of(' '));
    }
  }

  void run(const std::string& text) {
    const Result<Words> words = assemble(expand(text, size_));
    if (!succeeds("as:", words)) return;
    is_valid_ = succeeds("val:", validate(*words));
    print(*words);
    before_.record(*words,
                   {.runs = 1, .vary_specialization = false, .given = {.step_limit = 200'000}});

    check(*words, Optimizer().run(*words));
    const Result<PreparedModule> prepared = PreparedModule::prepare(*words);
    if (!succeeds("opt:", prepared)) return;
    for (const SpecializeLevel level : {SpecializeLevel::Prune, SpecializeLevel::Full}) {
      check(*words, Specializer({.level = level, .optimizer = {.passes = {Pass::OptimizeSize}}})
                        .run(*prepared));
    }
  }

 private:
  bool as_expected(const std::string& tool, bool succeeded, const std::string& message) {
    if (!refusals_.contains(tool)) {
      EXPECT_TRUE(succeeded) << tool << " " << message;
    } else {
      EXPECT_NE(message.find(refusals_[tool]), message.npos) << tool << " " << message;
    }
    return succeeded;
  }

  template <class Outcome>
  bool succeeds(const std::string& tool, const Outcome& outcome) {
    return as_expected(tool, bool(outcome), outcome ? "" : outcome.error().to_string());
  }

  static void print(const Words& words) {
    EXPECT_TRUE(disassemble(words, {.form = TextForm::Graph}));
    for (const TextForm form : {TextForm::Standard, TextForm::Readable}) {
      const auto text = disassemble(words, {.form = form, .reorder_blocks = true});
      ASSERT_TRUE(text) << text.error().to_string();
      const Result<Words> again = assemble(*text);
      ASSERT_TRUE(again) << again.error().to_string();
      EXPECT_EQ(again->size(), words.size());
    }
  }

  void check(const Words& input, const Result<Words>& output) {
    if (!succeeds("opt:", output)) return;
    if (is_valid_) {
      const Validation validation = validate(*output);
      EXPECT_TRUE(validation) << validation.to_string();
      const Result<void> kept = check_rules(input, *output);
      EXPECT_TRUE(kept) << kept.error().to_string();
    }
    const interp::Report report = before_.check(*output);
    as_expected("run:", report.verdict == interp::Verdict::Same, report.reason);
  }

  uint64_t size_;
  std::map<std::string, std::string> refusals_;
  bool is_valid_ = false;
  interp::Verifier before_;
};

struct Case {
  std::string title;
  std::vector<std::string> trials;
  std::string text;
};

std::vector<Case> read_cases(const std::string& path) {
  std::vector<Case> cases;
  std::istringstream lines(read_text(path));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("## ")) {
      cases.push_back({line});
    } else if (line.starts_with("$ ")) {
      cases.at(cases.size() - 1).trials.push_back(line);
    } else {
      cases.at(cases.size() - 1).text += line + "\n";
    }
  }
  return cases;
}

class Limits : public testing::TestWithParam<std::string> {};

TEST_P(Limits, HoldOnASmallStack) {
  const std::vector<Case> cases = read_cases(GetParam());
  ASSERT_FALSE(cases.empty());
  for (const Case& test : cases) {
    EXPECT_FALSE(test.trials.empty()) << test.title;
    for (const std::string& trial : test.trials) {
      on_small_stack([&] {
        SCOPED_TRACE(test.title + "\n" + trial);
        Trial(trial).run(test.text);
      });
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Scale, Limits,
                         testing::ValuesIn(list_files(source_path("tests/scale/cases"), ".txt")),
                         [](const auto& file) {
                           return std::filesystem::path(file.param).stem().string();
                         });

}  // namespace
}  // namespace spry::test
