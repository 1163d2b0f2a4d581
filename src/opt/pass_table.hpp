// The table of passes, in the order that they run. A pass is what users name. A step is one sweep,
// and does the work of one or more passes. A recipe is a pass that stands for several others.
#pragma once

#include "opt/steps.hpp"

namespace spry::opt {

struct PassRow {
  Pass pass;
  std::string_view flag;
  std::string_view summary;
  PassSet recipes;  // that it is part of
};

/// One of spirv-opt's passes whose nearest match here does more. Projects leave passes out to avoid
/// what those bring in, so the steps of its `parts` hold back when they see that it is on.
struct CautiousPass {
  PassInfo info;
  PassSet parts;
};

/// The kinds of work that steps make for each other inside a function.
enum Work : uint16_t {
  kLocals = 1 << 0,
  kSimplify = 1 << 1,
  kInserts = 1 << 2,
  kDeadCode = 1 << 3,
  kLastUses = 1 << 4,
  kFlatten = 1 << 5,
  kMerge = 1 << 6,
  kSelects = 1 << 7,
  kShorten = 1 << 8,
  kLoopConstants = 1 << 9,
  kUnroll = 1 << 10,
  kControl = kFlatten | kMerge | kSelects | kShorten,
  kLoops = kLoopConstants | kUnroll,
  kAllWork = kLocals | kSimplify | kInserts | kDeadCode | kLastUses | kControl | kLoops,
};

struct Step {
  /// What does the work: on the module, or on each function that has a body.
  struct Run {
    constexpr Run() = default;
    constexpr Run(bool (*run)(Context&)) : on_module(run) {}
    constexpr Run(bool (*run)(Context&, ir::Function&)) : on_function(run) {}

    bool (*on_module)(Context&) = nullptr;
    bool (*on_function)(Context&, ir::Function&) = nullptr;
  };

