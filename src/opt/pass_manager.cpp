// The pass manager: runs the steps of pass_table.hpp that the passes need, and tells the observers.
#include "opt/pass_manager.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "analysis/check_ir.hpp"
#include "opt/pass_table.hpp"

namespace spry::opt {
namespace {

using namespace ir;
using table::kCautiousPasses;
using table::kSteps;

/// Rounds of the steps on one function. A loop whose bound shows only after unrolling takes one.
constexpr int kMaxRounds = 24;
/// Inlining and unrolling may add this many instructions, and this many for each that there was.
constexpr uint64_t kBaseGrowth = 1 << 18;
constexpr uint64_t kGrowthPerInstruction = 64;
/// The second part stops at a module of this size, which keeps memory under a gigabyte.
constexpr uint64_t kMaxGrownSize = 1 << 21;

#ifdef NDEBUG
constexpr bool kChecksIr = false;
#else
constexpr bool kChecksIr = true;
#endif

constexpr size_t kPassCount = [] {
  size_t count = std::size(kCautiousPasses);
  for (const Step& step : kSteps) {
    for (const PassRow& row : step.passes) count += !row.flag.empty();
  }
  return count;
}();

/// What the table says, by pass and by step.
struct Index {
  PassInfo passes[kPassCount] = {};
  PassSet parts[kPassCount];  // of a recipe, with itself
  PassSet cautious;
  PassSet serves[std::size(kSteps)];  // the passes that need the step
  /// For each pass, the steps outside the rounds that it may need.
  uint8_t steps[kPassCount][std::size(kSteps)] = {};
  uint8_t step_counts[kPassCount] = {};
  size_t rounds_begin = 0;  // the steps that run in rounds lie together
  size_t rounds_end = 0;
};

constexpr Index kIndex = [] {
  Index index;
  for (size_t i = 0; i < std::size(kSteps); ++i) {
    index.serves[i] = kSteps[i].also_for;
    if (kSteps[i].does && !index.rounds_begin) index.rounds_begin = i;
    if (kSteps[i].does) index.rounds_end = i + 1;
    for (const PassRow& row : kSteps[i].passes) {
      if (row.flag.empty()) continue;
      index.passes[size_t(row.pass)] = {row.pass, row.flag, row.summary};
      index.serves[i].add(row.pass);
      for (size_t whole = 0; whole < kPassCount; ++whole) {
        if (Pass(whole) == row.pass || row.recipes.has(Pass(whole)))
          index.parts[whole].add(row.pass);
      }
    }
  }
  for (const CautiousPass& row : kCautiousPasses) {
    index.passes[size_t(row.info.pass)] = row.info;
    index.parts[size_t(row.info.pass)] = row.parts;
    index.parts[size_t(row.info.pass)].add(row.info.pass);
    index.cautious.add(row.info.pass);
  }
  for (size_t pass = 0; pass < kPassCount; ++pass) {
    for (size_t i = 0; i < std::size(kSteps); ++i) {
      if (!kSteps[i].does && (kSteps[i].name.empty() || index.parts[pass].has_any(index.serves[i])))
        index.steps[pass][index.step_counts[pass]++] = uint8_t(i);
    }
  }
  return index;
}();
static_assert(std::none_of(kIndex.passes, kIndex.passes + kPassCount,
                           [](const PassInfo& info) { return info.flag.empty(); }),
              "each Pass needs one row");

PassSet parts_of(Pass pass, const OptimizerOptions& options) {
  PassSet parts = kIndex.parts[size_t(pass)];
  if (!kIndex.cautious.has(pass)) {
    if (!options.unroll) parts.remove(Pass::Unroll);
    for (const Pass skipped : options.skipped) parts.remove(skipped);
  }
  parts.add(pass);
  return parts;
}

PassSet passes_in(std::span<const Pass> rest, std::span<const OptimizerOptions> following) {
  PassSet passes;
  for (const Pass pass : rest) passes.add(pass);
  for (const OptimizerOptions& options : following) {
    for (const Pass pass : options.passes) passes.add(pass);
  }
  return passes;
}

uint64_t growth_budget(const Module& module, const OptimizerOptions& options) {
  const uint64_t size = module.inst_count();
  const auto room_below = [&](uint64_t limit) { return limit - std::min(size, limit); };
  // Growth should not use up the ids either.
  return std::min(kBaseGrowth + std::min(kGrowthPerInstruction * size, room_below(kMaxGrownSize)),
                  room_below(options.max_id_bound));
}

bool each_function(Context& context, bool (*run)(Context&, Function&)) {
  bool changed = false;
  for (Function* function : context.module.functions) {
    const Arena::Scope scope(context.scratch);
    if (function->has_body()) changed |= run(context, *function);
  }
  return changed;
}

/// Checks one function, or else all.
Result<void> check_ir(Context& context, const Step& step, Function* function) {
  Module& module = context.module;
  for (const Function* each : function ? std::span(&function, 1) : std::span(module.functions)) {
    Result<void> checked = analysis::check_function(module, *each, context.scratch);
    if (checked && step.does == kDeadCode)
      checked = analysis::check_use_counts(module, *each, context.scratch);
    if (!checked) return Error{"the IR is broken: " + checked.error().message};
  }
  return {};
}

Result<void> show_module(Context& context, const Step& step) {
  each_function(context, legalize_indices);
  Writer writer;
  const Result<binary::Words> words = writer.write(context.module, context.scratch);
  if (!words) return words.error();
  const Result<void> accepted = context.options.on_step(step.name, *words);
  return accepted ? accepted : Error{accepted.error().to_string(), {}, ErrorCode::Stopped};
}

/// Runs one step, on one function or else on the module, and tells the observers about it.
bool run_step(Context& context, const Step& step, Function* function = nullptr) {
  using Clock = std::chrono::steady_clock;
  const OptimizerOptions& options = context.options;
  const Arena::Scope scope(context.scratch);
  const Clock::time_point start = options.on_time ? Clock::now() : Clock::time_point();
  const bool changed = function             ? step.run.on_function(context, *function)
                       : step.run.on_module ? step.run.on_module(context)
                                            : each_function(context, step.run.on_function);
  if (function && !function->cfg_valid) context.normalize_cfg(*function);
  if (step.name.empty()) return changed;
  if (options.on_time)
    options.on_time(step.name, std::chrono::duration<double>(Clock::now() - start).count());
  if (!changed || context.failure || (!kChecksIr && !options.on_step)) return changed;

  Result<void> accepted;
  if (kChecksIr) accepted = check_ir(context, step, function);
  if (accepted && options.on_step) accepted = show_module(context, step);
  if (!accepted) {
    context.failure = accepted.error();
    context.failure->message.insert(0, concat("after the step '", step.name, "': "));
    context.fuel.left = 0;
  }
  return true;
}

/// `awake` is the work to begin with, and `wanted` all that may be done.
bool run_rounds(Context& context, Function& function, unsigned awake, unsigned wanted) {
  bool changed = false;
  for (int round = 0; round < kMaxRounds && (awake & wanted); ++round) {
    unsigned due = 0;  // woken since the round last came by its steps
    for (size_t i = kIndex.rounds_begin; i < kIndex.rounds_end; ++i) {
      const Step& step = kSteps[i];
      due |= awake & wanted & step.does;
      awake &= ~step.does;
      if (!(due & step.does) || !context.enabled.has_any(kIndex.serves[i]) ||
          (function.blocks.size() == 1 && (step.does & (kControl | kLoops))))
        continue;
      if (run_step(context, step, &function)) {
        awake |= step.wakes;
        changed = true;
      }
      if (std::exchange(context.simplify_again, false)) awake |= kSimplify;
    }
  }
  if (awake & wanted)
    context.remark(function.inst, "there may be more to do: it took all ", kMaxRounds, " rounds");
  return changed;
}

bool settle(Context& context, Function& function) {
  return run_rounds(context, function, kAllWork, kAllWork & ~kUnroll);
}

bool unroll_settled(Context& context, Function& function) {
  return function.has_loops && run_rounds(context, function, kUnroll, kAllWork);
}

}  // namespace

bool optimize_function(Context& context, Function& function) {
  if (!function.has_body()) return false;
  const bool changed = settle(context, function);
  return unroll_settled(context, function) || changed;
}

// The last load of a global may have died since `localize_globals` looked. Unrolling comes after
// all else, since it multiplies what is left to do.
bool optimize_functions(Context& context) {
  const auto finds_more = [&] {
    return context.on(Pass::RemoveDeadStores) && localize_globals(context);
  };
  const bool changed = each_function(context, settle);
  if (changed && finds_more()) each_function(context, settle);
  if (!each_function(context, unroll_settled)) return changed;
  if (finds_more()) each_function(context, optimize_function);
  return true;
}

Result<void> run_passes(Module& module, Arena& scratch, const OptimizerOptions& options,
                        std::span<const OptimizerOptions> following) {
  Context context = {.module = module,
                     .scratch = scratch,
                     .options = options,
                     .floats = FloatPolicy::of(module, options.fast_math, options.strict_float),
                     .fuel = {options.fuel},
                     .growth_left = growth_budget(module, options)};
  for (const std::string& flag : options.left_to_driver) {
    if (options.on_warning)
      options.on_warning(flag + " does nothing: spry leaves the tuning of loops to the driver");
  }
  if (!options.entry_point.empty()) run_step(context, {"entry-point", select_entry_point});
  if (!options.spec_defaults.empty()) run_step(context, {"spec-defaults", set_spec_defaults});
  const std::span<const Pass> passes = options.passes;
  for (const Pass& pass : passes) {
    if (size_t(pass) >= kPassCount)
      return Error{concat("there is no pass ", unsigned(pass)), {}, ErrorCode::Argument};
    context.enabled = parts_of(pass, options);
    context.running = pass;
    context.later = passes_in(passes.subspan(size_t(&pass - passes.data()) + 1), following);
    context.repetition = size_t(std::count(passes.data(), &pass, pass));
    for (const size_t i : std::span(kIndex.steps[size_t(pass)], kIndex.step_counts[size_t(pass)])) {
      if (!context.failure && (kSteps[i].name.empty() || context.enabled.has_any(kIndex.serves[i])))
        run_step(context, kSteps[i]);
    }
  }
  if (context.has_new_constants) check_array_lengths(context);
  if (context.failure) return *context.failure;
  return {};
}

}  // namespace spry::opt

std::span<const spry::PassInfo> spry::all_passes() { return opt::kIndex.passes; }
