// spvtools::Optimizer: that it does what the command does, and the arguments of single passes.
#include "spirv-tools/optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <sstream>

#include "compat/modules.hpp"
#include "spry/optimizer.hpp"
#include "spry/options.hpp"

struct spvtools::opt::DescriptorSetAndBinding {
  uint32_t set;
  uint32_t binding;
};

namespace spry::test {
namespace {

using namespace spvtools;
using Token = spvtools::Optimizer::PassToken;

class Passes : public testing::Test {
 protected:
  Passes() { optimizer.SetMessageConsumer(messages.consumer()); }

  /// Runs what is registered and then these, in place, as most callers do.
  template <class... Tokens>
  bool run(Tokens... tokens) {
    (optimizer.RegisterPass(std::move(tokens)), ...);
    return optimizer.Run(module.data(), module.size(), &module, options);
  }
  bool said(std::string_view text) const { return messages.text.find(text) != std::string::npos; }

  const Module unused = module_in("tests/compat/shaders/unused.spvasm");
  const Module lighting = module_in("examples/shaders/lighting.spvasm");
  Module module = unused;
  Messages messages;
  spvtools::Optimizer optimizer{SPV_ENV_VULKAN_1_3};
  spvtools::OptimizerOptions options;
};

Module by_flags(const Module& module, std::string_view flags) {
  return *spry::Optimizer(*options_from_flags<spry::OptimizerOptions>(flags)).run(module);
}

TEST_F(Passes, RecipesAndFlagsGiveWhatTheCommandDoes) {
  const auto expect = [&](std::string_view flags) {
    module = lighting;
    ASSERT_TRUE(run()) << messages.text;
    EXPECT_EQ(module, by_flags(lighting, flags)) << flags;
  };
  optimizer.RegisterPerformancePasses();
  expect("-O");
  optimizer.RegisterPass(CreateStripDebugInfoPass()).RegisterSizePasses();
  expect("--strip-debug -Os");
  optimizer.RegisterLegalizationPasses();
  expect("--legalize-hlsl");
  ASSERT_TRUE(optimizer.RegisterPassesFromFlags({"--ssa-rewrite", "-O", "--fast-math"}));
  EXPECT_STREQ(optimizer.GetPassNames()[0], "ssa-rewrite");
  expect("--ssa-rewrite -O --fast-math");
  EXPECT_EQ(messages.text, "");
}

TEST_F(Passes, EachFunctionIsAFlagThatRunsOrIsRefusedByName) {
  Token (*const functions[])() = {
      CreateInlineExhaustivePass,
      CreateInlineOpaquePass,
      CreateRemoveDontInlinePass,
      CreateEliminateDeadFunctionsPass,
      CreateMergeReturnPass,
      CreateWrapOpKillPass,
      CreatePrivateToLocalPass,
      CreateLocalAccessChainConvertPass,
      CreateLocalSingleBlockLoadStoreElimPass,
      CreateLocalSingleStoreElimPass,
      CreateLocalMultiStoreElimPass,
      CreateSSARewritePass,
      CreateCopyPropagateArraysPass,
      CreateCombineAccessChainsPass,
      CreateCCPPass,
      CreateSimplificationPass,
      CreateInsertExtractElimPass,
      CreateLocalRedundancyEliminationPass,
      CreateRedundancyEliminationPass,
      CreateStrengthReductionPass,
      CreateCodeSinkingPass,
      CreateRelaxFloatOpsPass,
      CreateConvertRelaxedToHalfPass,
      CreateBlockMergePass,
      CreateCFGCleanupPass,
      CreateDeadBranchElimPass,
      CreateIfConversionPass,
      CreateLoopInvariantCodeMotionPass,
      CreateLoopPeelingPass,
      CreateLoopUnswitchPass,
      CreateAggressiveDCEPass,
      CreateDeadInsertElimPass,
      CreateVectorDCEPass,
      CreateDeadVariableEliminationPass,
      CreateEliminateDeadConstantPass,
      CreateEliminateDeadMembersPass,
      CreateStripDebugInfoPass,
      CreateStripNonSemanticInfoPass,
      CreateStripReflectInfoPass,
      CreateFlattenDecorationPass,
      CreateUnifyConstantPass,
      CreateRemoveDuplicatesPass,
      CreateTrimCapabilitiesPass,
      CreateCompactIdsPass,
      CreateCanonicalizeIdsPass,
      CreateFreezeSpecConstantValuePass,
      CreateFoldSpecConstantOpAndCompositePass,
      CreateRemoveUnusedInterfaceVariablesPass,
      CreateInterfaceVariableScalarReplacementPass,
      CreateEliminateDeadInputComponentsPass,
      CreateEliminateDeadInputComponentsSafePass,
      CreateEliminateDeadOutputComponentsPass,
      CreateDescriptorScalarReplacementPass,
      CreateDescriptorArrayScalarReplacementPass,
      CreateDescriptorCompositeScalarReplacementPass,
      CreateReplaceDescArrayAccessUsingVarIndexPass,
      CreateSplitCombinedImageSamplerPass,
      CreateResolveBindingConflictsPass,
      CreateGraphicsRobustAccessPass,
      CreateFixStorageClassPass,
      CreateFixFuncCallArgumentsPass,
      CreateInterpolateFixupPass,
      CreateInvocationInterlockPlacementPass,
      CreateLegalizeMultidimArrayPass,
      CreateOpExtInstWithForwardReferenceFixupPass,
      CreateReplaceInvalidOpcodePass,
      CreateSpreadVolatileSemanticsPass,
      CreateUpgradeMemoryModelPass,
  };
  for (const auto create : functions) {
    module = unused;
    EXPECT_TRUE(run(create())) << messages.text;
    EXPECT_TRUE(SpirvTools(SPV_ENV_VULKAN_1_3).Validate(module));
  }
  EXPECT_TRUE(run(CreateScalarReplacementPass(7), CreateReduceLoadSizePass(0.25),
                  CreateLoopUnrollPass(true), CreateConvertToSampledImagePass({})))
      << messages.text;

  const auto expect_refusal = [&](Token token, const std::string& flag) {
    spvtools::Optimizer refuser(SPV_ENV_VULKAN_1_3);
    refuser.SetMessageConsumer(messages.consumer());
    Module out = {1};
    EXPECT_FALSE(refuser.RegisterPass(std::move(token)).Run(unused.data(), unused.size(), &out));
    EXPECT_TRUE(said(flag + " is not supported")) << messages.text;
    EXPECT_EQ(out, Module{1});
    EXPECT_FALSE(refuser.RegisterPassFromFlag(flag));
  };
  expect_refusal(CreateAmdExtToKhrPass(), "--amd-ext-to-khr");
  expect_refusal(CreateWorkaround1209Pass(), "--workaround-1209");
  expect_refusal(CreateStructPackingPass("Block", "std430"), "--struct-packing");
  expect_refusal(CreateModifyMaximalReconvergencePass(true), "--modify-maximal-reconvergence");
  EXPECT_FALSE(optimizer.RegisterPassFromFlag("--cpp"));
  EXPECT_FALSE(optimizer.RegisterPassFromFlag("ccp"));
  EXPECT_TRUE(said("'--cpp'") && said("'ccp'")) << messages.text;
}

TEST_F(Passes, WithNothingToDoTheWordsStay) {
  ASSERT_TRUE(run(CreateNullPass(), CreatePropagateLineInfoPass()));
  EXPECT_EQ(module, unused);
  options.set_run_validator(false);
  module.pop_back();
  module.back() += 1 << 20;
  EXPECT_FALSE(run());
}

TEST_F(Passes, TheResultHasTheHostsByteOrder) {
  module = swapped(lighting);
  ASSERT_TRUE(run());
  EXPECT_EQ(module, lighting);
  module = swapped(lighting);
  ASSERT_TRUE(run(CreateSSARewritePass()));
  EXPECT_EQ(module, by_flags(lighting, "--ssa-rewrite"));
}

TEST_F(Passes, FunctionsTakeNumbersThatFlagsRefuse) {
  EXPECT_TRUE(run(CreateLoopUnrollPass(false), CreateLoopUnrollPass(false, -1),
                  CreateLoopFissionPass(0), CreateLoopFusionPass(0),
                  CreateLoopFusionPass(SIZE_MAX)))
      << messages.text;
  const std::pair<double, std::string> shares[] = {{-1, "0"},      {-0.0, "0"}, {NAN, "0"},
                                                   {0.25, "0.25"}, {1.1, "1"},  {INFINITY, "1"}};
  for (const auto& [share, text] : shares) {
    optimizer.RegisterPass(CreateReduceLoadSizePass(share));
    EXPECT_EQ(optimizer.GetPassNames()[0], "reduce-load-size=" + text);
    ASSERT_TRUE(run()) << messages.text;
  }
}

TEST_F(Passes, AnUnknownEnvironmentAlwaysFails) {
  optimizer.SetTargetEnv(SPV_ENV_WEBGPU_0);
  EXPECT_FALSE(run());
  options.set_run_validator(false);
  EXPECT_FALSE(run());
  EXPECT_FALSE(run(CreateSSARewritePass()));
}

TEST_F(Passes, OnlyValidationChecksTheVersion) {
  module = lighting;
  optimizer.SetTargetEnv(SPV_ENV_UNIVERSAL_1_0);
  EXPECT_FALSE(run(CreateSSARewritePass()));
  EXPECT_EQ(module, lighting);
  options.set_run_validator(false);
  EXPECT_TRUE(run());
  EXPECT_EQ(module, by_flags(lighting, "--ssa-rewrite"));
}

TEST_F(Passes, WhatIsPreservedIsChosenForEachPass) {
  options.set_preserve_bindings(true);
  options.set_preserve_spec_constants(true);
  optimizer.RegisterPerformancePasses(true);
  ASSERT_TRUE(run(CreateSSARewritePass(), CreateAggressiveDCEPass(true)));
  EXPECT_TRUE(shows(module, "%idle_input") && shows(module, "%texture") && shows(module, "SpecId"));
  options.set_preserve_bindings(false);
  options.set_preserve_spec_constants(false);
  ASSERT_TRUE(run(CreateAggressiveDCEPass(), CreateAggressiveDCEPass(true)));
  EXPECT_FALSE(shows(module, "%idle_input") || shows(module, "%texture") ||
               shows(module, "SpecId"));
  EXPECT_TRUE(shows(module, "%idle_output"));
  options.set_max_id_bound(3);
  EXPECT_FALSE(run(CreateCompactIdsPass()));
}

TEST_F(Passes, DefaultsAreSetInTheirTurn) {
  using Texts = std::unordered_map<uint32_t, std::string>;
  using Bits = std::unordered_map<uint32_t, Module>;
  const Bits bits = {{0, {2}}, {1, {0xfffe}}, {2, {0x3fc00000}}, {3, {0, 0x40040000}}, {9, {1}}};
  ASSERT_TRUE(run(CreateSetSpecConstantDefaultValuePass(bits),
                  CreateSetSpecConstantDefaultValuePass(Texts{{2, "8"}}),
                  CreateFreezeSpecConstantValuePass(),
                  CreateSetSpecConstantDefaultValuePass(Texts{{3, "9"}})))
      << messages.text;
  for (const char* line :
       {"OpConstantTrue", "OpConstant %short -2", "OpConstant %float 8", "OpConstant %double 2.5"})
    EXPECT_TRUE(shows(module, line)) << line;
}

TEST_F(Passes, OnePassRunsTwiceWithOtherArguments) {
  ASSERT_TRUE(run(CreateSwitchDescriptorSetPass(0, 4), CreateSwitchDescriptorSetPass(4, 6),
                  CreateConvertToSampledImagePass({{5, 1}, {6, 0}})))
      << messages.text;
  EXPECT_TRUE(shows(module, "DescriptorSet 6") && shows(module, "OpTypeSampledImage"));
}

TEST_F(Passes, OutputsGoOnceTheNextStageIsKnown) {
  std::unordered_set<uint32_t> locations, built_ins;
  module = module_in("examples/link/main.spil");  // it reads location 0
  options.set_run_validator(false);
  ASSERT_TRUE(run(CreateAnalyzeLiveInputPass(&locations, &built_ins))) << messages.text;
  EXPECT_EQ(locations, std::unordered_set<uint32_t>{0});

  module = unused;
  ASSERT_TRUE(run(CreateEliminateDeadOutputStoresPass(&locations, &built_ins),
                  CreateAggressiveDCEPass(true, true)));
  EXPECT_TRUE(shows(module, "%second") && !shows(module, "OpStore %second"));
  ASSERT_TRUE(run(CreateAggressiveDCEPass(false, true)));
  EXPECT_FALSE(shows(module, "%second") || shows(module, "%idle_output"));
  EXPECT_TRUE(shows(module, "OpStore"));
}

TEST_F(Passes, EachLoopHintIsOneWarning) {
  ASSERT_TRUE(run(CreateLoopFissionPass(8), CreateLoopFusionPass(8), CreateAggressiveDCEPass(true),
                  CreateLoopUnrollPass(false, 2)));
  EXPECT_EQ(messages.level, SPV_MSG_WARNING);
  EXPECT_EQ(std::count(messages.text.begin(), messages.text.end(), '\n'), 3) << messages.text;
  EXPECT_TRUE(said("--loop-fission") && said("--loop-fusion") && said("--loop-unroll-partial"));
}

TEST_F(Passes, Reports) {
  std::ostringstream modules, times;
  optimizer.SetPrintAll(&modules).SetTimeReport(&times).SetValidateAfterAll(true);
  ASSERT_TRUE(run(CreateStripDebugInfoPass()));
  EXPECT_NE(modules.str().find("; IR after the step 'strip-debug'"), std::string::npos);
  EXPECT_NE(times.str().find("strip-debug"), std::string::npos);

  module = unused;
  spvtools::ValidatorOptions rules;
  rules.SetUniversalLimit(spv_validator_limit_max_global_variables, 1);
  options.set_validator_options(rules);
  options.set_run_validator(false);
  EXPECT_FALSE(run(CreateStripDebugInfoPass()));
  EXPECT_TRUE(said("after the step 'strip-debug'")) << messages.text;
}

TEST_F(Passes, ThreadsShareTheKeptMemory) {
  const Module expected = by_flags(lighting, "-O");
  const auto work = [&] {
    int right = 0;
    for (int i = 0; i < 10; ++i) {
      spv_optimizer_t* own = spvOptimizerCreate(SPV_ENV_VULKAN_1_3);
      spv_binary made = nullptr;
      spvOptimizerRegisterPassFromFlag(own, "-O");
      spvOptimizerRun(own, lighting.data(), lighting.size(), &made, options);
      right += made && Module(made->code, made->code + made->wordCount) == expected;
      spvBinaryDestroy(made);
      spvOptimizerDestroy(own);
    }
    return right;
  };
  std::future<int> threads[4];
  for (std::future<int>& thread : threads) thread = std::async(std::launch::async, work);
  for (std::future<int>& thread : threads) EXPECT_EQ(thread.get(), 10);
}

}  // namespace
}  // namespace spry::test
