// Debug information from glslang stays valid and useful, and never changes the code.
#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "binary/parsed_module.hpp"
#include "spry/optimizer.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"
#include "support/system.hpp"
#include "support/text_checks.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;
using DebugOp = grammar::ShaderDebugInfoOp;

bool is_debug_extension(const binary::Instruction& inst) {
  return grammar::is_ext_inst(inst.op) && inst.ext_set == grammar::ExtSet::ShaderDebugInfo;
}

/// Strips by hand, and not with the optimizer that is under test.
Words without_debug(const Words& words) {
  binary::ParsedModule module;
  EXPECT_TRUE(module.parse(words));
  Words stripped(words.begin(), words.begin() + binary::kHeaderWords);
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op == Op::Line || inst.op == Op::NoLine || inst.op == Op::Name ||
        is_debug_extension(inst))
      continue;
    stripped.insert(stripped.end(), inst.words().begin(), inst.words().end());
  }
  return stripped;
}

/// What a debugger can tell about the instructions that compute.
struct Summary {
  size_t instructions = 0;
  size_t with_line = 0;
  size_t with_scope = 0;
  size_t inlined = 0;
  size_t values = 0;
  size_t calls = 0;
  std::set<uint32_t> lines;

  explicit Summary(const Words& words) {
    binary::ParsedModule module;
    EXPECT_TRUE(module.parse(words));
    uint32_t line = 0;
    uint32_t scope_words = 0;
    for (const binary::Instruction& inst : module.instructions()) {
      const auto is = [&](DebugOp op) {
        return is_debug_extension(inst) && inst.word(4) == uint32_t(op);
      };
      if (inst.op == Op::Line) line = inst.word(2);
      if (is(DebugOp::DebugLine)) line = module.def(inst.word(6))->word(3);
      if (is(DebugOp::DebugScope)) scope_words = inst.size;
      if (inst.op == Op::NoLine || is(DebugOp::DebugNoLine) || grammar::is_terminator(inst.op))
        line = 0;
      if (is(DebugOp::DebugNoScope) || grammar::is_terminator(inst.op)) scope_words = 0;
      values += is(DebugOp::DebugValue) && module.def(inst.word(6))->op != Op::Undef;
      calls += inst.op == Op::FunctionCall;
      if (grammar::find(inst.op)->op_class != grammar::OpClass::Arithmetic) continue;
      ++instructions;
      with_line += line != 0;
      with_scope += scope_words != 0;
      inlined += scope_words == 7;
      lines.insert(line);
    }
  }
};

void check_debug_build(const std::string& path, const std::string& flag) {
  SCOPED_TRACE(path + " " + flag);
  const Result<Words> input = peer::compile(
      read_text(path), std::filesystem::path(path).extension().string().substr(1), {flag});
  ASSERT_TRUE(input) << input.error().to_string();
  const Words output = *Optimizer().run(*input);
  const Result<void> valid = peer::stays_valid(*input, output);
  ASSERT_TRUE(valid) << valid.error().to_string();
  const Result<void> kept = check_rules(*input, output);
  EXPECT_TRUE(kept) << kept.error().to_string();

  const Words stripped_after =
      *Optimizer({.passes = {Pass::RemoveDeadGlobals}}).run(without_debug(output));
  const Result<void> same = same_module(stripped_after, *Optimizer().run(without_debug(*input)));
  EXPECT_TRUE(same) << same.error().to_string();

  const Summary before(*input);
  const Summary after(output);
  EXPECT_GT(after.instructions, 0u);
  EXPECT_EQ(after.with_line, after.instructions);
  EXPECT_TRUE(std::includes(before.lines.begin(), before.lines.end(), after.lines.begin(),
                            after.lines.end()));
  if (flag != "-gVS") return;
  EXPECT_EQ(after.with_scope, after.instructions);
  EXPECT_EQ(after.inlined > 0, before.calls > 0);
  EXPECT_GT(after.values, 0u);
}

TEST(DebugInformation, RidesAlongWithTheExamples) {
  SPRY_REQUIRE_TOOL("glslang");
  size_t shaders = 0;
  for (const char* stage : {".comp", ".frag", ".vert"}) {
    for (const std::string& path : list_files(source_path("examples/shaders"), stage)) {
      check_debug_build(path, "-g");
      check_debug_build(path, "-gVS");
      ++shaders;
    }
  }
  EXPECT_GT(shaders, 0u);
}

}  // namespace
}  // namespace spry::test
