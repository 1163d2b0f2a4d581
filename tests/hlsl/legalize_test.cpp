// --legalize-hlsl on glslang's output for shaders/*.hlsl, and on the assembly of dxc.txt.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <map>
#include <sstream>

#include "binary/parsed_module.hpp"
#include "spry/optimizer.hpp"
#include "spry/options.hpp"
#include "spry/text.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

/// "//// NAME WORD REST" and the lines after it.
struct Case {
  std::string name;
  std::string word;
  std::string rest;
  std::string body;
};

std::vector<Case> read_cases(const std::string& path) {
  std::vector<Case> cases;
  std::istringstream lines(read_text(path));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("//// ")) {
      std::istringstream head(line.substr(5));
      Case& added = cases.emplace_back();
      std::getline(head >> added.name >> added.word >> std::ws, added.rest);
    } else if (!cases.empty()) {
      cases.back().body += line + "\n";
    }
  }
  return cases;
}

size_t instructions(const Words& words) {
  binary::ParsedModule module;
  EXPECT_TRUE(module.parse(words));
  size_t count = 0;
  for (const binary::Instruction& inst : module.instructions())
    count += count > 0 || inst.op == Op::Function;
  return count;
}

/// `flags` name the passes that come after it.
Result<Words> legalize(const Words& words, const std::string& flags) {
  return Optimizer(*options_from_flags<OptimizerOptions>("--legalize-hlsl " + flags)).run(words);
}

void expect_legal(const Words& input, const Words& words, const std::string& environment) {
  const Result<void> valid = peer::validate(words, environment);
  EXPECT_TRUE(valid) << valid.error().to_string() << "\n" << *disassemble(words);
  const Result<void> kept = check_rules(input, words);
  EXPECT_TRUE(kept) << kept.error().to_string() << "\n" << *disassemble(words);
}

/// What the peer makes legal with a project's list of single passes, spry must too. Gives how many
/// lists that holds for.
size_t check_lists(const Words& input, const std::string& environment) {
  size_t legalized = 0;
  for (const std::string& path : list_files(source_path("tests/dropin/lists"), ".txt")) {
    SCOPED_TRACE(path);
    const std::string flags = read_text(path);
    const Result<Words> theirs = peer::optimize(input, *split_flags(flags), environment);
    if (!theirs || !peer::validate(*theirs, environment)) continue;
    const Result<Words> own = Optimizer(*options_from_flags<OptimizerOptions>(flags)).run(input);
    const Result<void> valid = own ? peer::validate(*own, environment) : own.error();
    EXPECT_TRUE(valid) << valid.error().to_string();
    ++legalized;
  }
  return legalized;
}

struct Tally {
  size_t legalized_by_lists = 0;
  size_t legalized = 0;
  size_t illegal_before = 0;
  size_t legalized_by_peer = 0;
  size_t own_size = 0;  // where the peer succeeds too
  size_t peer_size = 0;
};

void check_shader(const Case& test, const std::string& prelude, Tally& tally) {
  SCOPED_TRACE(test.name);
  const std::string environment = "vulkan1.1";
  const Result<Words> input =
      peer::compile(prelude + test.body, test.word, {"-D", "-Od", "-e", "main"}, environment);
  ASSERT_TRUE(input) << input.error().to_string();
  const std::string flags = test.rest.starts_with("--") ? test.rest : "";
  const Result<Words> own = legalize(*input, flags);
  const Result<Words> theirs =
      peer::optimize(*input, *split_flags("--legalize-hlsl " + flags), environment);
  const bool peer_succeeds = theirs && peer::validate(*theirs, environment);

  tally.legalized_by_lists += check_lists(*input, environment);

  constexpr std::string_view kRefused = "refused: ";
  if (test.rest.starts_with(kRefused)) {
    ASSERT_FALSE(own);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, test.rest.substr(kRefused.size()),
                        own.error().message);
    EXPECT_FALSE(peer_succeeds);
    return;
  }
  ASSERT_TRUE(own) << own.error().to_string();
  expect_legal(*input, *own, environment);
  ++tally.legalized;
  tally.illegal_before += !peer::validate(*input, environment);
  if (!peer_succeeds) return;
  ++tally.legalized_by_peer;
  tally.own_size += instructions(*own);
  tally.peer_size += instructions(*theirs);
}

TEST(Legalize, GlslangOutputIsLegalAndNoLargerThanThePeers) {
  SPRY_REQUIRE_TOOL("glslang");
  const std::string prelude = read_text(source_path("tests/hlsl/prelude.hlsl"));
  Tally tally;
  for (const std::string& path : list_files(source_path("tests/hlsl/shaders"), ".hlsl")) {
    for (const Case& test : read_cases(path)) check_shader(test, prelude, tally);
  }
  EXPECT_GE(tally.illegal_before, 50u);
  EXPECT_GE(tally.legalized_by_lists, 200u);
  EXPECT_LE(tally.own_size, tally.peer_size);
  std::printf("%zu legalized (%zu were illegal), the peer %zu; instructions %zu, the peer %zu\n",
              tally.legalized, tally.illegal_before, tally.legalized_by_peer, tally.own_size,
              tally.peer_size);
}

/// The prelude with the case's lines in its holes. The others are left in `checks`.
std::string fill_prelude(const Case& test, std::vector<std::string>& checks) {
  std::map<std::string, std::string> parts;
  std::string hole;
  std::istringstream lines(test.body);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('@')) {
      hole = line;
    } else if (line.find_first_of("+-!") == 0) {
      checks.push_back(line);
    } else {
      parts[hole] += line + "\n";
    }
  }
  std::string text;
  std::istringstream prelude(read_text(source_path("tests/hlsl/prelude.spvasm")));
  for (std::string line; std::getline(prelude, line);)
    text += line.starts_with('@') ? parts[line] : line + "\n";
  return text;
}

void check_pattern(const Case& test) {
  SCOPED_TRACE(test.name);
  const std::string environment = test.word.empty() ? "vulkan1.1" : test.word;
  std::vector<std::string> checks;
  const Result<Words> input =
      assemble(fill_prelude(test, checks), {.environment = Environment("vulkan1.1")});
  ASSERT_TRUE(input) << input.error().to_string();
  ASSERT_FALSE(checks.empty());
  const Result<Words> output = legalize(*input, test.rest);
  if (!test.body.starts_with("@recipe_only")) check_lists(*input, environment);
  ASSERT_EQ(bool(output), checks[0][0] != '!') << (output ? "" : output.error().message);
  if (output) expect_legal(*input, *output, environment);

  std::string text = output ? *disassemble(*output, {.indent = false}) : output.error().message;
  for (size_t at = 0; (at = text.find("\n%", at)) != text.npos; at += 2) {
    if (std::isdigit(text[at + 2])) text.replace(at + 2, text.find(' ', at) - at - 2, "_");
  }
  std::replace(text.begin(), text.end(), '\n', ' ');
  for (const std::string& check : checks)
    EXPECT_EQ(text.find(check.substr(2)) == text.npos, check[0] == '-') << check << "\n" << text;
}

TEST(Legalize, PatternsOfDxc) {
  SPRY_REQUIRE_TOOL("spirv-val");
  const std::vector<Case> cases = read_cases(source_path("tests/hlsl/dxc.txt"));
  ASSERT_FALSE(cases.empty());
  for (const Case& test : cases) check_pattern(test);
}

}  // namespace
}  // namespace spry::test
