// Runs the text files in cases/ through the command. A case is a title after "## ", a command, a
// module, "--", and what the command prints at the prune level. At both levels the result must also
// be valid and behave as the input does with the same values. SPRY_REFRESH=1 rewrites what is
// expected.
#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "fold/evaluate.hpp"
#include "interp/verify.hpp"
#include "spry/spry.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Strings = std::vector<std::string>;

Strings split(const std::string& text, char separator) {
  Strings parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

bool has(const Strings& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Reads the flags for the interpreter, apart from the command's own parser.
interp::Inputs inputs_for(const Strings& flags, std::span<const uint32_t> words) {
  const PreparedModule module = *PreparedModule::prepare(words);
  interp::Inputs inputs;
  for (size_t i = 1; i < flags.size(); ++i) {
    const Strings sides = split(flags[i], '=');
    if (flags[i - 1] == "--known") {
      std::vector<uint32_t> contents;
      for (const std::string& number : split(sides[1], ',')) {
        contents.push_back(number.find('.') == number.npos
                               ? uint32_t(std::stoll(number))
                               : std::bit_cast<uint32_t>(std::stof(number)));
      }
      const Strings place = split(sides[0], '+');
      if (place.size() > 1) contents.insert(contents.begin(), std::stoul(place[1]) / 4, 0);
      contents.resize(64, 3);
      inputs.memory[*interp::parse_key(place[0])] = interp::Buffer(contents);
    }
    for (const SpecConstant& constant : module.constants()) {
      if (flags[i - 1] != "--set" ||
          (sides[0] != constant.name && sides[0] != std::to_string(constant.id)))
        continue;
      inputs.specialization[constant.id] = constant.kind == SpecKind::Bool ? sides[1] == "true"
                                           : constant.kind == SpecKind::Float
                                               ? ir::float_bits(std::stod(sides[1]), constant.width)
                                               : std::stoull(sides[1], nullptr, 0);
    }
  }
  return inputs;
}

/// Leaves out the lines that the prelude accounts for.
std::string print(std::span<const uint32_t> words, bool is_whole) {
  const Result<std::string> listing =
      disassemble(words, {.form = TextForm::Readable, .allow_unknown = true});
  const char* const kPrelude[] = {"spil",  "OpCap", "OpMem", "OpEnt",  "OpExe",
                                  "%glsl", "%in ",  "%out ", "%color "};
  std::string text;
  for (const std::string& line : split(listing ? *listing : listing.error().message, '\n')) {
    const auto begins = [&](const char* start) { return line.starts_with(start); };
    if (is_whole || std::none_of(std::begin(kPrelude), std::end(kPrelude), begins))
      text += line + "\n";
  }
  return text;
}

void expect_same(const Strings& flags, const Strings& remarks, std::span<const uint32_t> input,
                 std::span<const uint32_t> output) {
  if (has(flags, "--skip-validation")) return;
  const Validation validation = validate(output);
  EXPECT_TRUE(validation) << validation.to_string();
  const Result<void> valid = peer::validate(output);
  EXPECT_TRUE(valid) << valid.error().message;
  const Result<void> kept = check_rules(input, output);
  EXPECT_TRUE(kept) << kept.error().to_string();
  if (has(remarks, "not-run")) return;
  const interp::Report report = interp::verify(input, output,
                                               {.strict_float = true,
                                                .vary_specialization = has(flags, "--keep-unset"),
                                                .given = inputs_for(flags, input)});
  EXPECT_EQ(report.verdict, interp::Verdict::Same) << report.reason;
}

/// In the command, the words after a semicolon speak to this runner.
std::string run_case(const std::string& command, const std::string& body) {
  const bool is_whole = body.starts_with("spil ");
  const std::string prelude = read_text(source_path("tests/specialize/prelude.spil"));
  const Result<std::vector<uint32_t>> input = assemble(is_whole ? body : prelude + body);
  if (!input) return ADD_FAILURE() << input.error().to_string(), "";
  const Strings halves = split(command + "; ", ';');
  const Strings flags = split(halves[0].substr(std::strlen("$ spry ")), ' ');

  std::string printed;
  std::optional<int> status;
  for (const char* level : {"full", "prune"}) {
    SCOPED_TRACE(level);
    Strings arguments = flags;
    arguments.insert(arguments.end(), {"-", "--strict-float"});
    if (!has(flags, "--level")) arguments.insert(arguments.end(), {"--level", level});
    if (!has(flags, "--list")) arguments.insert(arguments.end(), {"-o", "-"});
    const Outcome outcome =
        run_spry(arguments, {reinterpret_cast<const char*>(input->data()), 4 * input->size()});
    EXPECT_EQ(outcome.status, status.value_or(outcome.status)) << printed;
    status = outcome.status;
    if (outcome.status != 0 || has(flags, "--list")) {
      printed = outcome.out + outcome.err + "status " + std::to_string(outcome.status) + "\n";
      continue;
    }
    std::vector<uint32_t> output(outcome.out.size() / 4);
    std::memcpy(output.data(), outcome.out.data(), 4 * output.size());
    expect_same(flags, split(halves[1], ' '), *input, output);
    printed = print(output, is_whole);
  }
  return printed;
}

class SpecializerCases : public testing::TestWithParam<std::string> {};

TEST_P(SpecializerCases, GiveTheExpectedText) {
  SPRY_REQUIRE_TOOL("spirv-val");
  const Strings lines = split(read_text(GetParam()), '\n');
  ASSERT_FALSE(lines.empty());
  std::string refreshed;
  for (auto line = lines.begin(); line != lines.end();) {
    const auto take_until = [&](const char* start) {
      std::string text;
      while (line != lines.end() && !line->starts_with(start)) text += *line++ + "\n";
      return text;
    };
    const std::string title = take_until("$ spry ");
    ASSERT_NE(line, lines.end());
    const std::string command = *line++;
    const std::string body = take_until("--");
    const std::string expected = take_until("## ");
    SCOPED_TRACE(title);
    const std::string actual = "--\n" + run_case(command, body);
    refreshed += (refreshed.empty() ? "" : "\n") + title + command + "\n" + body + actual;
    if (!std::getenv("SPRY_REFRESH")) {
      EXPECT_EQ(actual, expected);
    }
  }
  if (std::getenv("SPRY_REFRESH")) write_text(GetParam(), refreshed);
}

INSTANTIATE_TEST_SUITE_P(
    Specializer, SpecializerCases,
    testing::ValuesIn(list_files(source_path("tests/specialize/cases"), ".txt")),
    [](const auto& file) { return std::filesystem::path(file.param).stem().string(); });

}  // namespace
}  // namespace spry::test
