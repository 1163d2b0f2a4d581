// Every pass, alone and in random orders, gives a valid module or says why it cannot apply; and
// with the preserve flags, reflection sees what it saw. SPRY_MODULES=FOLDER runs this on other
// modules.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include "binary/parsed_module.hpp"
#include "spry/optimizer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/peer.hpp"
#include "support/rules.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr int kOrders = 6;
constexpr size_t kLongestOrder = 12;

/// Bindings, locations and specialization ids, and the offsets inside each bound or located
/// variable.
class Reflection {
 public:
  explicit Reflection(const Words& words) {
    EXPECT_TRUE(module_.parse(words));
    for (const binary::Instruction& inst : module_.instructions()) {
      if (inst.op == Op::Decorate || inst.op == Op::MemberDecorate) note(inst);
      if (inst.op == Op::EntryPoint) listed_.insert(inst.data + 3, inst.data + inst.size);
      if (inst.op == Op::GroupDecorate) {
        for (const uint32_t id : inst.words().subspan(2))
          notes_[id].insert(notes_[inst.word(1)].begin(), notes_[inst.word(1)].end());
      }
    }
  }

  std::multiset<std::string> facts() {
    std::multiset<std::string> facts;
    for (const binary::Instruction& inst : module_.instructions()) {
      if (!inst.result || !inst.type || notes_[inst.result].empty()) continue;
      const auto storage = StorageClass(inst.op == Op::Variable ? inst.word(3) : 0);
      const bool is_stage = storage == StorageClass::Input || storage == StorageClass::Output;
      if (is_stage && !listed_.count(inst.result)) continue;
      facts.insert(describe(inst.result) + describe(inst.type));
    }
    return facts;
  }

 private:
  void note(const binary::Instruction& inst) {
    const size_t at = inst.op == Op::Decorate ? 2 : 3;
    using enum Decoration;
    for (const Decoration kind : {Binding, DescriptorSet, Location, Component, Offset, SpecId}) {
      if (inst.word(at) != uint32_t(kind)) continue;
      notes_[inst.word(1)].insert(
          concat(at == 3 ? inst.word(2) : 0, '.', inst.word(at), '=', inst.word(at + 1), ' '));
    }
  }

  std::string describe(uint32_t id) {
    std::string text;
    for (const std::string& each : notes_[id]) text += each;
    const binary::Instruction& inst = *module_.def(id);
    if (inst.op == Op::TypeArray || inst.op == Op::TypeRuntimeArray) text += describe(inst.word(2));
    if (inst.op == Op::TypePointer &&
        StorageClass(inst.word(2)) != StorageClass::PhysicalStorageBuffer)
      text += describe(inst.word(3));
    for (size_t i = 2; inst.op == Op::TypeStruct && i < inst.size; ++i)
      text += "{" + describe(inst.word(i)) + "}";
    return text;
  }

  binary::ParsedModule module_;
  std::map<uint32_t, std::set<std::string>> notes_;
  std::set<uint32_t> listed_;
};

/// These are asked for in order to change what reflection sees.
bool changes_reflection(Pass pass) {
  using enum Pass;
  constexpr Pass kPasses[] = {
      FreezeSpecConstants, SplitDescriptors,       SplitDescriptorArrays, SplitDescriptorStructs,
      ShortenVertexInputs, ShortenInputs,          ShortenOutputs,        SplitInterfaceVariables,
      SplitImageSamplers,  ResolveBindingConflicts};
  return std::ranges::count(kPasses, pass) != 0;
}

