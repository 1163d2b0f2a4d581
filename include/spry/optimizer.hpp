// The optimizer. docs/optimizer.md describes each pass.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/environment.hpp"
#include "spry/result.hpp"

namespace spry {

/// New values are only ever added at the end.
enum class Pass : uint8_t {
  Optimize,      // -O: the whole pipeline
  OptimizeSize,  // -Os
  Inline,
  RemoveDeadFunctions,
  PrivateToLocal,
  SplitAggregates,
  PromoteVariables,
  PropagateCopies,
  ForwardLoads,
  NarrowLoads,
  RemoveDeadStores,
  FoldConstants,
  PropagateConstants,
  NumberValues,
  Combine,
  PruneBranches,
  MergeBlocks,
  FormSelects,
  RemoveDeadCode,
  RemoveDeadGlobals,
  RemoveDeadMembers,
  Sink,
  Unroll,
  LegalizeHlsl,
  Simplify,
  MergeReturns,
  WrapKills,
  RemoveDeadConstants,
  RemoveDeadVariables,
  RemoveDuplicates,
  TrimInterfaces,
  TrimCapabilities,
  StripDebug,
  StripNonSemantic,
  CompactIds,
  FreezeSpecConstants,
  FoldSpecConstants,
  SplitDescriptors,
  SplitDescriptorArrays,
  SplitDescriptorStructs,
  FlattenResourceArrays,
  FixStorageClasses,
  FixInterpolants,
  MergeInterlocks,
  FixForwardReferences,
  CanonicalizeIds,
  HoistInvariants,
  FindLiveInputs,          // tells `on_live_inputs`
  RemoveDeadOutputStores,  // given `next_stage`
  RemoveDeadOutputs,       // RemoveDeadGlobals, with the outputs that no code names
  ShortenVertexInputs,
  ShortenInputs,
  ShortenOutputs,
  SplitInterfaceVariables,
  BranchOnDescriptorIndices,
  CombineImageSamplers,  // given `combined_bindings`
  SplitImageSamplers,
  ResolveBindingConflicts,
  MoveDescriptorSet,  // given `set_moves`
  ReplaceInvalidOpcodes,
  SpreadVolatile,
  FixCallArguments,
  RemoveDontInline,
  UpgradeMemoryModel,
  RelaxFloats,
  RelaxedToHalf,
  RobustAccess,
  ReduceStrength,
  ShortenBranches,
  // Under spirv-opt's names, these bring in no kind of construct that its passes would not.
  InlineExhaustively,
  InlineOpaqueCalls,
  ReplaceScalars,  // given `split_limits`
  ConvertLocalChains,
  ForwardInBlocks,
  ForwardSingleStores,
  RewriteToSsa,
  PropagateArrays,
  ReduceLoadSize,  // given `load_thresholds`
  PropagateConditionalConstants,
  CombineChains,
  RemoveDeadBranches,
  ConvertIfs,
  UnrollMarked,
  RemoveDeadCodeAggressively,
  // Parts of the recipes.
  HoistRepeats,
  ThreadBranches,
  Vectorize,
};

struct PassInfo {
  Pass pass;
  std::string_view flag;  // "-O", "--inline"
  std::string_view summary;
};

/// Every pass, in the order of the enum.
std::span<const PassInfo> all_passes();

/// A new default for the specialization constants that have this SpecId.
struct SpecDefault {
  uint32_t id;
  std::string value;  // as in assembly: "-3", "0x10", "1.5"; or "true" or "false"
  /// If set, it stands in place of `value`: the low bits are the number's, and only zero is false.
  std::optional<uint64_t> bits = std::nullopt;
};

/// What a stage needs of the outputs of the stage before it.
struct LiveInputs {
  std::vector<uint32_t> locations;
  /// Values of spry::BuiltIn. Only PointSize, ClipDistance and CullDistance count; the pipeline
  /// itself consumes the others.
  std::vector<uint32_t> built_ins;
};

/// As --eliminate-dead-output-stores takes it: "0,2,PointSize", or "none".
std::string to_string(const LiveInputs& live);

struct SetAndBinding {
  uint32_t set;
  uint32_t binding;
};

struct SetMove {
  uint32_t from;
  uint32_t to;
};

struct OptimizerOptions {
  /// What runs, in order. With none, the module is only read and written.
  std::vector<Pass> passes = {Pass::Optimize};
  Environment environment;
  /// Keeps every floating-point result bit for bit, whatever `fast_math` or the module's own
  /// FPFastMathMode and FPFastMathDefault allow. With none of those, that is so anyway.
  bool strict_float = false;
  /// Whether the recipes unroll loops.
  bool unroll = true;

