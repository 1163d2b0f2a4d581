// The linker: the cases of cases.txt, real modules that are split, and its two other interfaces.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "spry/spry.h"
#include "spry/spry.hpp"
#include "support/peer.hpp"
#include "support/split.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Module = std::vector<uint32_t>;
using testing::IsSubstring;

struct Case {
  std::string title, flags;
  std::vector<std::string> inputs, checks;
};

std::string header_for(const std::string& line) {
  if (line == "- whole") return "";
  return line == "-" ? "spil 1, spirv 1.5\nOpCapability Shader\nOpCapability "
                       "Linkage\nOpMemoryModel Logical, GLSL450\n"
                     : "spil 1, spirv 1.5\nOpCapability Kernel\nOpCapability "
                       "Addresses\nOpCapability Linkage\nOpMemoryModel Physical64, OpenCL\n";
}

std::vector<Case> read_cases() {
  std::vector<Case> cases;
  std::istringstream lines(read_text(source_path("tests/link/cases.txt")));
  bool is_checking = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("## ")) cases.push_back({line});
    if (line.empty() || line[0] == '#') continue;
    Case& last = cases.back();
    if (line[0] == '$' || line == "--") {
      is_checking = line == "--";
      if (!is_checking) last.flags = line.substr(1);
    } else if (is_checking) {
      last.checks.push_back(line);
    } else if (line[0] == '-') {
      last.inputs.push_back(header_for(line));
    } else {
      std::string& text = last.inputs.back();
      const bool is_early = line.starts_with("OpCapability") || line.starts_with("OpExtension");
      text.insert(is_early ? std::min(text.find("OpMemoryModel"), text.size()) : text.size(),
                  line + '\n');
    }
  }
  return cases;
}

Result<Module> link_all(const std::vector<Module>& modules, const LinkerOptions& options = {}) {
  static const std::string names[] = {"a.spil", "b.spil", "c.spil"};
  std::vector<LinkInput> inputs;
  for (const Module& module : modules) inputs.push_back({module, names[inputs.size() % 3]});
  return link(inputs, options);
}

size_t count_of(const std::string& part, const std::string& text) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

TEST(Link, Cases) {
  SPRY_REQUIRE_TOOL("spirv-val");
  for (const Case& test : read_cases()) {
    SCOPED_TRACE(test.title);
    std::vector<Module> modules;
    for (const std::string& text : test.inputs) {
      const Result<Module> words = assemble(text);
      ASSERT_TRUE(words) << words.error().to_string();
      EXPECT_TRUE(validate(*words)) << validate(*words).to_string();
      modules.push_back(*words);
    }
    const Result<Module> linked = link_all(modules, *options_from_flags<LinkerOptions>(test.flags));
    const std::string text =
        linked ? *disassemble(*linked, {.form = TextForm::Readable}) : linked.error().message;
    EXPECT_EQ(!linked, test.checks.at(0)[0] == '!') << text;
    EXPECT_TRUE(!linked || peer::validate(*linked)) << peer::validate(*linked).error().message;
    for (const std::string& check : test.checks)
      EXPECT_EQ(count_of(check.substr(2), text), check[0] == '!' ? 1u : size_t(check[0] - '0'))
          << check << '\n'
          << text;
  }
}

size_t instructions_in(const Module& words) {
  size_t count = 0;
  EXPECT_TRUE(decode_instructions(words, [&](const DecodedInstruction&) { return ++count; }));
  return count;
}