  std::string_view name;  // without one it always runs, and observers are not told
  Run run;
  PassRow passes[8];  // spare ones have no flag; GCC 12 refuses an initializer_list here
  PassSet also_for;   // passes of other rows
  /// A step that `does` some kind of work runs in rounds, as part of `optimize_functions`. Once it
  /// has changed a function, the steps that do what it `wakes` run on that again.
  unsigned does = 0;
  unsigned wakes = 0;
};

namespace table {

using enum Pass;

constexpr PassSet kAll = {Optimize, OptimizeSize, LegalizeHlsl};
constexpr PassSet kOptimizing = {Optimize, OptimizeSize};
constexpr PassSet kAllAndHoist = {Optimize, OptimizeSize, LegalizeHlsl, HoistRepeats};
constexpr PassSet kAllAndThread = {Optimize, OptimizeSize, LegalizeHlsl, ThreadBranches};
constexpr PassSet kAllAndSimplify = {Optimize, OptimizeSize, LegalizeHlsl, Simplify};

// In the order in which they run.
// clang-format off
constexpr Step kSteps[] = {
  {"freeze", freeze_spec_constants,
   {{FreezeSpecConstants, "--freeze-spec-const", "Fix specialization constants at their defaults"}}},
  {"fold-spec", fold_spec_constants,
   {{FoldSpecConstants, "--fold-spec-const-op-composite",
     "Fold specialization constants made of constants"}}},
  {"legalize", legalize_hlsl,
   {{LegalizeHlsl, "--legalize-hlsl", "Make an HLSL front end's output legal, and optimize it"}}},
  {"inline", inline_calls, {{Inline, "--inline", "Inline calls", kAll}}},
  {"dead-functions", remove_dead_functions,
   {{RemoveDeadFunctions, "--remove-dead-functions", "Remove uncalled functions", kAll}}},
  {"localize", localize_globals,
   {{PrivateToLocal, "--private-to-local", "Make Private variables local", kAll}},
   {RemoveDeadStores, RemoveDeadCodeAggressively}},
  {"", optimize_functions,
   {{Optimize, "-O", "All passes, for speed (the default)"},
    {OptimizeSize, "-Os", "All passes, for size"}}},

  {"locals", optimize_locals,
   {{SplitAggregates, "--split-aggregates", "Split local structs and arrays", kAll},
    {PromoteVariables, "--promote-variables", "Turn local variables into SSA values", kAll},
    {PropagateCopies, "--propagate-copies", "Read copied arrays from their source", kAll}},
   {ConvertLocalChains, ForwardInBlocks, ForwardSingleStores}, kLocals, kSimplify | kDeadCode},
  {"simplify", simplify,
   {{FoldConstants, "--fold-constants", "Compute operations on constants", kAllAndSimplify},
    {Combine, "--combine", "Apply algebraic identities", kAllAndSimplify},
    {PropagateConstants, "--propagate-constants", "Propagate values through phis", kAllAndSimplify},
    {NumberValues, "--number-values", "Reuse equal computations", kAllAndHoist},
    {HoistRepeats, "--hoist-repeats", "Compute once what two branches repeat", kOptimizing},
    {PruneBranches, "--prune-branches", "Fold constant branches and switches", kAllAndThread},
    {ForwardLoads, "--forward-loads", "Reuse loaded and stored values", kAllAndHoist},
    {RemoveDeadStores, "--remove-dead-stores", "Remove stores that nothing reads", kAll}},
   {}, kSimplify, kLocals | kInserts | kDeadCode | kControl | kLoops},
  {"inserts", skip_inserts, {}, {Combine}, kInserts, kSimplify},
  {"dead-code", remove_dead_code,
   {{RemoveDeadCode, "--remove-dead-code", "Remove dead instructions, components and constructs",
     kAll}},
   {}, kDeadCode, kLocals | kLastUses | kControl},
  {"last-uses", combine_last_uses,
   {{NarrowLoads, "--narrow-loads", "Load only the members that are used", kAll}},
   {Combine}, kLastUses, kSimplify | kDeadCode},
  {"flatten", flatten_constructs, {},
   {PruneBranches}, kFlatten, kSimplify | kDeadCode | kControl | kLoops},
  {"merge-blocks", merge_blocks,
   {{MergeBlocks, "--merge-blocks", "Join a block to its only predecessor", kAll}},
   {}, kMerge, kSelects | kShorten},
  {"selects", form_selects,
   {{FormSelects, "--form-selects", "Turn simple branches into selects", kAll}},
   {}, kSelects, kSimplify | kDeadCode | kMerge | kShorten | kLoops},
  {"thread", thread_branches,
   {{ThreadBranches, "--thread-branches", "Skip tests that earlier branches decide", kOptimizing}},
   {}, kSelects, kSimplify | kDeadCode | kControl},
  {"shorten", shorten_branches,
   {{ShortenBranches, "--shorten-branches", "Skip empty blocks and needless merges", kAll}},
   {}, kShorten, kFlatten | kMerge},
  {"loop-constants", propagate_loop_constants, {},
   {PropagateConstants}, kLoopConstants, kSimplify | kDeadCode},
  {"differences", propagate_differences, {},
   {ThreadBranches}, kLoopConstants, kSimplify | kDeadCode},
  {"unroll", unroll_loops, {{Unroll, "--unroll", "Unroll loops with known trip counts", kAll}},
   {}, kUnroll, kLocals | kSimplify | kDeadCode | kControl | kLoops},

  {"chains", combine_chains, {}, {CombineChains}},
  {"load-size", reduce_load_size, {}, {ReduceLoadSize}},
  {"resource-phis", remove_resource_phis, {}, kDecidingPhis},
  {"", legalize_indices},
  {"dead-functions", remove_dead_functions, {}, {RemoveDeadFunctions}},
  {"invariants", hoist_invariants,
   {{HoistInvariants, "--loop-invariant-code-motion", "Move invariants out of loops"}}},
  {"sink", sink, {{Sink, "--sink", "Move computations into the branch that uses them", kAll}}},
  {"vectorize", vectorize,
   {{Vectorize, "--vectorize", "Load, compute and store whole vectors", kOptimizing}}},
  {"dead-members", remove_dead_members,
   {{RemoveDeadMembers, "--remove-dead-members", "Turn unused struct members into padding",
     {OptimizeSize}}}},
  {"returns", merge_returns,
   {{MergeReturns, "--merge-return", "Leave one return in each function"}}},
  {"kills", wrap_kills,
   {{WrapKills, "--wrap-opkill", "Turn kills that a continue construct reaches into calls"}}},
  {"storage-classes", fix_storage_classes,
   {{FixStorageClasses, "--fix-storage-class", "Give derived pointers their base's storage class"}}},
  {"interpolants", fix_interpolants,
   {{FixInterpolants, "--interpolate-fixup",
     "Interpolate inputs, not the values loaded from them"}}},
  {"offsets", fold_image_offsets,
   {{Simplify, "--simplify-instructions", "Fold, combine and propagate constants together",
     {LegalizeHlsl}}}},
  {"interlocks", merge_interlocks,
   {{MergeInterlocks, "--dedupe-interlock-invocation",
     "Leave one critical section in each entry point", {LegalizeHlsl}}}},
  {"resource-arrays", flatten_resource_arrays,
   {{FlattenResourceArrays, "--legalize-multidim-array", "Give arrays of resources one dimension",
     {LegalizeHlsl}}}},
  {"descriptors", split_descriptors,
   {{SplitDescriptors, "--descriptor-scalar-replacement", "Split arrays and structs of descriptors"},
    {SplitDescriptorArrays, "--descriptor-array-scalar-replacement", "Split arrays of descriptors",
     {SplitDescriptors}},
    {SplitDescriptorStructs, "--descriptor-composite-scalar-replacement",
     "Split structs of descriptors", {SplitDescriptors}}}},
  {"descriptor-indices", branch_on_descriptor_indices,
   {{BranchOnDescriptorIndices, "--replace-desc-array-access-using-var-index",
     "Turn computed indices of descriptors into switches"}}},
  {"combine-samplers", combine_image_samplers,
   {{CombineImageSamplers, "--convert-to-sampled-image",
     "Combine the images and samplers at \"SET:BINDING SET:BINDING\""}}},
  {"split-samplers", split_image_samplers,
   {{SplitImageSamplers, "--split-combined-image-sampler",
     "Part combined image samplers into images and samplers"}}},
  {"bindings", resolve_binding_conflicts,
   {{ResolveBindingConflicts, "--resolve-binding-conflicts",
     "Raise bindings until no entry point uses one twice"}}},
  {"sets", move_descriptor_set,
   {{MoveDescriptorSet, "--switch-descriptorset", "Give a descriptor set another number"}}},
  {"images", reload_images, {},
   {Inline, PromoteVariables, PropagateCopies, Sink, Unroll, MergeReturns, MergeInterlocks,
    BranchOnDescriptorIndices, ForwardSingleStores}},
  {"live-inputs", find_live_inputs,
   {{FindLiveInputs, "--analyze-live-input", "Print the locations and built-ins that are read"}}},
  {"output-stores", remove_dead_output_stores,
   {{RemoveDeadOutputStores, "--eliminate-dead-output-stores",
     "Write only the outputs that --analyze-live-input listed"}}},
  {"shorten-interface", shorten_interface,
   {{ShortenVertexInputs, "--eliminate-dead-input-components",
     "Drop the unused ends of vertex inputs; with =all, of any stage's"},
    {ShortenInputs, "--eliminate-dead-input-components=all",
     "Drop the unused ends of any stage's inputs"},
    {ShortenOutputs, "--eliminate-dead-output-components", "Drop the unused ends of outputs"}}},
  {"split-interface", split_interface_variables,
   {{SplitInterfaceVariables, "--split-interface-variables",
     "Split the arrays and matrices among inputs and outputs"}}},
  {"invalid-opcodes", replace_invalid_opcodes,
   {{ReplaceInvalidOpcodes, "--replace-invalid-opcode",
     "Remove derivatives and barriers that their stage cannot run"}}},
  {"volatile", mark_volatile_built_ins,
   {{SpreadVolatile, "--spread-volatile-semantics", "Mark the built-ins that change as volatile",
     {LegalizeHlsl}}}},
  {"arguments", copy_call_arguments,
   {{FixCallArguments, "--fix-func-call-param", "Pass a part of a variable through a copy"}}},
  {"dont-inline", allow_inlining,
   {{RemoveDontInline, "--remove-dont-inline", "Take DontInline off all functions"}}},
  {"memory-model", upgrade_memory_model,
   {{UpgradeMemoryModel, "--upgrade-memory-model", "Move to the Vulkan memory model"}}},
  {"relax", relax_floats,
   {{RelaxFloats, "--relax-float-ops", "Give RelaxedPrecision to operations on 32-bit floats"}}},
  {"halve", halve_relaxed_floats,
   {{RelaxedToHalf, "--convert-relaxed-to-half", "Compute relaxed floats in 16 bits"}}},
  {"clamp", clamp_indices,
   {{RobustAccess, "--graphics-robust-access", "Clamp indices to their arrays"}}},
  {"shifts", multiply_by_shifting,
   {{ReduceStrength, "--strength-reduction", "Multiply by powers of two with shifts"}}},
  {"strip-debug", strip_debug,
   {{StripDebug, "--strip-debug", "Remove names, lines, sources and debug information"}}},
  {"strip-other", strip_non_semantic,
   {{StripNonSemantic, "--strip-nonsemantic", "Remove non-semantic instructions and reflection"}}},
  {"duplicates", remove_duplicates,
   {{RemoveDuplicates, "--remove-duplicates",
     "Merge equal types, constants, decorations and capabilities"}}},
  {"interfaces", trim_interfaces,
   {{TrimInterfaces, "--remove-unused-interface-variables",
     "List only used variables in entry points", {LegalizeHlsl}}}},
  {"dead-globals", remove_dead_globals,
   {{RemoveDeadGlobals, "--remove-dead-globals", "Remove unused types, constants and variables",
     kAll},
    {RemoveDeadOutputs, "--remove-dead-outputs", "Remove unused globals, even if they are outputs"},
    {RemoveDeadConstants, "--eliminate-dead-const", "Remove unused constants"},
    {RemoveDeadVariables, "--eliminate-dead-variables",
     "Remove global variables that nothing names"}}},
  {"forward-refs", fix_forward_references,
   {{FixForwardReferences, "--fix-opextinst-opcodes",
     "Mark extended instructions that name later ones", {LegalizeHlsl}}}},
  {"capabilities", trim_capabilities,
   {{TrimCapabilities, "--trim-capabilities", "Remove unneeded capabilities and their extensions"}}},
  {"ids", compact_ids, {{CompactIds, "--compact-ids", "Number ids from 1, without gaps"}}},
  {"canonical-ids", canonicalize_ids,
   {{CanonicalizeIds, "--canonicalize-ids", "Number ids by content, so that packs compress well"}}},
};

constexpr CautiousPass kCautiousPasses[] = {
  {{InlineExhaustively, "--inline-entry-points-exhaustive",
    "Inline all functions that do not return early"}, {Inline}},
  {{InlineOpaqueCalls, "--inline-entry-points-opaque",
    "Inline those of them that take or give an image or a sampler"}, {Inline}},
  {{ReplaceScalars, "--scalar-replacement",
    "Split local structs and arrays; with =N, those of up to N members"}, {SplitAggregates}},
  {{ConvertLocalChains, "--convert-local-access-chains",
    "Turn constant chains into local variables into extracts and inserts"}},
  {{ForwardInBlocks, "--eliminate-local-single-block",
    "Reuse a local variable's value within a block"}},
  {{ForwardSingleStores, "--eliminate-local-single-store",
    "Reuse the value of a local variable that is stored once"}},
  {{RewriteToSsa, "--ssa-rewrite", "Turn local variables without chains into SSA values"},
   {PromoteVariables}},
  {{PropagateArrays, "--copy-propagate-arrays", "Read copies of read-only memory from their source"},
   {PropagateCopies}},
  {{ReduceLoadSize, "--reduce-load-size",
    "Load only the members that are used, if their share is below 0.9, or =X"}},
  {{PropagateConditionalConstants, "--ccp", "Fold and propagate constants, with no algebra"},
   {FoldConstants, PropagateConstants}},
  {{CombineChains, "--combine-access-chains", "Join a chain to the chain that it starts from"}},
  {{RemoveDeadBranches, "--eliminate-dead-branches", "Fold constant branches, and keep loops"},
   {PruneBranches, PropagateConstants}},
  {{ConvertIfs, "--if-conversion", "Turn simple branches into selects of scalars and vectors"},
   {FormSelects}},
  {{UnrollMarked, "--loop-unroll", "Unroll marked loops that have no break or continue"}, {Unroll}},
  {{RemoveDeadCodeAggressively, "--eliminate-dead-code-aggressive",
    "Remove dead code, functions and globals"},
   {RemoveDeadCode, RemoveDeadFunctions, RemoveDeadGlobals}},
};
// clang-format on

}  // namespace table
}  // namespace spry::opt
