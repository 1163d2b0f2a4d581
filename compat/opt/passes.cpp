// The flag that each Create...Pass function stands for.
#include <algorithm>
#include <charconv>
#include <utility>

#include "opt/job.hpp"

namespace spvtools {

struct opt::DescriptorSetAndBinding {
  uint32_t descriptor_set;
  uint32_t binding;
};

namespace {

using spry::compat::Request;
using std::to_string;
using Token = Optimizer::PassToken;
using Numbers = std::unordered_set<uint32_t>;

Token token(Request request) { return std::make_unique<Request>(std::move(request)); }
Token flag(std::string text) { return token({std::move(text)}); }

/// For arguments that are no text. `change` is given the options, with no passes in them yet.
template <class Change>
Token direct(const char* name, Change change) {
  return token(
      {.flag = name, .apply = [change = std::move(change)](spry::OptimizerOptions& options) {
         change(options);
         return spry::Result<void>();
       }});
}

/// The flag wants a positive number, where the function takes any.
Token loop_hint(const char* name, size_t number) {
  return flag(std::string(name) + '=' + to_string(std::max<size_t>(number, 1)));
}

Token spec_defaults(std::vector<spry::SpecDefault> defaults) {
  return direct("--set-spec-const-default-value",
                [defaults = std::move(defaults)](spry::OptimizerOptions& options) {
                  options.spec_defaults = defaults;
                });
}

}  // namespace

Token CreateNullPass() {
  return direct("--null", [](spry::OptimizerOptions&) {});
}
Token CreatePropagateLineInfoPass() { return CreateNullPass(); }
Token CreateRedundantLineInfoElimPass() { return CreateNullPass(); }

Token CreateInlineExhaustivePass() { return flag("--inline-entry-points-exhaustive"); }
Token CreateInlineOpaquePass() { return flag("--inline-entry-points-opaque"); }
Token CreateRemoveDontInlinePass() { return flag("--remove-dont-inline"); }
Token CreateEliminateDeadFunctionsPass() { return flag("--eliminate-dead-functions"); }
Token CreateMergeReturnPass() { return flag("--merge-return"); }
Token CreateWrapOpKillPass() { return flag("--wrap-opkill"); }

Token CreatePrivateToLocalPass() { return flag("--private-to-local"); }
Token CreateLocalAccessChainConvertPass() { return flag("--convert-local-access-chains"); }
Token CreateLocalSingleBlockLoadStoreElimPass() { return flag("--eliminate-local-single-block"); }
Token CreateLocalSingleStoreElimPass() { return flag("--eliminate-local-single-store"); }
Token CreateLocalMultiStoreElimPass() { return flag("--eliminate-local-multi-store"); }
Token CreateSSARewritePass() { return flag("--ssa-rewrite"); }
Token CreateCopyPropagateArraysPass() { return flag("--copy-propagate-arrays"); }
Token CreateCombineAccessChainsPass() { return flag("--combine-access-chains"); }

Token CreateCCPPass() { return flag("--ccp"); }
Token CreateSimplificationPass() { return flag("--simplify-instructions"); }
Token CreateInsertExtractElimPass() { return flag("--eliminate-insert-extract"); }
Token CreateLocalRedundancyEliminationPass() { return flag("--local-redundancy-elimination"); }
Token CreateRedundancyEliminationPass() { return flag("--redundancy-elimination"); }
Token CreateStrengthReductionPass() { return flag("--strength-reduction"); }
Token CreateCodeSinkingPass() { return flag("--code-sink"); }
Token CreateRelaxFloatOpsPass() { return flag("--relax-float-ops"); }
Token CreateConvertRelaxedToHalfPass() { return flag("--convert-relaxed-to-half"); }

Token CreateBlockMergePass() { return flag("--merge-blocks"); }
Token CreateCFGCleanupPass() { return flag("--cfg-cleanup"); }
Token CreateDeadBranchElimPass() { return flag("--eliminate-dead-branches"); }
Token CreateIfConversionPass() { return flag("--if-conversion"); }
Token CreateLoopInvariantCodeMotionPass() { return flag("--loop-invariant-code-motion"); }
Token CreateLoopPeelingPass() { return flag("--loop-peeling"); }
Token CreateLoopUnswitchPass() { return flag("--loop-unswitch"); }

Token CreateAggressiveDCEPass() { return flag("--eliminate-dead-code-aggressive"); }
Token CreateDeadInsertElimPass() { return flag("--eliminate-dead-inserts"); }
Token CreateVectorDCEPass() { return flag("--vector-dce"); }
Token CreateDeadVariableEliminationPass() { return flag("--eliminate-dead-variables"); }
Token CreateEliminateDeadConstantPass() { return flag("--eliminate-dead-const"); }
Token CreateEliminateDeadMembersPass() { return flag("--eliminate-dead-members"); }

Token CreateStripDebugInfoPass() { return flag("--strip-debug"); }
Token CreateStripNonSemanticInfoPass() { return flag("--strip-nonsemantic"); }
Token CreateStripReflectInfoPass() { return flag("--strip-reflect"); }
Token CreateFlattenDecorationPass() { return flag("--flatten-decorations"); }
Token CreateUnifyConstantPass() { return flag("--unify-const"); }
Token CreateRemoveDuplicatesPass() { return flag("--remove-duplicates"); }
Token CreateTrimCapabilitiesPass() { return flag("--trim-capabilities"); }
Token CreateCompactIdsPass() { return flag("--compact-ids"); }
Token CreateCanonicalizeIdsPass() { return flag("--canonicalize-ids"); }
Token CreateFreezeSpecConstantValuePass() { return flag("--freeze-spec-const"); }
Token CreateFoldSpecConstantOpAndCompositePass() { return flag("--fold-spec-const-op-composite"); }

Token CreateRemoveUnusedInterfaceVariablesPass() {
  return flag("--remove-unused-interface-variables");
}
Token CreateInterfaceVariableScalarReplacementPass() { return flag("--split-interface-variables"); }
Token CreateEliminateDeadInputComponentsPass() {
  return flag("--eliminate-dead-input-components=all");
}
Token CreateEliminateDeadInputComponentsSafePass() {
  return flag("--eliminate-dead-input-components");
}
Token CreateEliminateDeadOutputComponentsPass() {
  return flag("--eliminate-dead-output-components");
}

Token CreateDescriptorScalarReplacementPass() { return flag("--descriptor-scalar-replacement"); }
Token CreateDescriptorArrayScalarReplacementPass() {
  return flag("--descriptor-array-scalar-replacement");
}
Token CreateDescriptorCompositeScalarReplacementPass() {
  return flag("--descriptor-composite-scalar-replacement");
}
Token CreateReplaceDescArrayAccessUsingVarIndexPass() {
  return flag("--replace-desc-array-access-using-var-index");
}
Token CreateSplitCombinedImageSamplerPass() { return flag("--split-combined-image-sampler"); }
Token CreateResolveBindingConflictsPass() { return flag("--resolve-binding-conflicts"); }
Token CreateGraphicsRobustAccessPass() { return flag("--graphics-robust-access"); }

Token CreateFixStorageClassPass() { return flag("--fix-storage-class"); }
Token CreateFixFuncCallArgumentsPass() { return flag("--fix-func-call-param"); }
Token CreateInterpolateFixupPass() { return flag("--interpolate-fixup"); }
Token CreateInvocationInterlockPlacementPass() { return flag("--dedupe-interlock-invocation"); }
Token CreateLegalizeMultidimArrayPass() { return flag("--legalize-multidim-array"); }
Token CreateOpExtInstWithForwardReferenceFixupPass() { return flag("--fix-opextinst-opcodes"); }
Token CreateReplaceInvalidOpcodePass() { return flag("--replace-invalid-opcode"); }
Token CreateSpreadVolatileSemanticsPass() { return flag("--spread-volatile-semantics"); }
Token CreateUpgradeMemoryModelPass() { return flag("--upgrade-memory-model"); }

Token CreateAmdExtToKhrPass() { return flag("--amd-ext-to-khr"); }
Token CreateWorkaround1209Pass() { return flag("--workaround-1209"); }

Token CreateAggressiveDCEPass(bool preserve_interface) {
  return CreateAggressiveDCEPass(preserve_interface, false);
}

Token CreateAggressiveDCEPass(bool preserve_interface, bool remove_outputs) {
  return token({.flag = "--eliminate-dead-code-aggressive",
                .preserve_interface = preserve_interface,
                .next_flag = remove_outputs ? "--remove-dead-outputs" : nullptr});
}

Token CreateScalarReplacementPass(uint32_t max_members) {
  return flag("--scalar-replacement=" + to_string(max_members));
}

Token CreateReduceLoadSizePass(double threshold) {
  threshold = threshold > 0 ? std::min(threshold, 1.0) : 0.0;
  char digits[400];  // enough for any double; std::to_string would follow the locale
  char* end =
      std::to_chars(digits, digits + sizeof digits, threshold, std::chars_format::fixed).ptr;
  return flag("--reduce-load-size=" + std::string(digits, end));
}

Token CreateLoopUnrollPass(bool fully, int factor) {
  return fully ? flag("--loop-unroll") : loop_hint("--loop-unroll-partial", std::max(factor, 0));
}

Token CreateLoopFissionPass(size_t registers) { return loop_hint("--loop-fission", registers); }

Token CreateLoopFusionPass(size_t registers) { return loop_hint("--loop-fusion", registers); }

Token CreateSwitchDescriptorSetPass(uint32_t from, uint32_t to) {
  return flag("--switch-descriptorset=" + to_string(from) + ':' + to_string(to));
}

Token CreateConvertToSampledImagePass(const std::vector<opt::DescriptorSetAndBinding>& bindings) {
  if (bindings.empty()) return CreateNullPass();
  std::string text = "--convert-to-sampled-image=";
  for (const auto& [set, binding] : bindings)
    text += to_string(set) + ':' + to_string(binding) + ' ';
  text.pop_back();
  return flag(std::move(text));
}

Token CreateModifyMaximalReconvergencePass(bool add) {
  return flag(std::string("--modify-maximal-reconvergence=") + (add ? "add" : "remove"));
}

Token CreateStructPackingPass(const char* struct_name, const char* rule) {
  return flag(std::string("--struct-packing=") + struct_name + ':' + rule);
}

Token CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::string>& values) {
  std::vector<spry::SpecDefault> defaults;
  for (const auto& [id, value] : values) defaults.push_back({id, value});
  return spec_defaults(std::move(defaults));
}

