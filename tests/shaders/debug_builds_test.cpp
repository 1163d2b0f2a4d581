// A shader that is compiled with debug information gets the same code and bindings from -O as one
// without. SPRY_SOURCES=FOLDER runs this on other GLSL files.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "binary/parsed_module.hpp"
#include "shaders/recipes.hpp"
#include "support/strings.hpp"
#include "support/text_checks.hpp"

namespace spry::test {
namespace {

/// The places of the variables that reflection sees.
std::multiset<std::string> bindings_of(const Module& words) {
  binary::ParsedModule module;
  EXPECT_TRUE(module.parse(words));
  std::multiset<std::string> places;
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op != Op::Decorate) continue;
    using enum Decoration;
    for (const Decoration kind : {Binding, DescriptorSet, Location, BuiltIn}) {
      if (inst.word(2) == uint32_t(kind) && module.def(inst.word(1))->op == Op::Variable)
        places.insert(concat(grammar::name(grammar::OperandKind::Decoration, inst.word(2)), ' ',
                             inst.word(3)));
    }
  }
  return places;
}

/// Without the types and constants that only debug information used. glslang also adds extensions
/// for it and reorders the variables, so the interface lists go too, and each variable is put where
/// code first names it. That is no valid module, but one that `same_module` can compare.
Module code_alone(const Module& words) {
  const Module stripped =
      *Optimizer({.passes = {Pass::StripNonSemantic, Pass::StripDebug, Pass::RemoveDeadGlobals}})
           .run(words);
  binary::ParsedModule module;
  EXPECT_TRUE(module.parse(stripped));
  Module code(stripped.begin(), stripped.begin() + binary::kHeaderWords);
  const auto copy = [&](const binary::Instruction& inst, uint32_t size) {
    code.push_back(size << 16 | uint32_t(inst.op));
    code.insert(code.end(), inst.data + 1, inst.data + size);
  };
  std::set<const binary::Instruction*> waiting;
  bool in_code = false;
  for (const binary::Instruction& inst : module.instructions()) {
    in_code |= inst.op == Op::Function;
    if (!in_code && inst.op == Op::Variable) waiting.insert(&inst);
    if (inst.op == Op::Extension || waiting.count(&inst)) continue;
    for (const binary::Operand operand : module.operands(inst)) {
      const binary::Instruction* named = module.def(inst.word(operand.offset));
      if (in_code && grammar::is_id(operand.kind) && waiting.erase(named))
        copy(*named, named->size);
    }
    const bool has_list = inst.op == Op::EntryPoint;
    copy(inst, has_list ? 3 + binary::string_words(inst.words().subspan(3)) : inst.size);
  }
  for (const binary::Instruction* unused : waiting) copy(*unused, unused->size);
  return code;
}

std::vector<std::string> glsl_sources() {
  std::vector<std::string> folders = {source_path("examples/shaders"),
                                      source_path("tests/shaders/debug")};
  if (const char* other = std::getenv("SPRY_SOURCES")) folders = {other};
  std::vector<std::string> paths;
  for (const std::string& folder : folders) {
    for (const char* stage : {".comp", ".frag", ".geom", ".mesh", ".rahit", ".rcall", ".rchit",
                              ".rgen", ".rint", ".rmiss", ".task", ".tesc", ".tese", ".vert"}) {
      for (const std::string& path : list_files(folder, stage)) paths.push_back(path);
    }
  }
  return paths;
}

class DebugBuild : public testing::TestWithParam<std::string> {
 protected:
  static Result<Module> optimized(peer::Flags flags) {
    const std::filesystem::path path = GetParam();
    flags.push_back("-I" + path.parent_path().string());
    const Result<Module> input =
        peer::compile(read_text(path), path.extension().string().substr(1), flags);
    if (!input) return input;
    const Result<Module> output = Optimizer().run(*input);
    if (!output) return output;
    const Result<void> valid = check_output(*input, *output);
    EXPECT_TRUE(valid) << valid.error().to_string();
    return output;
  }
};

TEST_P(DebugBuild, HasTheSameCodeAndBindings) {
  SPRY_REQUIRE_TOOL("glslang");
  const Result<Module> plain = optimized({});
  ASSERT_TRUE(plain) << plain.error().to_string();
  for (const char* flag : {"-gV", "-gVS"}) {
    SCOPED_TRACE(GetParam() + ' ' + flag);
    const Result<Module> debug = optimized({flag});
    ASSERT_TRUE(debug) << debug.error().to_string();
    EXPECT_EQ(bindings_of(*debug), bindings_of(*plain));
    const Result<void> same = same_module(code_alone(*debug), code_alone(*plain));
    EXPECT_TRUE(same) << same.error().to_string();
  }
}

INSTANTIATE_TEST_SUITE_P(Glsl, DebugBuild, testing::ValuesIn(glsl_sources()));

}  // namespace
}  // namespace spry::test
