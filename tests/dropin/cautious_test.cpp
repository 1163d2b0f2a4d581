// A flag with one of spirv-opt's names brings in no kind of construct that spirv-opt's would not,
// alone or in the lists that projects register. SPRY_MODULES=FOLDER adds other modules.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>
#include <stdexcept>

#include "binary/parsed_module.hpp"
#include "interp/verify.hpp"
#include "spry/optimizer.hpp"
#include "spry/options.hpp"
#include "spry/text.hpp"
#include "support/peer.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;
using Census = std::map<std::string, int>;

constexpr const char* kUnmarkedLoop = "a loop that is not marked Unroll";

/// These must not become more in any module, unless they do with the peer.
const std::set<std::string> kControl = {"OpPhi", "OpSwitch", "OpLoopMerge"};
/// What any code is made of. An image is loaded again in the block that uses it, and
/// a merge block that nothing reaches is emptied.
const std::set<std::string> kPlain = {"OpLoad",   "OpStore",      "OpLabel",
                                      "OpBranch", "OpCopyObject", "OpUnreachable"};

/// Counts the opcodes in functions, and some shapes.
Census census(const Words& words) {
  binary::ParsedModule module;
  EXPECT_TRUE(module.parse(words));
  Census counts;
  Op previous = Op::Nop;
  bool in_functions = false;
  for (const binary::Instruction& inst : module.instructions()) {
    if (!(in_functions |= inst.op == Op::Function)) continue;
    ++counts[std::string(grammar::find(inst.op)->name)];
    if (inst.op == Op::Variable && inst.size > 4) ++counts["an initializer"];
    if (inst.op == Op::Select && module.def(inst.type)->op > Op::TypeVector)
      ++counts["a select of a matrix or an aggregate"];
    if (inst.op == Op::LoopMerge && !(inst.word(3) & uint32_t(LoopControl::Unroll)))
      ++counts[kUnmarkedLoop];
    if (inst.op == Op::BranchConditional && previous != Op::SelectionMerge &&
        previous != Op::LoopMerge)
      ++counts["a conditional branch without a merge"];
    if (inst.op == Op::ShiftLeftLogical && module.def(module.def(inst.word(4))->type)->word(3) == 1)
      ++counts["a shift by a signed amount"];
    previous = inst.op;
  }
  return counts;
}

Result<Words> run_flags(const Words& words, const peer::Flags& flags,
                        std::string* warnings = nullptr) {
  OptimizerOptions options = {.passes = {}};
  if (const Result<void> set = apply_flags(flags, flags_of(options)); !set) return set.error();
  if (warnings) options.on_warning = [&](std::string_view warning) { *warnings += warning; };
  return Optimizer(options).run(words);
}

Result<Words> run_peer(const Words& words, const peer::Flags& flags) try {
  return peer::optimize(words, flags);
} catch (const std::invalid_argument&) {
  return Error{"the peer has no such pass"};
}

class Cautious : public testing::Test {
 protected:
  void SetUp() override {
    SPRY_REQUIRE_TOOL("glslang");
    for (const std::string name : {"code.comp", "constructs.frag"}) {
      const std::string source = read_text(source_path("tests/dropin/" + name));
      sources_[name] = *peer::compile(source, name.substr(name.size() - 4));
    }
    if (const char* folder = std::getenv("SPRY_MODULES")) {
      for (const std::string& path : list_files(folder, ".spv")) sources_[path] = read_words(path);
    }
  }

  /// Gives how many modules both tools took.
  static size_t compare(const std::map<std::string, Words>& modules, const peer::Flags& flags) {
    std::map<std::string, std::string> own_kinds;  // and a module that shows each
    std::set<std::string> allowed = kPlain;
    size_t compared = 0;
    for (const auto& [name, input] : modules) {
      const Result<Words> own = run_flags(input, flags);
      const Result<Words> theirs = own ? run_peer(input, flags) : own;
      if (!theirs || !binary::ParsedModule().parse(*theirs)) continue;  // it may write an id of 0
      ++compared;
      Census before = census(input), ours = census(*own), peers = census(*theirs);
      for (const auto& [kind, count] : peers) {
        if (count > before[kind]) allowed.insert(kind);
      }
      for (const auto& [kind, count] : ours) {
        if (count <= before[kind] || peers[kind] > before[kind]) continue;
        own_kinds[kind] = name;
        EXPECT_FALSE(kControl.count(kind)) << kind << " in " << name;
      }
      if (flags == peer::Flags{"--loop-unroll"}) {
        EXPECT_GE(ours[kUnmarkedLoop], before[kUnmarkedLoop]) << name;
      }
    }
    for (const auto& [kind, name] : own_kinds)
      EXPECT_TRUE(allowed.count(kind)) << kind << " in " << name;
    return compared;
  }

  std::map<std::string, Words> sources_;
};