Token CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::vector<uint32_t>>& values) {
  std::vector<spry::SpecDefault> defaults;
  for (const auto& [id, words] : values) {
    if (words.empty()) continue;
    defaults.push_back(
        {.id = id, .bits = words[0] | uint64_t{words.size() > 1 ? words[1] : 0} << 32});
  }
  return spec_defaults(std::move(defaults));
}

Token CreateAnalyzeLiveInputPass(Numbers* locations, Numbers* built_ins) {
  return direct("--analyze-live-input", [=](spry::OptimizerOptions& options) {
    options.passes.push_back(spry::Pass::FindLiveInputs);
    options.on_live_inputs = [=](const spry::LiveInputs& live) {
      locations->insert(live.locations.begin(), live.locations.end());
      built_ins->insert(live.built_ins.begin(), live.built_ins.end());
    };
  });
}

Token CreateEliminateDeadOutputStoresPass(Numbers* locations, Numbers* built_ins) {
  return direct("--eliminate-dead-output-stores", [=](spry::OptimizerOptions& options) {
    options.passes.push_back(spry::Pass::RemoveDeadOutputStores);
    options.next_stage = {std::vector<uint32_t>(locations->begin(), locations->end()),
                          std::vector<uint32_t>(built_ins->begin(), built_ins->end())};
  });
}

}  // namespace spvtools
