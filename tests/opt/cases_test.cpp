// Runs the text files in cases/; docs/testing.md gives their format. Besides comparing with the
// expected text, it validates the module after every step and compares its behaviour, so a
// refreshed expectation cannot bless a wrong result. SPRY_REFRESH=1 rewrites the expectations.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <regex>
#include <sstream>

#include "interp/verify.hpp"
#include "spry/optimizer.hpp"
#include "spry/options.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

struct Case {
  std::string title;
  std::string command;
  std::string input;
  std::string expected;
};

std::vector<Case> parse_cases(const std::string& text) {
  std::vector<Case> cases;
  std::string* part = nullptr;
  for (const std::string& line : lines_of(text)) {
    if (line.starts_with("## ")) {
      part = &cases.emplace_back(Case{line.substr(3)}).input;
    } else if (part && line.starts_with("$ spry opt ")) {
      cases.back().command = line;
    } else if (part && line == "--") {
      part = &cases.back().expected;
    } else if (part && !line.empty()) {
      *part += line + "\n";
    }
  }
  return cases;
}

struct Settings {
  OptimizerOptions options = {.passes = {}};

  bool compares_behaviour = true;
  bool validates = true;
  bool repairs = false;  // the input is invalid, and the output is not
  bool shows_remarks = false;
  bool is_refused = false;  // the error stands for the output
};

/// The words after a semicolon speak to this runner.
Settings parse_command(const std::string& command) {
  Settings settings;
  std::vector<Flag> flags = flags_of(settings.options);
  flags.insert(flags.end(), {{"--remarks", "", "", &settings.shows_remarks},
                             {"--skip-validation", "", "",
                              [&] { settings.validates = settings.compares_behaviour = false; }},
                             {";", "", "", [] {}},
                             {"repairs", "", "", &settings.repairs},
                             {"refused", "", "", &settings.is_refused},
                             {"not-run", "", "", [&] { settings.compares_behaviour = false; }}});
  const Result<void> set = apply_flags(command.substr(std::string("$ spry opt").size()), flags);
  EXPECT_TRUE(set) << set.error().message;
  return settings;
}

/// "keep u OpIAdd u32 ..." and "keep u %x" pass a value to the prelude's function for its type.
std::string expand_keeps(const std::string& body) {
  static const std::regex keep(R"(\s*keep (u|f|b|v) (.*))");
  std::string text;
  int count = 0;
  for (const std::string& line : lines_of(body)) {
    std::smatch match;
    if (!std::regex_match(line, match, keep)) {
      text += line + "\n";
      continue;
    }
    const std::string number = std::to_string(++count);
    std::string value = match[2];
    if (value.starts_with("Op")) {
      text += "%r" + number + " = " + value + "\n";
      value = "%r" + number;
    }
    text +=
        "%kept" + number + " = OpFunctionCall void %keep_" + match[1].str() + ", " + value + "\n";
  }
  return text;
}

std::string surround(const std::string& input) {
  const size_t split = input.starts_with("f:\n") ? 0 : input.find("\nf:\n") + 1;
  std::string text = read_text(source_path("tests/opt/prelude.spil"));
  const auto fill = [&](const std::string& hole, const std::string& with) {
    text.replace(text.rfind(hole), hole.size(), with);
  };
  fill("BODY", expand_keeps(input.substr(split + 3)));
  fill("DECLARATIONS", input.substr(0, split));

  return text;
}

Lines readable(std::span<const uint32_t> words) {
  const Result<std::string> text =
      disassemble(words, {.form = TextForm::Readable, .allow_unknown = true});
  EXPECT_TRUE(text) << text.error().to_string();
  static const std::regex padding(" +=");
  return lines_of(text ? std::regex_replace(*text, padding, " =") : "");
}

