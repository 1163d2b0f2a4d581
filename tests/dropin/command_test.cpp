// spry under the names of SPIRV-Tools' commands, and the effect of each flag of spirv-opt's.
#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "interp/verify.hpp"
#include "spry/text.hpp"
#include "support/peer.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Strings = std::vector<std::string>;

Strings split(const std::string& text, std::string_view separator) {
  Strings parts;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find(separator, at), text.size());
    parts.push_back(text.substr(at, end - at));
    at = end + separator.size();
  }
  return parts;
}

size_t count(const std::string& text, const std::string& part) {
  size_t found = 0;
  for (size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++found;
  return found;
}

class DropIn : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* tool : {"spirv-opt", "spirv-val", "spirv-as", "spirv-dis"})
      std::filesystem::create_symlink(build_path("spry"), folder_ / tool);
    for (const std::string name : {"declarations", "unlegalized", "repairable"}) {
      const std::string text = read_text(source_path("tests/dropin/" + name + ".spvasm"));
      write_words(folder_ / name, *assemble(text, {.preserve_numeric_ids = true}));
    }
  }

  Outcome run(const std::string& tool, Strings arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(), folder_ / tool);
    return run_program(arguments, input);
  }

  /// Writes `out_`.
  Outcome optimize(Strings flags, const std::string& input) const {
    flags.insert(flags.end(), {input, "-o", out_});
    return run("spirv-opt", flags);
  }

  void check_effect(const Strings& columns) const;

  TemporaryFolder folder_;
  const std::string valid_ = folder_ / "declarations";
  const std::string invalid_ = folder_ / "unlegalized";
  const std::string out_ = folder_ / "out.spv";
};

/// On one line, with "%_" for a numbered result.
std::string listing(std::span<const uint32_t> words) {
  std::string text;
  for (const std::string& line : split(*disassemble(words, {.indent = false}), "\n")) {
    const bool is_numbered = line.starts_with('%') && std::isdigit(line[1]);
    text += (is_numbered ? "%_" + line.substr(line.find(' ')) : line) + " ";
  }
  return text;
}

void DropIn::check_effect(const Strings& columns) const {
  Strings preparation = split(columns[0], " ");
  const std::string name = preparation[0];
  preparation[0] = "--skip-validation";
  ASSERT_EQ(optimize(preparation, folder_ / name).status, 0);
  const std::vector<uint32_t> before = read_words(out_);

  Strings flags = split(columns[1], " ");
  const bool is_valid = name != "unlegalized" && name != "repairable";
  if (!is_valid) flags.push_back("--skip-validation");
  const Outcome outcome = optimize(flags, out_);
  if (columns[2].starts_with('!')) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, columns[2].substr(2), outcome.err);
    EXPECT_EQ(read_words(out_), before);
    return;
  }
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<uint32_t> after = read_words(out_);
  if (is_valid || flags[0] == "--legalize-hlsl") {
    const Result<void> valid = peer::validate(after);
    EXPECT_TRUE(valid) << valid.error().to_string();
  }
  if (name == "code") {
    const interp::Report report = interp::verify(before, after, {});
    EXPECT_EQ(report.verdict, interp::Verdict::Same) << report.reason;
  }
  const std::string old_text = listing(before);
  const std::string new_text = listing(after);
  for (const std::string& check : std::span(columns).subspan(2)) {
    const size_t was = count(old_text, check.substr(2));
    const size_t is = count(new_text, check.substr(2));
    const bool holds = check[0] == '-'   ? is < was
                       : check[0] == '+' ? is > was
                                         : was > 0 && is == (check[0] == '=' ? was : 0);
    EXPECT_TRUE(holds) << check << ": " << was << " before, " << is << " after";
  }
}

TEST_F(DropIn, EachFlagHasItsEffect) {
  SPRY_REQUIRE_TOOL("glslang");
  for (const std::string file : {"code.comp", "resources.frag"}) {
    const Strings parts = split(file, ".");
    const auto code = peer::compile(read_text(source_path("tests/dropin/" + file)), parts[1]);
    ASSERT_TRUE(code) << code.error().to_string();
    write_words(folder_ / parts[0], *code);
  }
  for (const std::string& line : split(read_text(source_path("tests/dropin/effects.txt")), "\n")) {
    SCOPED_TRACE(line);
    if (!line.empty() && line[0] != '#') check_effect(split(line, " | "));
  }
}