class Orders : public testing::Test {
 protected:
  void check_module(const std::string& path, const Words& input) {
    SCOPED_TRACE(path);
    const Environment vulkan("vulkan1.3");
    ValidatorOptions rules = {.environment = vulkan, .scalar_block_layout = true};
    if (!validate(input, rules)) rules.environment = {};
    if (!validate(input, rules)) return;
    ++modules_;
    Validator validator(rules);
    const std::multiset<std::string> facts = Reflection(input).facts();
    std::vector<PassInfo> passes(all_passes().begin(), all_passes().end());
    // The rules want every output to stay.
    std::erase_if(passes,
                  [](const PassInfo& info) { return info.pass == Pass::RemoveDeadOutputs; });
    for (const PassInfo& info : passes) check(input, {info.pass}, validator, nullptr);
    for (int i = 0; i < kOrders; ++i) {
      std::vector<Pass> order(2 + random_() % (kLongestOrder - 1));
      for (Pass& pass : order) pass = passes[random_() % passes.size()].pass;
      if (i % 2) std::erase_if(order, changes_reflection);
      check(input, order, validator, i % 2 ? &facts : nullptr);
    }
    for (const Pass recipe : {Pass::Optimize, Pass::OptimizeSize, Pass::LegalizeHlsl})
      check(input, {recipe}, validator, &facts);
  }

  void check(const Words& input, const std::vector<Pass>& order, Validator& validator,
             const std::multiset<std::string>* preserved) {
    std::string flags = preserved ? "preserving:" : "";
    for (const Pass pass : order) append(flags, ' ', all_passes()[size_t(pass)].flag);
    const Result<Words> output = Optimizer({.passes = order,
                                            .preserve_bindings = preserved != nullptr,
                                            .preserve_interface = preserved != nullptr,
                                            .preserve_spec_constants = preserved != nullptr})
                                     .run(input);
    ++runs_;
    if (!output) {
      ++refusals_;
      const std::string& why = output.error().message;
      EXPECT_TRUE(why.starts_with("cannot split the descriptor") ||
                  why.starts_with("cannot split the combined") ||
                  why.starts_with("cannot branch on the index") ||
                  why.starts_with("cannot flatten the array") ||
                  why.starts_with("cannot clamp the indices") ||
                  why.starts_with("cannot upgrade the memory model"))
          << flags << ": " << why;
      return;
    }
    const Validation valid = validator.run(*output);
    EXPECT_TRUE(valid) << flags << ": " << valid.error().to_string();
    if (valid) {
      const Result<void> kept = check_rules(input, *output);
      EXPECT_TRUE(kept) << flags << ": " << kept.error().to_string();
    }
    if (valid && runs_ % 16 == 0) {
      const Result<void> agrees = peer::stays_valid(input, *output);
      EXPECT_TRUE(agrees) << flags << ": " << agrees.error().to_string();
    }
    if (preserved) {
      EXPECT_EQ(Reflection(*output).facts(), *preserved) << flags;
    }
  }

  std::mt19937 random_{1};
  size_t modules_ = 0;
  size_t runs_ = 0;
  size_t refusals_ = 0;
};

TEST_F(Orders, GiveValidModulesAndPreserveReflection) {
  SPRY_REQUIRE_TOOL("spirv-val");
  if (const char* folder = std::getenv("SPRY_MODULES")) {
    for (const std::string& path : list_files(folder, ".spv")) check_module(path, read_words(path));
  } else {
    for (const char* own : {"examples/shaders", "tests/dropin"}) {
      for (const std::string& path : list_files(source_path(own), ".spvasm"))
        check_module(path, *assemble(read_text(path)));
    }
    const std::string code = read_text(source_path("tests/dropin/code.comp"));
    const std::string resources = read_text(source_path("tests/dropin/resources.frag"));
    for (const char* debug : {"-g", "-gVS"}) {
      check_module(debug, *peer::compile(code, "comp", {debug}));
      check_module(debug, *peer::compile(resources, "frag", {debug, "-DWRITES_ALL"}));
    }
  }
  EXPECT_GE(modules_, 5u);
  std::printf("%zu modules, %zu runs, %zu refusals\n", modules_, runs_, refusals_);
}

}  // namespace
}  // namespace spry::test
