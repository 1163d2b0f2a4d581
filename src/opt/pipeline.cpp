// The order of the steps. A step is one sweep, and serves one or more of the passes that users
// name.
#include "opt/pipeline.hpp"

#include <chrono>
#include <utility>

#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;
using enum Pass;

/// Rounds of the steps on one function. A loop whose bound shows only after unrolling takes one.
constexpr int kMaxRounds = 24;
/// Inlining and unrolling may add this many instructions, and this many for each that there was.
constexpr uint64_t kBaseGrowth = 1 << 18;
constexpr uint64_t kGrowthPerInstruction = 64;
/// The second part stops at a module of this size, which keeps memory under a gigabyte.
constexpr uint64_t kMaxGrownSize = 1 << 21;

enum StepBit : unsigned {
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
};

struct FunctionStep {
  std::string_view name;
  bool (*run)(Context&, Function&);
  PassSet serves;
  unsigned wakes;  // the steps that may have work again once it has changed something
};

// In the order of StepBit.
constexpr FunctionStep kFunctionSteps[] = {
    {"locals",
     optimize_locals,
     {SplitAggregates, PromoteVariables, PropagateCopies},
     kSimplify | kDeadCode},
    {"simplify",
     simplify,
     {FoldConstants, Combine, NumberValues, PropagateConstants, PruneBranches, ForwardLoads,
      RemoveDeadStores},
     kLocals | kInserts | kDeadCode | kControl | kLoops},
    {"inserts", skip_inserts, {Combine}, kSimplify},
    {"dead-code", remove_dead_code, {RemoveDeadCode}, kLocals | kLastUses | kControl},
    {"last-uses", combine_last_uses, {Combine, NarrowLoads}, kSimplify | kDeadCode},
    {"flatten", flatten_constructs, {PruneBranches}, kSimplify | kDeadCode | kControl | kLoops},
    {"merge-blocks", merge_blocks, {MergeBlocks}, kSelects | kShorten},
    {"selects", form_selects, {FormSelects}, kSimplify | kDeadCode | kMerge | kShorten | kLoops},
    {"shorten", shorten_branches, {MergeBlocks}, kFlatten | kMerge},
    {"loop-constants", propagate_loop_constants, {PropagateConstants}, kSimplify | kDeadCode},
    {"unroll", unroll_loops, {Unroll}, kLocals | kSimplify | kDeadCode | kControl | kLoops},
};

template <bool (*kStep)(Context&, Function&)>
bool each_function(Context& context) {
  bool changed = false;
  for (Function* function : context.module.functions) {
    const Arena::Scope scope(context.scratch);
    if (function->has_body()) changed |= kStep(context, *function);
  }
  return changed;
}

bool run_rounds(Context& context, Function& function, unsigned awake, unsigned wanted);

bool settle(Context& context, Function& function) {
  return run_rounds(context, function, ~0u, ~unsigned{kUnroll});
}

bool unroll_settled(Context& context, Function& function) {
  return function.has_loops && run_rounds(context, function, kUnroll, ~0u);
}

/// The last load of a global may have died since `localize_globals` looked. Unrolling comes after
/// all else, since it multiplies what is left to do.
bool optimize_functions(Context& context) {
  const auto finds_more = [&] { return context.on(RemoveDeadStores) && localize_globals(context); };
  const bool changed = each_function<settle>(context);
  if (changed && finds_more()) each_function<settle>(context);
  if (!each_function<unroll_settled>(context)) return changed;
  if (finds_more()) each_function<optimize_function>(context);
  return true;
}

struct ModuleStep {
  std::string_view name;  // empty if its parts are reported
  bool (*run)(Context&);
  PassSet serves;  // empty for all
};

constexpr ModuleStep kModuleSteps[] = {
    {"freeze", freeze_spec_constants, {FreezeSpecConstants}},
    {"fold-spec", fold_spec_constants, {FoldSpecConstants}},
    {"legalize", legalize_hlsl, {LegalizeHlsl}},
    {"inline", inline_calls, {Inline}},
    {"dead-functions", remove_dead_functions, {RemoveDeadFunctions}},
    {"localize", localize_globals, {PrivateToLocal, RemoveDeadStores}},
    {"", optimize_functions, {}},
    {"", each_function<legalize_indices>, {}},
    {"dead-functions", remove_dead_functions, {RemoveDeadFunctions}},
    {"sink", each_function<sink>, {Sink}},
    {"dead-members", remove_dead_members, {RemoveDeadMembers}},
    {"returns", merge_returns, {MergeReturns}},
    {"kills", wrap_kills, {WrapKills}},
    {"storage-classes", fix_storage_classes, {FixStorageClasses}},
    {"interpolants", fix_interpolants, {FixInterpolants}},
    {"offsets", fold_image_offsets, {Simplify}},
    {"interlocks", merge_interlocks, {MergeInterlocks}},
    {"resource-arrays", flatten_resource_arrays, {FlattenResourceArrays}},
    {"descriptors", split_descriptors, {SplitDescriptorArrays, SplitDescriptorStructs}},
    {"images",
     each_function<reload_images>,
     {Inline, PromoteVariables, PropagateCopies, Sink, Unroll, MergeReturns, MergeInterlocks}},
    {"strip-debug", strip_debug, {StripDebug}},
    {"strip-other", strip_non_semantic, {StripNonSemantic}},
    {"duplicates", remove_duplicates, {RemoveDuplicates}},
    {"interfaces", trim_interfaces, {TrimInterfaces}},
    {"dead-globals",
     remove_dead_globals,
     {RemoveDeadGlobals, RemoveDeadConstants, RemoveDeadVariables}},
    {"forward-refs", fix_forward_references, {FixForwardReferences}},
    {"capabilities", trim_capabilities, {TrimCapabilities}},
    {"ids", compact_ids, {CompactIds}},
};