  /// Keep what reflection sees, even where it is unused.
  bool preserve_bindings = false;
  bool preserve_interface = false;
  bool preserve_spec_constants = false;

  /// The largest id bound that the input and the output may have.
  uint32_t max_id_bound = 0x3fffff;

  /// Stops rewriting after this many rewrites, to bisect a fault.
  uint64_t fuel = UINT64_MAX;
  /// If set, is told what was left undone and why.
  std::function<void(std::string_view remark)> on_remark;
  /// If set, is told how long each step took.
  std::function<void(std::string_view step, double seconds)> on_time;
  /// If set, is given the module after each step that changed it. An error ends the run.
  std::function<Result<void>(std::string_view step, std::span<const uint32_t> words)> on_step;

  /// Set before any pass runs. An id that the module lacks is ignored.
  std::vector<SpecDefault> spec_defaults;

  /// Makes the floating-point rewrites that Vulkan allows. They can change results.
  bool fast_math = false;

  /// Passes that the recipes leave out.
  std::vector<Pass> skipped;
  /// If set, the other entry points are removed before any pass runs.
  std::string entry_point;

  // A pass whose member below is not set does nothing.

  /// Is given what FindLiveInputs finds, in ascending order.
  std::function<void(const LiveInputs& live)> on_live_inputs;
  /// What RemoveDeadOutputStores must keep.
  std::optional<LiveInputs> next_stage;
  /// One list for each CombineImageSamplers in `passes`.
  std::vector<std::vector<SetAndBinding>> combined_bindings;
  /// One for each MoveDescriptorSet in `passes`.
  std::vector<SetMove> set_moves;

  /// If set, is told what a user should know: that a pass dropped code, or left work undone.
  std::function<void(std::string_view warning)> on_warning;
  /// The flags of spirv-opt's that only tune loops, as they were given. Each run warns of them.
  std::vector<std::string> left_to_driver;

  static constexpr double kDefaultLoadThreshold = 0.9;
  /// For each ReplaceScalars in `passes`, the most members that it splits; zero is no limit.
  std::vector<uint32_t> split_limits;
  /// For each ReduceLoadSize, the share of a load's members below which it loads just those.
  std::vector<double> load_thresholds;
};

/// Keeps its memory between runs, so reuse it; one for each thread. It does not validate, and is
/// safe on any words: a module too malformed to work on gives an error.
class Optimizer {
 public:
  explicit Optimizer(OptimizerOptions options = {});
  Optimizer(Optimizer&&) noexcept;
  Optimizer& operator=(Optimizer&&) noexcept;
  ~Optimizer();

  /// Fails, and says why, if the options name an unknown environment.
  Result<void> usable() const;

  /// The result has the input's version and byte order.
  Result<std::vector<uint32_t>> run(std::span<const uint32_t> words);
  /// The same, into a buffer that may hold `words`. A failure leaves it as it was.
  Result<void> run(std::span<const uint32_t> words, std::vector<uint32_t>& out);
  /// The same, with these options in place of its own. The module is read once, under the first,
  /// goes through the passes of each in turn, and is written once, under the last.
  Result<void> run(std::span<const uint32_t> words, std::vector<uint32_t>& out,
                   std::span<const OptimizerOptions> sequence);

  /// Gives back the memory that is kept between runs.
  void release_memory();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spry