TEST_F(DropIn, LiveInputsGoToStandardOutput) {
  EXPECT_EQ(optimize({"--analyze-live-input"}, valid_).out,
            "0,PointSize,ClipDistance,CullDistance\n");
  EXPECT_EQ(run_spry({"opt", valid_, "--analyze-live-input", "-o", "-"}).status, 2);
}

/// The flags that spirv-opt's help describes, and those of its recipes.
Strings flags_in_help(const std::string& help) {
  Strings flags;
  for (const std::string& line : split(help, "\n")) {
    const bool is_in_recipe = line.find("\t\t") != line.npos;
    if (!is_in_recipe && !line.starts_with("  -")) continue;
    const size_t start = line.find_first_not_of(" \t");
    const std::string name = line.substr(start, line.find_first_of(" =[,", start) - start);
    flags.push_back(is_in_recipe ? "--" + name : name);
  }
  return flags;
}

TEST_F(DropIn, EachFlagOfThePeerIsDocumentedAndTestedOrRefused) {
  SPRY_REQUIRE_TOOL("spirv-opt");
  const std::string docs = read_text(source_path("docs/drop-in.md"));
  const std::string tests = read_text(source_path("tests/dropin/effects.txt")) +
                            read_text(source_path("tests/dropin/relaxed.txt")) +
                            read_text(source_path("tests/dropin/command_test.cpp"));
  const Strings flags = flags_in_help(run_program({tool_path("spirv-opt"), "--help"}).out);
  ASSERT_GT(flags.size(), 150u);
  for (const std::string& flag : flags) {
    const size_t row = std::min(docs.find("`" + flag + "`", docs.find("## Flags")),
                                docs.find("`" + flag + "=", docs.find("## Flags")));
    ASSERT_NE(row, docs.npos) << flag;
    if (row < docs.find("### Refused")) {
      EXPECT_NE(tests.find(flag), tests.npos) << flag;
      continue;
    }
    const Outcome outcome = optimize({flag}, valid_);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, flag + " is not supported: ", outcome.err);
  }
}

TEST_F(DropIn, TheHelpSpellsFlagsAsTheyAreTyped) {
  for (const Outcome& help : {run_spry({"opt", "--help"}), run("spirv-opt", {"-Os", "-h"})}) {
    EXPECT_EQ(help.status, 0);
    EXPECT_EQ(count(help.out, "\n  -Os "), 1u) << help.out;
    EXPECT_EQ(count(help.out, "\n  -Oconfig FILE "), 1u);
    EXPECT_EQ(count(help.out, "\n  --max-id-bound N "), 1u);
  }
  EXPECT_EQ(run_spry({"opt", valid_, "-o" + out_, "-Os", "--fuel=9", "-j2"}).status, 0);
  EXPECT_EQ(run_spry({"opt", valid_, "-o", out_, "--Os"}).status, 2);
}

TEST_F(DropIn, OnlySpryOptHasADefaultPass) {
  const Outcome idle = run("spirv-opt", {"-o", "-"}, read_text(valid_));
  EXPECT_EQ(idle.status, 0) << idle.err;
  EXPECT_EQ(idle.out, read_text(valid_));
  EXPECT_EQ(run_spry({"opt", valid_, "-o", "-"}).out,
            run("spirv-opt", {"-O", valid_, "-o", "-"}).out);
  EXPECT_EQ(run_spry({"opt", valid_, "--ccp", "-o", "-"}).out,
            run("spirv-opt", {"--ccp", valid_, "-o", "-"}).out);
}