TEST_F(Cautious, NoFlagBringsInMoreThanThePeers) {
  std::map<std::string, Words> modules = sources_;
  for (const auto& [name, words] : sources_) {
    if (const Result<Words> ssa = peer::optimize(
            words,
            {"--convert-local-access-chains", "--eliminate-dead-code-aggressive", "--ssa-rewrite"}))
      modules[name + " in SSA form"] = *ssa;
  }
  OptimizerOptions unused;
  size_t shared = 0;
  for (const Flag& flag : flags_of(unused)) {
    // The recipes are spry's own. The flags that tune loops do nothing, and can crash the peer.
    const Result<OptimizerOptions> options = options_from_flags<OptimizerOptions>(flag.name);
    if (!options || options->passes[0] == Pass::Optimize ||
        options->passes[0] == Pass::OptimizeSize || options->passes[0] == Pass::LegalizeHlsl)
      continue;
    SCOPED_TRACE(flag.name);
    shared += compare(modules, {std::string(flag.name)}) > 0;
  }
  EXPECT_GE(shared, 45u);
}

TEST_F(Cautious, NorDoTheListsOfProjects) {
  const std::vector<std::string> lists = list_files(source_path("tests/dropin/lists"), ".txt");
  ASSERT_FALSE(lists.empty());
  for (const std::string& path : lists) {
    SCOPED_TRACE(path);
    const peer::Flags flags = *split_flags(read_text(path));
    EXPECT_GE(compare(sources_, flags), 2u);
    for (const char* name : {"code.comp", "constructs.frag"}) {
      const Words output = *run_flags(sources_[name], flags);
      const Result<void> valid = peer::validate(output, "vulkan1.2");
      EXPECT_TRUE(valid) << valid.error().to_string();
      const interp::Report report = interp::verify(sources_[name], output, {});
      EXPECT_EQ(report.verdict, interp::Verdict::Same) << report.reason;
    }
  }
}

TEST_F(Cautious, NoListRunsAStepThatOnlySpryHas) {
  for (const std::string& path : list_files(source_path("tests/dropin/lists"), ".txt")) {
    OptimizerOptions options = *options_from_flags<OptimizerOptions>(read_text(path));
    std::set<std::string> steps;
    options.on_time = [&](std::string_view step, double) { steps.emplace(step); };
    ASSERT_TRUE(Optimizer(options).run(sources_["constructs.frag"])) << path;
    EXPECT_TRUE(steps.count("simplify")) << path;
    for (const char* step : {"differences", "shorten", "thread", "vectorize"})
      EXPECT_FALSE(steps.count(step)) << step << " in " << path;
  }
}

// SPIRV-Cross writes a `for` only if the continue block loads the counter for itself.
TEST_F(Cautious, SokolsListLeavesCountersInTheirLoops) {
  const Words& input = sources_["constructs.frag"];
  const peer::Flags flags = *split_flags(read_text(source_path("tests/dropin/lists/sokol.txt")));
  const auto loads_of_counters = [](const Words& words) {
    const std::string text = *disassemble(words);
    int count = 0;
    for (size_t at = 0; (at = text.find("OpLoad %int %i", at + 1)) != text.npos;) ++count;
    return count;
  };
  EXPECT_GE(loads_of_counters(*run_flags(input, flags)), 10);
  EXPECT_EQ(loads_of_counters(*run_flags(input, flags)),
            loads_of_counters(*peer::optimize(input, flags)));
}

TEST_F(Cautious, ExhaustiveInliningLeavesOnlyThePeersCalls) {
  const std::string inlines = "--inline-entry-points-exhaustive";
  for (const auto& [name, input] : sources_) {
    for (const peer::Flags& flags : {peer::Flags{inlines, "--eliminate-dead-functions"},
                                     {"--merge-return", inlines, "--eliminate-dead-functions"}}) {
      std::string warnings;
      const int calls = census(*run_flags(input, flags, &warnings))["OpFunctionCall"];
      EXPECT_EQ(calls, census(*peer::optimize(input, flags))["OpFunctionCall"]) << name;
      EXPECT_EQ(calls > 0, warnings.find("returns early") != warnings.npos) << name << warnings;
    }
  }
}

TEST_F(Cautious, OpaqueInliningTakesOnlyCallsWithImages) {
  const Words& input = sources_["constructs.frag"];
  const Words output = *run_flags(input, {"--inline-entry-points-opaque"});
  EXPECT_EQ(census(output)["OpFunctionCall"], census(input)["OpFunctionCall"] - 1);
}

TEST_F(Cautious, ExhaustiveInliningHasNoBudgetButTheIds) {
  std::string source =
      "#version 450\nlayout(binding = 0) buffer B { uint x; };\nvoid f0() { x += x; }\n";
  constexpr int kLevels = 16;
  for (int i = 0; i < kLevels; ++i)
    source += concat("void f", i + 1, "() { f", i, "(); f", i, "(); }\n");
  const Words input = *peer::compile(concat(source, "void main() { f", kLevels, "(); }"));
  const std::string inlines = "--inline-entry-points-exhaustive";
  std::string warnings;
  EXPECT_GT(census(*run_flags(input, {"--inline", "--remove-dead-functions"}))["OpFunctionCall"],
            0);
  EXPECT_EQ(
      census(*run_flags(input, {inlines, "--remove-dead-functions"}, &warnings))["OpFunctionCall"],
      0);
  EXPECT_EQ(warnings, "");
  EXPECT_TRUE(run_flags(input, {inlines, "--max-id-bound=5000"}, &warnings));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "over the budget", warnings);
}

}  // namespace
}  // namespace spry::test
