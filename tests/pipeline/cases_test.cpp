// Runs the pipelines of cases/*.txt; docs/testing.md has their form.
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "spry/options.hpp"
#include "spry/pipeline.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/lavapipe.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"

namespace spry::test {
namespace {

using Modules = std::vector<std::vector<uint32_t>>;

constexpr std::string_view kEnvironment = "vulkan1.3";

struct Source {
  std::string stage;  // a suffix, such as "vert"
  std::string text;
  bool has_prelude = true;
};

struct Case {
  std::string title;
  std::string flags;
  std::string own_flags;  // of `spry opt`, for one stage at a time
  peer::Flags compiler_flags;
  std::vector<Source> sources;
  std::vector<std::string> expectations;

  bool expects(std::string_view line) const { return std::ranges::count(expectations, line) != 0; }
};

std::vector<Case> cases_in(const std::string& name) {
  std::vector<Case> cases;
  std::istringstream lines(read_text(source_path("tests/pipeline/cases/" + name + ".txt")));
  bool is_expectation = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("## ")) cases.push_back({line.substr(3)});
    Case& test = cases.back();
    if (line.starts_with("## ") || line == "--") {
      is_expectation = line == "--";
    } else if (is_expectation) {
      if (!line.empty()) test.expectations.push_back(line);
    } else if (line == "//// whole") {
      test.sources.back().has_prelude = false;
    } else if (line.starts_with("//// ")) {
      test.sources.push_back({line.substr(5)});
    } else if (line.starts_with("$ ")) {
      test.flags = line.substr(2);
    } else if (line.starts_with("each ")) {
      test.own_flags += line.substr(4);
    } else if (line.starts_with("glslang ")) {
      test.compiler_flags = {line.substr(8)};
    } else {
      test.sources.back().text += line + '\n';
    }
  }
  return cases;
}

Result<std::vector<uint32_t>> compile(const Source& source, const peer::Flags& flags) {
  if (source.text.starts_with("spil ")) return assemble(source.text);
  const std::string stage = source.has_prelude ? source.stage : "none";
  return peer::compile("#version 460\n#define STAGE_" + stage + "\n" +
                           read_text(source_path("tests/pipeline/prelude.glsl")) + source.text,
                       source.stage, flags, kEnvironment);
}

std::vector<PipelineStage> stages_of(const Modules& modules) {
  std::vector<PipelineStage> stages;
  for (const std::vector<uint32_t>& words : modules) stages.push_back({words});
  return stages;
}

/// From the last stage to the first, as a front end does it. The live inputs of each take the place
/// of the list that --eliminate-dead-output-stores has.
Result<Modules, PipelineError> optimize_each(Modules modules, const std::string& flags) {
  OptimizerOptions options = *options_from_flags<OptimizerOptions>(flags);
  std::optional<LiveInputs> live;
  options.on_live_inputs = [&](const LiveInputs& found) { live = found; };
  for (size_t i = modules.size(); i-- > 0;) {
    options.next_stage = live;
    if (i == 0) options.on_live_inputs = nullptr;
    const Result<void> done = Optimizer(options).run(modules[i], modules[i]);
    if (!done) return PipelineError{done.error(), i};
  }
  return modules;
}

/// `line` is "STAGE has REGEX", "STAGE lacks REGEX" or "STAGE count N REGEX".
void check_text(const Case& test, const Modules& outputs, const std::string& line) {
  std::istringstream words(line);
  std::string stage, verb, pattern;
  int wanted = 0;
  words >> stage >> verb;
  if (verb == "count") words >> wanted;
  std::getline(words >> std::ws, pattern);
  const auto source = std::ranges::find(test.sources, stage, &Source::stage);
  ASSERT_NE(source, test.sources.end()) << line;
  const std::string text = *disassemble(outputs[size_t(source - test.sources.begin())]);
  const std::regex regex(pattern);
  std::istringstream lines(text);
  int found = 0;
  for (std::string each; std::getline(lines, each);) found += std::regex_search(each, regex);
  EXPECT_TRUE(verb == "has" ? found > 0 : found == wanted) << line << '\n' << text;
}