PassSet expand(Pass pass, const OptimizerOptions& options) {
  PassSet passes = {pass};
  if (pass == Simplify) return {Simplify, FoldConstants, Combine, PropagateConstants};
  if (pass == SplitDescriptors) return {SplitDescriptorArrays, SplitDescriptorStructs};
  if (pass == LegalizeHlsl) {
    passes = {LegalizeHlsl,          Simplify,       MergeInterlocks,
              FlattenResourceArrays, TrimInterfaces, FixForwardReferences};
  } else if (pass != Optimize && pass != OptimizeSize) {
    return passes;
  }
  for (auto member = unsigned(Inline); member <= unsigned(Unroll); ++member)
    passes.add(Pass(member));
  if (pass != OptimizeSize) passes.remove(RemoveDeadMembers);
  if (!options.unroll) passes.remove(Unroll);
  return passes;
}

uint64_t growth_budget(const Module& module, const OptimizerOptions& options) {
  const uint64_t size = module.inst_count();
  const auto room_below = [&](uint64_t limit) { return limit - std::min(size, limit); };
  // Growth should not use up the ids either.
  return std::min(kBaseGrowth + std::min(kGrowthPerInstruction * size, room_below(kMaxGrownSize)),
                  room_below(options.max_id_bound));
}

/// Runs one step, and tells the observers about it.
template <class Run>
bool run_step(Context& context, std::string_view name, Run run) {
  using Clock = std::chrono::steady_clock;
  const OptimizerOptions& options = context.options;
  const Arena::Scope scope(context.scratch);
  const Clock::time_point start = options.on_time ? Clock::now() : Clock::time_point();
  const bool changed = run();
  if (name.empty()) return changed;
  if (options.on_time)
    options.on_time(name, std::chrono::duration<double>(Clock::now() - start).count());
  if (changed && options.on_step && !context.failure) {
    each_function<legalize_indices>(context);
    Writer writer;
    const Result<binary::Words> words = writer.write(context.module, context.scratch);
    const Result<void> accepted = words ? options.on_step(name, *words) : words.error();
    if (!accepted) {
      context.failure = Error{concat("after the step '", name, "': ", accepted.error().to_string()),
                              {},
                              words ? ErrorCode::Stopped : words.error().code};
      context.fuel.left = 0;
    }
  }
  return changed;
}

bool run_rounds(Context& context, Function& function, unsigned awake, unsigned wanted) {
  bool changed = false;
  wanted &= (1u << std::size(kFunctionSteps)) - 1;
  for (int round = 0; round < kMaxRounds && (awake &= wanted); ++round) {
    for (size_t i = 0; i < std::size(kFunctionSteps); ++i) {
      const FunctionStep& step = kFunctionSteps[i];
      const bool runs = ((awake & wanted) >> i & 1) && context.enabled.has_any(step.serves);
      awake &= ~(1u << i);
      if (!runs || (function.blocks.size() == 1 && (1u << i & (kControl | kLoops)))) continue;
      const bool step_changed = run_step(context, step.name, [&] {
        const bool result = step.run(context, function);
        context.normalize_cfg(function);
        return result;
      });
      if (step_changed) awake |= step.wakes;
      if (std::exchange(context.simplify_again, false)) awake |= kSimplify;
      changed |= step_changed;
    }
  }
  if (awake & wanted)
    context.remark(function.inst, "there may be more to do: it took all ", kMaxRounds, " rounds");
  return changed;
}

}  // namespace

bool optimize_function(Context& context, Function& function) {
  if (!function.has_body()) return false;
  const bool changed = settle(context, function);
  return unroll_settled(context, function) || changed;
}

Result<void> run_passes(Module& module, Arena& scratch, const OptimizerOptions& options) {
  Context context = {.module = module,
                     .scratch = scratch,
                     .options = options,
                     .floats = FloatPolicy::of(module, options.fast_math, options.strict_float),
                     .fuel = {options.fuel},
                     .growth_left = growth_budget(module, options)};
  if (!options.spec_defaults.empty())
    run_step(context, "spec-defaults", [&] { return set_spec_defaults(context); });
  for (const Pass pass : options.passes) {
    context.enabled = expand(pass, options);
    for (const ModuleStep& step : kModuleSteps) {
      if (context.failure) break;
      if (step.name.empty() || context.enabled.has_any(step.serves))
        run_step(context, step.name, [&] { return step.run(context); });
    }
  }
  if (context.has_new_constants) check_array_lengths(context);
  if (context.failure) return *context.failure;
  return {};
}

}  // namespace spry::opt
