// spry's implementation of the optimizer's interface of SPIRV-Tools 2026.2.
#ifndef INCLUDE_SPIRV_TOOLS_OPTIMIZER_HPP_
#define INCLUDE_SPIRV_TOOLS_OPTIMIZER_HPP_

#include <memory>
#include <ostream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "libspirv.hpp"

namespace spvtools {

namespace opt {
class Pass;
/// The caller defines it, as two uint32_t: the set, and then the binding.
struct DescriptorSetAndBinding;
}  // namespace opt

/// A list of passes to run on one module. It is cheap to make.
class Optimizer {
 public:
  /// One pass with its arguments, from a function below.
  struct PassToken {
    struct Impl;

    PassToken(std::unique_ptr<Impl> impl);
    /// Makes Run fail: such a pass is written against SPIRV-Tools' own IR.
    PassToken(std::unique_ptr<opt::Pass>&& pass);
    PassToken(PassToken&&);
    PassToken& operator=(PassToken&&);
    ~PassToken();

    std::unique_ptr<Impl> impl_;
  };

  explicit Optimizer(spv_target_env env);
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;
  ~Optimizer();

  void SetTargetEnv(const spv_target_env env);
  void SetMessageConsumer(MessageConsumer consumer);
  const MessageConsumer& consumer() const;

  /// Passes run in the order of their registration.
  Optimizer& RegisterPass(PassToken&& pass);

  /// -O, -Os and --legalize-hlsl. With `preserve_interface`, entry points keep unused variables.
  Optimizer& RegisterPerformancePasses();
  Optimizer& RegisterPerformancePasses(bool preserve_interface);
  Optimizer& RegisterSizePasses();
  Optimizer& RegisterSizePasses(bool preserve_interface);
  Optimizer& RegisterLegalizationPasses();
  Optimizer& RegisterLegalizationPasses(bool preserve_interface);

  /// By spirv-opt's name or by spry's, with any value after '='. A flag that is unknown or refused
  /// gives false, and the consumer is told why.
  bool RegisterPassFromFlag(const std::string& flag);
  bool RegisterPassFromFlag(const std::string& flag, bool preserve_interface);
  bool RegisterPassesFromFlags(const std::vector<std::string>& flags);
  bool RegisterPassesFromFlags(const std::vector<std::string>& flags, bool preserve_interface);
  /// Whether it is -O or -Os, or has a name after two dashes.
  bool FlagHasValidForm(const std::string& flag) const;

  /// The registered flags, with their values but without their dashes.
  std::vector<const char*> GetPassNames() const;

  /// Validates, unless told not to, and runs the passes. `optimized` may hold `words`. A success
  /// empties the list of passes. A failure tells the consumer why, and leaves `optimized` alone.
  bool Run(const uint32_t* words, size_t size, std::vector<uint32_t>* optimized) const;
  bool Run(const uint32_t* words, const size_t size, std::vector<uint32_t>* optimized,
           const ValidatorOptions& rules, bool skip_validation) const;
  bool Run(const uint32_t* words, const size_t size, std::vector<uint32_t>* optimized,
           const spv_optimizer_options options) const;

