// Runs the shaders in cases/ through the command; docs/testing.md gives their format. Whatever a
// case asks for, each output must be valid, keep the rules, and compute the input's bits.
#include <gtest/gtest.h>

#include <filesystem>
#include <iterator>
#include <random>
#include <regex>
#include <sstream>

#include "interp/verify.hpp"
#include "shaders/recipes.hpp"
#include "spry/text.hpp"
#include "support/lavapipe.hpp"

namespace spry::test {
namespace {

/// A line of a case's header.
struct Directive {
  std::string word;
  std::string rest;
};

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// Takes the comments off the start of `source`. Those after an empty one are the directives.
std::vector<Directive> take_header(std::string& source) {
  std::vector<Directive> directives;
  bool past_prose = false;
  while (source.starts_with("//") || source.starts_with(";")) {
    const size_t end = source.find('\n');
    std::istringstream line(source.substr(0, end));
    source.erase(0, end + 1);
    std::string mark;
    Directive directive;
    std::getline(line >> mark >> directive.word >> std::ws, directive.rest);
    if (past_prose) directives.push_back(directive);
    past_prose |= directive.word.empty();
  }
  return directives;
}

class ShaderCase : public testing::TestWithParam<std::string> {
 protected:
  void run_command(const std::string& command) {
    const TemporaryFolder folder;
    write_words(folder / "in.spv", input_);
    std::vector<std::string> arguments = words_of(command);
    arguments.insert(arguments.end(), {folder / "in.spv", "-o", folder / "out.spv"});
    const Outcome outcome = run_spry(arguments);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    output_ = read_words(folder / "out.spv");
    const Result<void> valid = check_output(input_, output_);
    EXPECT_TRUE(valid) << valid.error().to_string();
    listing_ = *disassemble(output_);

    interp::VerifyOptions options = {.strict_float = true, .vary_specialization = false};
    std::smatch set;
    if (std::regex_search(command, set, std::regex(R"(--set (\d+)=(\d+))")))
      options.given.specialization[uint32_t(std::stoul(set[1]))] = std::stoul(set[2]);
    const interp::Report report = interp::verify(input_, output_, options);
    EXPECT_EQ(report.verdict, interp::Verdict::Same) << report.reason;
  }

  /// The numbers of the output's lines that match.
  std::vector<size_t> lines_with(const std::string& pattern) const {
    const std::regex expression(pattern);
    std::vector<size_t> found;
    std::istringstream lines(listing_);
    size_t number = 0;
    for (std::string line; std::getline(lines, line); ++number) {
      if (std::regex_search(line, expression)) found.push_back(number);
    }
    return found;
  }

  void compare_on_lavapipe() const {
    std::mt19937 random(1);
    for (const uint32_t mask : {0u, 7u, 0xffffu, ~0u}) {
      lavapipe::Dispatch dispatch = {.buffers = {{.words = Module(256)}}};
      for (uint32_t& word : dispatch.buffers[0].words) word = uint32_t(random()) & mask;
      const auto before = lavapipe::run(input_, dispatch), after = lavapipe::run(output_, dispatch);
      ASSERT_TRUE(before) << before.error().message;
      ASSERT_TRUE(after) << after.error().message;
      EXPECT_EQ(*before, *after) << "on words up to " << mask;
    }
  }

  void check(const Directive& directive) const {
    const auto& [word, rest] = directive;
    const std::string first = rest.substr(0, rest.find(' '));
    const std::string second = rest.substr(rest.find(' ') + 1);
    if (word == "has" || word == "lacks") {
      EXPECT_EQ(lines_with(rest).empty(), word == "lacks") << listing_;
    } else if (word == "count") {
      EXPECT_EQ(lines_with(second).size(), std::stoul(first)) << listing_;
    } else if (word == "order") {
      const std::vector<size_t> early = lines_with(first), late = lines_with(second);
      EXPECT_TRUE(!early.empty() && !late.empty() && early.back() < late.front()) << listing_;
    } else if (word == "bytes") {
      EXPECT_LE(4 * output_.size(), std::stoul(rest));
    } else if (word == "lavapipe") {
      compare_on_lavapipe();
    } else {
      ADD_FAILURE() << "unknown directive";
    }
  }

  Module input_, output_;
  std::string listing_;
};

TEST_P(ShaderCase, ComesOutRight) {
  SPRY_REQUIRE_TOOL("glslang");
  std::string source = read_text(GetParam());
  std::vector<Directive> directives = take_header(source);
  peer::Flags flags;
  if (!directives.empty() && directives[0].word == "glslang") {
    flags = words_of(directives[0].rest);
    directives.erase(directives.begin());
  }
  ASSERT_TRUE(!directives.empty() && directives[0].word == "$");

  const std::string stage = std::filesystem::path(GetParam()).extension().string().substr(1);
  const Result<Module> input = stage == "spvasm" ? peer::assemble(source, "vulkan1.3")
                                                 : peer::compile(source, stage, flags, "vulkan1.3");
  ASSERT_TRUE(input) << input.error().to_string();
  input_ = *input;
  const Result<void> valid = peer::validate(input_, "vulkan1.3");
  ASSERT_TRUE(valid) << valid.error().to_string();
  for (const Directive& directive : directives) {
    SCOPED_TRACE(directive.word + ' ' + directive.rest);
    if (directive.word == "$") {
      ASSERT_NO_FATAL_FAILURE(run_command(directive.rest));
    } else {
      check(directive);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Rewrites, ShaderCase,
                         testing::ValuesIn(list_files(source_path("tests/shaders/cases"), "")),
                         [](const auto& file) {
                           return std::filesystem::path(file.param).stem().string();
                         });

}  // namespace
}  // namespace spry::test