/// The listing without the prelude, and with its keeps in short.
std::string without_prelude(const Lines& lines) {
  static const std::regex prelude(
      R"(^(spil|Op(Cap|Mem|Ent|Exe)|%(glsl|Words|Data|data|Inputs|inputs|Floats|Results|results|count) |define \w+ %(keep|main)).*)");
  static const std::regex keep(R"(%\w+(#\d+)? = OpFunctionCall void %keep_(\w),)");
  std::string text;
  bool skipping = false;
  for (const std::string& line : lines) {
    const bool continues = line.starts_with(" ") || line.ends_with(":") || line == "}";
    if (!continues) skipping = std::regex_match(line, prelude);
    if (skipping || line.empty()) continue;
    text +=
        (line.starts_with("define void %f(") ? "f: {" : std::regex_replace(line, keep, "keep $2")) +
        "\n";
  }
  return text;
}

Result<void> check_valid(std::span<const uint32_t> words) {
  const Validation validation = validate(words);
  if (!validation) return Error{validation.to_string()};
  return tool_path("spirv-val").empty() ? Result<void>() : peer::validate(words);
}

std::string run_case(const Case& test) {
  Settings settings = parse_command(test.command);
  const bool is_whole = test.input.starts_with("spil ");
  const Result<std::vector<uint32_t>> input =
      assemble(is_whole ? test.input : surround(test.input));
  if (!input) return ADD_FAILURE() << input.error().to_string(), "";

  std::string remarks;
  settings.options.on_warning = [&](std::string_view text) {
    (remarks += "; ").append(text) += "\n";
  };
  if (settings.shows_remarks) settings.options.on_remark = settings.options.on_warning;
  if (settings.repairs) {
    EXPECT_FALSE(validate(*input));
  } else if (settings.validates) {
    if (const Result<void> valid = check_valid(*input); !valid)
      return ADD_FAILURE() << "input: " << valid.error().to_string(), "";
    settings.options.on_step = [](std::string_view, std::span<const uint32_t> words) {
      const Validation validation = validate(words);
      return validation ? Result<void>() : Error{validation.to_string()};
    };
  }
  const Result<std::vector<uint32_t>> output = Optimizer(settings.options).run(*input);
  EXPECT_FALSE(settings.is_refused && output);
  if (!output && settings.is_refused) return output.error().message + "\n";
  if (!output) return ADD_FAILURE() << output.error().to_string(), "";
  if (const Result<void> valid = settings.validates ? check_valid(*output) : Result<void>(); !valid)
    ADD_FAILURE() << valid.error().to_string();
  if (const Result<void> kept = settings.validates ? check_rules(*input, *output) : Result<void>();
      !kept)
    ADD_FAILURE() << kept.error().to_string();
  if (settings.compares_behaviour && !settings.repairs) {
    const interp::Report report =
        interp::verify(*input, *output, {.strict_float = !settings.options.fast_math});
    EXPECT_EQ(report.verdict, interp::Verdict::Same) << report.reason;
  }

  if (!is_whole) return remarks + without_prelude(readable(*output));
  for (const std::string& line : readable(*output)) remarks += line.empty() ? "" : line + "\n";
  return remarks;
}

class Cases : public testing::TestWithParam<std::string> {};

TEST_P(Cases, GiveTheExpectedText) {
  const std::vector<Case> cases = parse_cases(read_text(GetParam()));
  ASSERT_FALSE(cases.empty());
  std::string refreshed;
  for (const Case& test : cases) {
    SCOPED_TRACE(test.title);
    const std::string actual = run_case(test);
    refreshed += (refreshed.empty() ? "## " : "\n## ") + test.title + "\n" + test.command + "\n" +
                 test.input + "--\n" + actual;
    if (!std::getenv("SPRY_REFRESH")) {
      EXPECT_EQ(actual, test.expected);
    }
  }
  if (std::getenv("SPRY_REFRESH")) write_text(GetParam(), refreshed);
}

INSTANTIATE_TEST_SUITE_P(Optimizer, Cases,
                         testing::ValuesIn(list_files(source_path("tests/opt/cases"), ".txt")),
                         [](const auto& file) {
                           return std::filesystem::path(file.param).stem().string();
                         });

}  // namespace
}  // namespace spry::test