  /// --print-all, --time-report and --validate-after-all. A null stream turns its report off.
  Optimizer& SetPrintAll(std::ostream* out);
  Optimizer& SetTimeReport(std::ostream* out);
  Optimizer& SetValidateAfterAll(bool on);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// Each function stands for a flag, which docs/spirv-tools.md names and docs/drop-in.md describes.
// If that flag is refused, Run fails and names it.

// These do nothing.
Optimizer::PassToken CreateNullPass();
Optimizer::PassToken CreatePropagateLineInfoPass();
Optimizer::PassToken CreateRedundantLineInfoElimPass();

// Functions
Optimizer::PassToken CreateInlineExhaustivePass();
Optimizer::PassToken CreateInlineOpaquePass();
Optimizer::PassToken CreateRemoveDontInlinePass();
Optimizer::PassToken CreateEliminateDeadFunctionsPass();
Optimizer::PassToken CreateMergeReturnPass();
Optimizer::PassToken CreateWrapOpKillPass();

// Variables
Optimizer::PassToken CreatePrivateToLocalPass();
Optimizer::PassToken CreateLocalAccessChainConvertPass();
Optimizer::PassToken CreateLocalSingleBlockLoadStoreElimPass();
Optimizer::PassToken CreateLocalSingleStoreElimPass();
Optimizer::PassToken CreateLocalMultiStoreElimPass();
Optimizer::PassToken CreateSSARewritePass();
Optimizer::PassToken CreateCopyPropagateArraysPass();
Optimizer::PassToken CreateCombineAccessChainsPass();
/// Splits aggregates of at most `max_members`, or with zero of any size.
Optimizer::PassToken CreateScalarReplacementPass(uint32_t max_members = 0);
/// Narrows a load if less than this share of its members is used.
Optimizer::PassToken CreateReduceLoadSizePass(double threshold = 0.9);

// Values
Optimizer::PassToken CreateCCPPass();
Optimizer::PassToken CreateSimplificationPass();
Optimizer::PassToken CreateInsertExtractElimPass();
Optimizer::PassToken CreateLocalRedundancyEliminationPass();
Optimizer::PassToken CreateRedundancyEliminationPass();
Optimizer::PassToken CreateStrengthReductionPass();
Optimizer::PassToken CreateCodeSinkingPass();
Optimizer::PassToken CreateRelaxFloatOpsPass();
Optimizer::PassToken CreateConvertRelaxedToHalfPass();

// Control flow
Optimizer::PassToken CreateBlockMergePass();
Optimizer::PassToken CreateCFGCleanupPass();
Optimizer::PassToken CreateDeadBranchElimPass();
Optimizer::PassToken CreateIfConversionPass();
Optimizer::PassToken CreateLoopInvariantCodeMotionPass();
/// Partial unrolling, like the four passes after it, is left to the driver.
Optimizer::PassToken CreateLoopUnrollPass(bool fully, int factor = 0);
Optimizer::PassToken CreateLoopFissionPass(size_t registers);
Optimizer::PassToken CreateLoopFusionPass(size_t registers);
Optimizer::PassToken CreateLoopPeelingPass();
Optimizer::PassToken CreateLoopUnswitchPass();

// Dead code
Optimizer::PassToken CreateAggressiveDCEPass();
Optimizer::PassToken CreateAggressiveDCEPass(bool preserve_interface);
/// With `remove_outputs`, unused outputs go too, so the next stage must not declare them.
Optimizer::PassToken CreateAggressiveDCEPass(bool preserve_interface, bool remove_outputs);
Optimizer::PassToken CreateDeadInsertElimPass();
Optimizer::PassToken CreateVectorDCEPass();
Optimizer::PassToken CreateDeadVariableEliminationPass();
Optimizer::PassToken CreateEliminateDeadConstantPass();
Optimizer::PassToken CreateEliminateDeadMembersPass();

// Declarations
Optimizer::PassToken CreateStripDebugInfoPass();
Optimizer::PassToken CreateStripNonSemanticInfoPass();
Optimizer::PassToken CreateStripReflectInfoPass();
Optimizer::PassToken CreateFlattenDecorationPass();
Optimizer::PassToken CreateUnifyConstantPass();
Optimizer::PassToken CreateRemoveDuplicatesPass();
Optimizer::PassToken CreateTrimCapabilitiesPass();
Optimizer::PassToken CreateCompactIdsPass();
Optimizer::PassToken CreateCanonicalizeIdsPass();

// Specialization constants
/// By SpecId: a value as in assembly, or its words, low one first.
Optimizer::PassToken CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::string>& values);
Optimizer::PassToken CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::vector<uint32_t>>& values);
Optimizer::PassToken CreateFreezeSpecConstantValuePass();
Optimizer::PassToken CreateFoldSpecConstantOpAndCompositePass();

// Inputs and outputs
Optimizer::PassToken CreateRemoveUnusedInterfaceVariablesPass();
Optimizer::PassToken CreateInterfaceVariableScalarReplacementPass();
/// During Run, adds the locations and the built-ins that the stage reads to the two sets.
Optimizer::PassToken CreateAnalyzeLiveInputPass(std::unordered_set<uint32_t>* locations,
                                                std::unordered_set<uint32_t>* built_ins);
/// For the stage before that one. The sets are read when Run begins.
Optimizer::PassToken CreateEliminateDeadOutputStoresPass(std::unordered_set<uint32_t>* locations,
                                                         std::unordered_set<uint32_t>* built_ins);
/// These two change types, so the stages on both sides of an interface need one.
Optimizer::PassToken CreateEliminateDeadInputComponentsPass();
Optimizer::PassToken CreateEliminateDeadOutputComponentsPass();
/// Changes only vertex shaders.
Optimizer::PassToken CreateEliminateDeadInputComponentsSafePass();

// Resources
Optimizer::PassToken CreateDescriptorScalarReplacementPass();
Optimizer::PassToken CreateDescriptorArrayScalarReplacementPass();
Optimizer::PassToken CreateDescriptorCompositeScalarReplacementPass();
Optimizer::PassToken CreateReplaceDescArrayAccessUsingVarIndexPass();
Optimizer::PassToken CreateSplitCombinedImageSamplerPass();
Optimizer::PassToken CreateResolveBindingConflictsPass();
Optimizer::PassToken CreateGraphicsRobustAccessPass();
Optimizer::PassToken CreateConvertToSampledImagePass(
    const std::vector<opt::DescriptorSetAndBinding>& bindings);
Optimizer::PassToken CreateSwitchDescriptorSetPass(uint32_t from, uint32_t to);

// Repairs of a front end's output
Optimizer::PassToken CreateFixStorageClassPass();
Optimizer::PassToken CreateFixFuncCallArgumentsPass();
Optimizer::PassToken CreateInterpolateFixupPass();
Optimizer::PassToken CreateInvocationInterlockPlacementPass();
Optimizer::PassToken CreateLegalizeMultidimArrayPass();
Optimizer::PassToken CreateOpExtInstWithForwardReferenceFixupPass();
Optimizer::PassToken CreateReplaceInvalidOpcodePass();
Optimizer::PassToken CreateSpreadVolatileSemanticsPass();
Optimizer::PassToken CreateUpgradeMemoryModelPass();

// These are refused.
Optimizer::PassToken CreateAmdExtToKhrPass();
Optimizer::PassToken CreateWorkaround1209Pass();
Optimizer::PassToken CreateModifyMaximalReconvergencePass(bool add);
Optimizer::PassToken CreateStructPackingPass(const char* struct_name, const char* rule);

}  // namespace spvtools

#endif