TEST_F(DropIn, ExitStatusesAreThePeers) {
  SPRY_REQUIRE_TOOL("spirv-opt");
  const std::string text = source_path("tests/dropin/declarations.spvasm");
  write_words(folder_ / "damaged.spv", std::vector<uint32_t>(8, 0x01020304));
  const std::vector<Strings> commands = {{"spirv-opt", valid_},
                                         {"spirv-opt", "--no-such-flag", valid_, "-o", out_},
                                         {"spirv-opt", invalid_, "-o", out_},
                                         {"spirv-opt", "--version"},
                                         {"spirv-opt", "-h"},
                                         {"spirv-val", valid_},
                                         {"spirv-val", invalid_},
                                         {"spirv-val", "--target-env", "vulkan9", valid_},
                                         {"spirv-val", "--help"},
                                         {"spirv-as", text, "-o", out_},
                                         {"spirv-as", folder_ / "absent", "-o", out_},
                                         {"spirv-as", source_path("LICENSE"), "-o", out_},
                                         {"spirv-dis", valid_, "--raw-id"},
                                         {"spirv-dis", folder_ / "damaged.spv"},
                                         {"spirv-dis", "--no-such-flag"}};
  for (Strings command : commands) {
    const int status = run(command[0], {command.begin() + 1, command.end()}).status;
    command[0] = tool_path(command[0]);
    EXPECT_EQ(status, run_program(command).status) << testing::PrintToString(command);
  }
  EXPECT_EQ(run("spirv-dis", {valid_}).out, run_program({tool_path("spirv-dis"), valid_}).out);
  EXPECT_EQ(run_spry({"opt", "--workaround-1209", valid_, "-o", out_}).status, 2);
}

TEST_F(DropIn, LoopFlagsAreLeftToTheDriverWithAWarning) {
  for (const std::string flag :
       {"--loop-fission=8", "--loop-fusion=8", "--loop-peeling", "--loop-peeling-threshold=100",
        "--loop-unroll-partial=2", "--loop-unswitch"}) {
    const Outcome outcome = optimize({flag}, valid_);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, split(flag, "=")[0] + " does nothing", outcome.err);
    EXPECT_EQ(read_words(out_), read_words(valid_));
  }
}

TEST_F(DropIn, AFileOfFlagsStandsWhereItIsNamed) {
  const std::string config = folder_ / "flags";
  write_text(config,
             "# --loop-fusion\n--set-spec-const-default-value \"1:2 2:3\"\t--freeze-spec-const\n");
  ASSERT_EQ(optimize({"-Oconfig=" + config, "--fold-spec-const-op-composite"}, valid_).status, 0);
  EXPECT_EQ(count(listing(read_words(out_)), "%sum = OpConstant %int 5"), 1u);
  ASSERT_EQ(optimize({"--fold-spec-const-op-composite", "-Oconfig=" + config}, valid_).status, 0);
  EXPECT_EQ(count(listing(read_words(out_)), "%sum = OpSpecConstantOp"), 1u);

  write_text(config, "-Oconfig=" + config);
  EXPECT_EQ(count(optimize({"-Oconfig=" + config}, valid_).err, "cannot be used in a file"), 1u);
  EXPECT_EQ(count(optimize({"-Oconfig=" + config + "?"}, valid_).err, "cannot read"), 1u);
}

TEST_F(DropIn, AFileOfFlagsMayComeFromAnyEditor) {
  const Strings flags = {"--set-spec-const-default-value", "1:2 2:3", "--freeze-spec-const",
                         "--fold-spec-const-op-composite", "--eliminate-dead-functions"};
  ASSERT_EQ(optimize(flags, valid_).status, 0);
  const std::vector<uint32_t> expected = read_words(out_);

  const std::string plain = read_text(source_path("tests/dropin/options.txt"));
  std::string crlf = "\xEF\xBB\xBF", little = "\xFF\xFE", big = "\xFE\xFF";
  for (const char letter : plain) {
    crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& text : {plain, crlf, little, big}) {
    write_text(folder_ / "flags", text);
    const Outcome outcome = optimize({"-Oconfig", folder_ / "flags"}, valid_);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(read_words(out_), expected);
  }
}

TEST_F(DropIn, VerifyingAllowsForConstantsThatAreFixedOnPurpose) {
  const std::string input = source_path("examples/shaders/convert_texels.spvasm");
  for (Strings flags :
       {Strings{"--freeze-spec-const"}, {"--set-spec-const-default-value", "2:50"}}) {
    flags.insert(flags.begin(), {build_path("spry"), "opt", input, "-o", out_, "--verify"});
    flags.emplace_back("-O");
    const Outcome outcome = run_program(flags);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
  }
}

