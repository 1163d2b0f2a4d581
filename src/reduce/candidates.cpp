#include "reduce/candidates.hpp"

#include "analysis/calls.hpp"
#include "analysis/load.hpp"
#include "opt/steps.hpp"

namespace spry::reduce {
namespace {

using namespace ir;
using opt::Context;

/// A function goes with its last call, so one that has to stay keeps a call, and can be inlined.
/// That is not so if the test needs some function that is uncalled already.
template <void (*kRewrite)(Context&, Function&, Chunk&)>
void in_functions(Context& context, Chunk& chunk) {
  const bool all_are_called =
      analysis::CallGraph(context.module, context.scratch).bottom_up.size() ==
      context.module.functions.size();
  for (Function* function : context.module.functions) {
    if (!function->has_body()) continue;
    const Arena::Scope scope(context.scratch);
    kRewrite(context, *function, chunk);
    context.normalize_cfg(*function);
    repair_uses(context.module, *function);
  }
  if (all_are_called) opt::remove_dead_functions(context);
}

/// A step of the optimizer, for which each function is a site.
template <bool (*kStep)(Context&, Function&)>
void as_site(Context& context, Function& function, Chunk& chunk) {
  if (chunk.take()) kStep(context, function);
}

/// Steps of the optimizer, for which the module is the one site.
template <bool (*... kSteps)(Context&)>
void whole(Context& context, Chunk& chunk) {
  if (chunk.take()) (kSteps(context), ...);
}

void remove_loops(Context& context, Chunk& chunk) {
  in_functions<loops_to_selections>(context, chunk);
  // The constants that the rewrite passes through would outweigh its gain.
  opt::remove_dead_globals(context);
}

constexpr Step kEntryPoints[] = {{"entry points", nullptr, Part::EntryPoint}};

constexpr Step kUnused[] = {
    {"debug information", nullptr, Part::Debug},
    {"functions", whole<opt::remove_dead_functions>},
};

constexpr Step kCode[] = {
    {"functions", nullptr, Part::Function},
    {"calls", in_functions<remove_calls>},
    {"constructs", in_functions<remove_constructs>},
    {.name = "instructions", .rewrite = in_functions<remove_instructions>, .starts_halved = true},
    {"loops", remove_loops},
    {"branches", in_functions<take_first_sides>},
    {"branches", in_functions<take_last_sides>},
    {"cases", in_functions<remove_cases>},
};

constexpr Step kBlocks[] = {
    {"inlining", whole<opt::inline_calls, opt::remove_dead_functions>},
    {"switches", in_functions<as_site<opt::flatten_constructs>>},
    {"blocks", in_functions<join_blocks>},
    {"blocks", in_functions<as_site<opt::shorten_branches>>},
};

constexpr Step kValues[] = {
    {"variables", in_functions<as_site<opt::optimize_locals>>},
    {"operands", in_functions<bypass_instructions>},
    {"operands", in_functions<use_constants>},
    {"operands", in_functions<use_dominating_values>},
    {"operands", in_functions<use_undefs>},
    {"dead code", in_functions<as_site<opt::remove_dead_code>>},
    {"instructions", nullptr, Part::Code},
};

constexpr Step kDeclarations[] = {
    {"globals", nullptr, Part::Global},
    {"members", whole<opt::remove_dead_members>},
    {"constants", null_constants},
    {"globals", whole<opt::remove_dead_globals>},
    {"decorations", nullptr, Part::Decoration},
    {"capabilities", nullptr, Part::Mode},
};

constexpr Phase kPhases[] = {{kEntryPoints, false}, {kUnused, true},  {kCode, false},
                             {kBlocks, true},       {kValues, false}, {kDeclarations, true}};

}  // namespace

std::span<const Phase> all_phases() { return kPhases; }

Result<void> CandidateMaker::load(binary::Words words) {
  std::vector<binary::Damage> damage;  // it stays in every candidate
  return parsed_.salvage(words, damage);
}

std::vector<uint32_t> CandidateMaker::apply(const Step& step, Chunk& chunk) {
  std::vector<uint32_t> words =
      step.rewrite ? through_ir(step, chunk) : drop(parsed_, step.part, chunk);
  if (parsed_.header().swapped) binary::swap_bytes(words);
  return words;
}

std::vector<uint32_t> CandidateMaker::round_trip() {
  Chunk none(0, 0);
  return apply({"", whole<opt::remove_dead_functions>}, none);
}

std::vector<uint32_t> CandidateMaker::through_ir(const Step& step, Chunk& chunk) {
  memory_.reset();
  scratch_.reset();
  Module module(memory_, parsed_.words().size());
  if (!analysis::load_module(module, parsed_.words(), scratch_, binary::kDefaultMaxIdBound))
    return {};

  const OptimizerOptions options;
  Context context = {.module = module,
                     .scratch = scratch_,
                     .options = options,
                     .floats = FloatPolicy::of(module, false, true),
                     .growth_left = module.inst_count(),
                     .enabled = {Pass::Inline, Pass::SplitAggregates, Pass::PromoteVariables}};
  step.rewrite(context, chunk);
  module.keeps_ids = true;
  const Result<binary::Words> words = writer_.write(module, scratch_);
  return words ? std::vector(words->begin(), words->end()) : std::vector<uint32_t>();
}

}  // namespace spry::reduce