void check_pixels(const Modules& inputs, const Modules& outputs) {
  using Kind = lavapipe::Buffer::Kind;
  const std::vector<uint32_t> blank(8 * 8 * 4, 0xb1a2c);
  const lavapipe::Dispatch draw = {
      .buffers = {{.words = {1, 5, 9, 13, 14, 2, 7, 11, 8, 15, 3, 6}, .kind = Kind::StageInput},
                  {.words = blank, .kind = Kind::StageOutput}},
      .specialization = {{0, 3}}};
  const auto before = lavapipe::run_stages(inputs, draw);
  ASSERT_TRUE(before) << before.error().message;
  const auto after = lavapipe::run_stages(outputs, draw);
  ASSERT_TRUE(after) << after.error().message;
  EXPECT_LT(std::ranges::count((*before)[1], blank[0]), 4 * 40) << "the triangle is not drawn";
  EXPECT_EQ((*before)[1], (*after)[1]);
}

void check_case(const Case& test) {
  SCOPED_TRACE(test.title);
  Modules inputs;
  for (const Source& source : test.sources) {
    const Result<std::vector<uint32_t>> words = compile(source, test.compiler_flags);
    ASSERT_TRUE(words) << words.error().message;
    inputs.push_back(*words);
  }
  PipelineOptions options = *options_from_flags<PipelineOptions>(test.flags);
  std::string warnings;
  options.on_warning = [&](size_t, std::string_view warning) { (warnings += warning) += '\n'; };
  const bool is_together = test.own_flags.empty();
  const auto outputs = is_together ? optimize_pipeline(stages_of(inputs), options)
                                   : optimize_each(inputs, test.own_flags);
  if (!outputs) {
    const PipelineError& error = outputs.error();
    EXPECT_EQ(test.expectations,
              std::vector{"error " + test.sources[error.stage].stage + ": " + error.message});
    return;
  }

  bool is_valid = true;
  Validator validator({.environment = Environment(kEnvironment)});
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::vector<uint32_t>& output = (*outputs)[i];
    const Validation own = validator.run(output);
    const Result<void> peers = peer::validate(output, kEnvironment);
    const Result<void> rules = check_rules(inputs[i], output, Outputs::MayGo);
    EXPECT_TRUE(own) << own.to_string() << '\n' << *disassemble(output);
    EXPECT_TRUE(peers) << peers.error().message;
    EXPECT_TRUE(rules) << rules.error().message;
    is_valid &= own && peers;
  }
  size_t expected_warnings = 0;
  for (const std::string& line : test.expectations) {
    if (line.starts_with("warning ")) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, line.substr(8), warnings);
      ++expected_warnings;
    } else if (line != "not-run") {
      check_text(test, *outputs, line);
    }
  }
  EXPECT_EQ(size_t(std::ranges::count(warnings, '\n')), expected_warnings) << warnings;

  // The results match each other, and there is nothing left to do.
  const auto again = optimize_pipeline(stages_of(*outputs), options);
  ASSERT_TRUE(again) << again.error().message;
  for (size_t i = 0; i < inputs.size() && is_together; ++i)
    EXPECT_EQ((*again)[i].size(), (*outputs)[i].size());
  if (is_valid && !test.expects("not-run")) check_pixels(inputs, *outputs);
}

class Cases : public testing::TestWithParam<const char*> {};

TEST_P(Cases, GiveWhatTheyExpectAndTheSamePixels) {
  SPRY_REQUIRE_TOOL("glslang");
  SPRY_REQUIRE_LAVAPIPE();
  const std::vector<Case> cases = cases_in(GetParam());
  ASSERT_FALSE(cases.empty());
  for (const Case& test : cases) check_case(test);
}

INSTANTIATE_TEST_SUITE_P(Pipeline, Cases,
                         testing::Values("outputs", "constants", "stages", "errors", "separate"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace spry::test