/// Each module of relaxed.txt names its environment, and the flags that make it valid there.
TEST_F(DropIn, ValidatorFlagsAreForwarded) {
  for (const std::string& row : split(read_text(source_path("tests/dropin/relaxed.txt")), "\n\n")) {
    const Strings flags = split(row.substr(2, row.find('\n') - 2), " ");
    SCOPED_TRACE(flags[1]);
    const std::string input = folder_ / "relaxed.spvasm";
    write_text(input, row);
    EXPECT_EQ(optimize({flags[0]}, input).status, 1);
    for (const std::string& flag : std::span(flags).subspan(1)) {
      const Outcome outcome = optimize({flags[0], flag}, input);
      EXPECT_EQ(outcome.status, 0) << flag << outcome.err;
    }
  }
}

TEST_F(DropIn, ReportsGoToStandardError) {
  EXPECT_EQ(count(optimize({"--time-report", "--strip-debug"}, valid_).err, "strip-debug"), 1u);
  const std::string printed = optimize({"--print-all", "--strip-debug"}, valid_).err;
  EXPECT_EQ(count(printed, "; IR "), 3u);
  EXPECT_EQ(count(printed, "OpSource"), 1u);
  const Outcome checked =
      optimize({"--skip-validation", "--validate-after-all", "--wrap-opkill"}, invalid_);
  EXPECT_EQ(checked.status, 1);
  EXPECT_EQ(count(checked.err, "after the step 'kills'"), 1u);

  std::istringstream stats(run_spry({"opt", valid_, "-o", out_, "--strip-debug", "--stats"}).err);
  Strings words(8);
  for (std::string& word : words) stats >> word;
  EXPECT_EQ(words, (Strings{"instruction", "before", "after", "change", "OpName", "6", "0", "-6"}));
}

TEST_F(DropIn, AFolderRunGoesOnPastBadFilesAndSumsUp) {
  std::filesystem::create_directories(folder_ / "in/deep");
  write_text(folder_ / "in/a.spv", "damaged");
  write_text(folder_ / "in/b.spv", read_text(valid_));
  write_text(folder_ / "in/deep/c.spv", read_text(valid_));
  Strings command = {"opt", folder_ / "in", "-o", folder_ / "tree", "-j", "2"};
  const Outcome plain = run_spry(command);
  const std::string before = std::to_string(2 * read_text(valid_).size());
  const std::string after = std::to_string(2 * read_text(folder_ / "tree/deep/c.spv").size());
  EXPECT_EQ(plain.status, 1);
  for (const std::string& part : Strings{"a.spv: ", "2 optimized, 1 failed",
                                         before + " -> " + after, "instructions: ", "time: "})
    EXPECT_EQ(count(plain.err, part), 1u) << part << "\n" << plain.err;
  EXPECT_EQ(count(plain.err, "\r"), 0u);

  command.insert(command.end(), {"--json", "--stats"});
  const Outcome json = run_spry(command);
  EXPECT_EQ(json.status, 1);
  for (const std::string& part : Strings{"\"files\": 3", "\"failed\": 1", "\"error\": ",
                                         "\"before\": " + before, "\"after\": " + after})
    EXPECT_EQ(count(json.out, part), 1u) << part << "\n" << json.out;
  EXPECT_EQ(count(json.out, "\"OpLoad\""), 3u);
}

TEST_F(DropIn, AnyNumberOfThreadsFindsEachModuleOnceAndInOrder) {
  const Strings names = {"a.spv", "b/c/d/e.spv", "b/f.spv", "g.spv/h.spv", "i/j.spv"};
  for (const std::string& name : names) {
    const std::filesystem::path path = folder_ / ("in/" + name);
    std::filesystem::create_directories(path.parent_path());
    write_text(path, read_text(valid_));
  }
  std::filesystem::create_directory(folder_ / "in/empty");
  std::filesystem::create_directory_symlink("..", folder_ / "in/b/loop.spv");
  for (const char* threads : {"1", "2", "16"}) {
    const Outcome run =
        run_spry({"opt", folder_ / "in", "-o", folder_ / "tree", "--json", "-j", threads});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(count(run.out, "\"file\": "), names.size()) << run.out;
    size_t at = 0;
    for (const std::string& name : names) at = run.out.find("in/" + name, at);
    EXPECT_NE(at, std::string::npos) << run.out;
  }
}

}  // namespace
}  // namespace spry::test
