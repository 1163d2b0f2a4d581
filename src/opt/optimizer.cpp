#include "spry/optimizer.hpp"

#include <chrono>

#include "opt/pipeline.hpp"

namespace spry {
namespace {

using enum Pass;

constexpr PassInfo kPasses[] = {
    {Optimize, "-O", "All passes, for speed (the default)"},
    {OptimizeSize, "-Os", "All passes, for size"},
    {Inline, "--inline", "Inline calls"},
    {RemoveDeadFunctions, "--remove-dead-functions", "Remove uncalled functions"},
    {PrivateToLocal, "--private-to-local", "Make Private variables local"},
    {SplitAggregates, "--split-aggregates", "Split local structs and arrays"},
    {PromoteVariables, "--promote-variables", "Turn local variables into SSA values"},
    {PropagateCopies, "--propagate-copies", "Read copied arrays from their source"},
    {ForwardLoads, "--forward-loads", "Reuse loaded and stored values"},
    {NarrowLoads, "--narrow-loads", "Load only the members that are used"},
    {RemoveDeadStores, "--remove-dead-stores", "Remove stores that nothing reads"},
    {FoldConstants, "--fold-constants", "Compute operations on constants"},
    {PropagateConstants, "--propagate-constants", "Propagate values through phis"},
    {NumberValues, "--number-values", "Reuse equal computations"},
    {Combine, "--combine", "Apply algebraic identities"},
    {PruneBranches, "--prune-branches", "Fold constant branches and switches"},
    {MergeBlocks, "--merge-blocks", "Join blocks and skip empty ones"},
    {FormSelects, "--form-selects", "Turn simple branches into selects"},
    {RemoveDeadCode, "--remove-dead-code", "Remove dead instructions, components and constructs"},
    {RemoveDeadGlobals, "--remove-dead-globals", "Remove unused types, constants and variables"},
    {RemoveDeadMembers, "--remove-dead-members", "Turn unused struct members into padding"},
    {Sink, "--sink", "Move computations into the branch that uses them"},
    {Unroll, "--unroll", "Unroll loops with known trip counts"},
    {LegalizeHlsl, "--legalize-hlsl", "Make an HLSL front end's output legal, and optimize it"},
    {Simplify, "--simplify-instructions", "Fold, combine and propagate constants together"},
    {MergeReturns, "--merge-return", "Leave one return in each function"},
    {WrapKills, "--wrap-opkill", "Turn kills that a continue construct reaches into calls"},
    {RemoveDeadConstants, "--eliminate-dead-const", "Remove unused constants"},
    {RemoveDeadVariables, "--eliminate-dead-variables",
     "Remove global variables that nothing names"},
    {RemoveDuplicates, "--remove-duplicates",
     "Merge equal types, constants, decorations and capabilities"},
    {TrimInterfaces, "--remove-unused-interface-variables",
     "List only used variables in entry points"},
    {TrimCapabilities, "--trim-capabilities", "Remove unneeded capabilities and their extensions"},
    {StripDebug, "--strip-debug", "Remove names, lines, sources and debug information"},
    {StripNonSemantic, "--strip-nonsemantic", "Remove non-semantic instructions and reflection"},
    {CompactIds, "--compact-ids", "Number ids from 1, without gaps"},
    {FreezeSpecConstants, "--freeze-spec-const", "Fix specialization constants at their defaults"},
    {FoldSpecConstants, "--fold-spec-const-op-composite",
     "Fold specialization constants made of constants"},
    {SplitDescriptors, "--descriptor-scalar-replacement",
     "Split arrays and structs of descriptors"},
    {SplitDescriptorArrays, "--descriptor-array-scalar-replacement", "Split arrays of descriptors"},
    {SplitDescriptorStructs, "--descriptor-composite-scalar-replacement",
     "Split structs of descriptors"},
    {FlattenResourceArrays, "--legalize-multidim-array", "Give arrays of resources one dimension"},
    {FixStorageClasses, "--fix-storage-class", "Give derived pointers their base's storage class"},
    {FixInterpolants, "--interpolate-fixup", "Interpolate inputs, not the values loaded from them"},
    {MergeInterlocks, "--dedupe-interlock-invocation",
     "Leave one critical section in each entry point"},
    {FixForwardReferences, "--fix-opextinst-opcodes",
     "Mark extended instructions that name later ones"},
};

/// Tells `on_time` how long each phase around the passes took.
class Stopwatch {
 public:
  explicit Stopwatch(const OptimizerOptions& options) : options_(options) { restart(); }

  void restart() {
    if (options_.on_time) start_ = Clock::now();
  }
  void report(std::string_view phase) {
    if (options_.on_time)
      options_.on_time(phase, std::chrono::duration<double>(Clock::now() - start_).count());
    restart();
  }

 private:
  using Clock = std::chrono::steady_clock;
  const OptimizerOptions& options_;
  Clock::time_point start_;
};

}  // namespace

std::span<const PassInfo> all_passes() { return kPasses; }

struct Optimizer::State {
  OptimizerOptions options;
  Arena memory;
  Arena scratch;
  ir::Writer writer;
  std::vector<uint32_t> swapped;
};

Optimizer::Optimizer(OptimizerOptions options) : state_(new State{std::move(options)}) {}
Optimizer::Optimizer(Optimizer&&) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&&) noexcept = default;
Optimizer::~Optimizer() = default;

void Optimizer::release_memory() { state_.reset(new State{std::move(state_->options)}); }

Result<void> Optimizer::usable() const { return state_->options.environment.usable(); }

Result<std::vector<uint32_t>> Optimizer::run(std::span<const uint32_t> words) {
  std::vector<uint32_t> result;
  if (Result<void> done = run(words, result); !done) return done.error();
  return result;
}

Result<void> Optimizer::run(std::span<const uint32_t> words, std::vector<uint32_t>& out) {
  auto& [options, memory, scratch, writer, swapped] = *state_;
  if (Result<void> known = usable(); !known) return known.error();
  const Result<binary::Header> header = binary::read_header(words, swapped);
  if (!header) return header.error();
  if (header->bound == 0 || header->bound > options.max_id_bound) {
    return Error{
        concat("the id bound ", header->bound, " is not between 1 and ", options.max_id_bound), 3,
        header->bound ? ErrorCode::Limit : ErrorCode::Malformed};
  }

  Stopwatch stopwatch(options);
  memory.reset();
  scratch.reset();
  ir::Module module(memory, words.size());
  module.header = *header;
  if (Result<void> read = ir::read_module(module, words, scratch); !read) return read.error();
  for (ir::Function* function : module.functions) {
    if (Result<void> checked = analysis::check_dominance(module, *function, scratch); !checked)
      return checked.error();
    if (function->frozen_body.first && options.on_remark) {
      options.on_remark(
          concat("%", function->inst->id,
                 ": function left as it is: it holds or uses something that the grammar lacks"));
    }
  }
  stopwatch.report("read");

  if (Result<void> ran = opt::run_passes(module, scratch, options); !ran) return ran.error();

  stopwatch.restart();
  const Result<binary::Words> written = writer.write(module, scratch);
  if (!written) return written.error();
  if ((*written)[3] > options.max_id_bound) {
    return Error{concat("the result needs ", (*written)[3], " ids, which is over the limit of ",
                        options.max_id_bound),
                 {},
                 ErrorCode::Limit};
  }
  out.assign(written->begin(), written->end());
  if (header->swapped) binary::swap_bytes(out);
  stopwatch.report("write");
  return {};
}

}  // namespace spry