TEST(Link, SplitShadersOptimizeAsWellAsWholeOnes) {
  SPRY_REQUIRE_TOOL("spirv-val");
  std::vector<std::string> paths = list_files(source_path("examples/shaders"), ".spvasm");
  for (const std::string& path : list_files(source_path("corpus/slice/mesa"), ".spv"))
    paths.push_back(path);
  Optimizer optimizer({.passes = {Pass::RemoveDuplicates, Pass::Optimize, Pass::StripDebug}});
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const Module whole = path.ends_with(".spv") ? read_words(path) : *assemble(read_text(path));
    const Result<Module> linked = link_all(split_module(whole, 3));
    ASSERT_TRUE(linked) << linked.error().to_string();
    const Result<void> valid = peer::stays_valid(whole, *linked);
    EXPECT_TRUE(valid) << valid.error().message;
    EXPECT_LE(instructions_in(*optimizer.run(*linked)), instructions_in(*optimizer.run(whole)));
    if (!path.ends_with(".spv")) {
      EXPECT_EQ(verify(whole, *linked)->verdict, Verdict::Same);
    }
  }
}

TEST(Link, DebugInformationIsMerged) {
  SPRY_REQUIRE_TOOL("glslang");
  const std::string source =
      "#version 450\nlayout(location = 0) out float x;\nvoid main() { x = 1; }";
  const Result<Module> linked = link_all(
      {*peer::compile(source, "vert", {"-gVS"}), *peer::compile(source, "frag", {"-gVS"})});
  ASSERT_TRUE(linked);
  EXPECT_TRUE(peer::validate(*linked, "vulkan1.2"));
  const std::string text = *disassemble(*linked);
  EXPECT_EQ(count_of("DebugCompilationUnit", text), 2u);
  EXPECT_EQ(count_of("OpString \"float\"", text), 1u);
  EXPECT_EQ(count_of("DebugExpression", text),
            count_of("DebugExpression", *disassemble(*peer::compile(source, "vert", {"-gVS"}))));
}

TEST(Link, DamageIsLocated) {
  const Module good = *assemble(read_text(source_path("examples/shaders/prefix_sum.spvasm")));
  for (size_t size = 0; size < good.size(); size += 7) {
    const Result<Module> linked = link_all({good, Module(good.data(), good.data() + size)});
    ASSERT_FALSE(linked);
    EXPECT_PRED_FORMAT2(IsSubstring, "b.spil", linked.error().message);
  }
  EXPECT_EQ(link({}).error().code, ErrorCode::Argument);
  EXPECT_EQ(link_all({good}, {.max_id_bound = 20}).error().code, ErrorCode::Limit);
}

TEST(Link, TheCommandAndCGiveTheSame) {
  const std::vector<Module> pieces =
      split_module(*assemble(read_text(source_path("examples/shaders/lighting.spvasm"))), 2);
  const Module expected = *link_all(pieces);
  const TemporaryFolder folder;
  write_words(folder / "a.spv", pieces[0]);
  write_words(folder / "b.spv", pieces[1]);
  for (int again = 0; again < 2; ++again) {
    EXPECT_EQ(run_spry({"link", folder / "", "-o", folder / "out.spv", "--verify-ids"}).status, 0);
    EXPECT_EQ(read_words(folder / "out.spv"), expected);
  }
  EXPECT_EQ(run_spry({"link", folder / "a.spv", "-o", folder / "none.spv"}).status, 1);
  EXPECT_FALSE(std::filesystem::exists(folder / "none.spv"));

  spry_context* context = spry_context_create();
  const spry_link_input inputs[] = {{{pieces[0].data(), pieces[0].size()}},
                                    {{pieces[1].data(), pieces[1].size()}}};
  spry_words out = {};
  EXPECT_EQ(spry_link(context, nullptr, inputs, 2, &out), SPRY_SUCCESS);
  EXPECT_EQ(Module(out.data, out.data + out.count), expected);
  EXPECT_EQ(spry_link(context, nullptr, inputs, 1, &out), SPRY_BAD_INPUT);
  EXPECT_PRED_FORMAT2(IsSubstring, "imported by module 1", spry_context_error(context));
  EXPECT_EQ(spry_link(context, "--fnvar-capabilities", inputs, 2, &out), SPRY_BAD_ARGUMENT);
  spry_context_destroy(context);
}

}  // namespace
}  // namespace spry::test
