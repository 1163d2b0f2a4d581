// The table of options: each flag's name, value, help and effect.
#include <algorithm>

#include "options/spirv_opt.hpp"
#include "options/values.hpp"
#include "spry/diff.hpp"
#include "spry/linker.hpp"
#include "spry/options.hpp"
#include "spry/pipeline.hpp"
#include "spry/reducer.hpp"
#include "spry/reflection.hpp"
#include "spry/specializer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"

namespace spry {
namespace {

using options::next_word;
using options::wrong;

Flag::Action clears(bool& option) {
  return [&option] { option = false; };
}

/// `environment` may be optional.
template <class Target>
Flag target_env(Target& environment, std::string_view help = "The target environment") {
  return {"--target-env", "ENV", help, [&environment](std::string_view name) -> Result<void> {
            const Environment named(name);
            if (Result<void> known = named.usable(); !known) return wrong(known.error().message);
            environment = named;
            return {};
          }};
}

Flag max_id_bound(uint32_t& bound) {
  return {"--max-id-bound", "N", "The limit on the id bound", &bound};
}

/// `name` is a pass's flag, with or without its two dashes.
Result<void> add_pass(std::string_view name, std::vector<Pass>& passes) {
  if (name.starts_with("--")) name.remove_prefix(2);
  for (const PassInfo& info : all_passes()) {
    if (!info.flag.starts_with("--") || info.flag.substr(2) != name) continue;
    passes.push_back(info.pass);
    return {};
  }
  std::vector<std::string_view> names;
  for (const PassInfo& info : all_passes()) {
    if (info.flag.starts_with("--")) names.push_back(info.flag.substr(2));
  }
  return unknown_name("pass", name, names);
}

Result<void> add_foreign(const options::ForeignFlag& flag, std::string_view value,
                         std::vector<Pass>& passes) {
  if (!flag.refusal.empty()) return wrong(flag.name, " is not supported: ", flag.refusal);
  if (!value.empty()) return wrong(flag.name, " takes no value");
  for (std::string_view rest = flag.passes; !rest.empty();) {
    if (Result<void> added = add_pass(next_word(rest), passes); !added) return added;
  }
  return {};
}

Result<void> add_loop_flag(const options::LoopFlag& flag, std::string_view value,
                           OptimizerOptions& options) {
  if (flag.takes_number && options::read_count(value).value_or(0) == 0)
    return wrong(flag.name, " takes a positive number, as in ", flag.name, "=4");
  if (!flag.takes_number && !value.empty()) return wrong(flag.name, " takes no value");
  options.left_to_driver.emplace_back(flag.name);
  return {};
}

/// `list` is "ID:VALUE ID:VALUE ...".
Result<void> add_spec_defaults(std::string_view list, OptimizerOptions& options) {
  constexpr std::string_view kName = "--set-spec-const-default-value";
  // Defaults are set before all passes.
  if (std::count(options.passes.begin(), options.passes.end(), Pass::FreezeSpecConstants))
    return wrong(kName, " has no effect after --freeze-spec-const; put it first");
  for (std::string_view pair; !(pair = next_word(list)).empty();) {
    const size_t colon = std::min(pair.find(':'), pair.size());
    const std::optional<uint64_t> id = options::read_count(pair.substr(0, colon));
    if (!id || *id > UINT32_MAX || colon + 1 >= pair.size())
      return wrong(kName, " takes ID:VALUE, not '", pair, "'");
    options.spec_defaults.push_back({uint32_t(*id), std::string(pair.substr(colon + 1))});
  }
  return {};
}

/// Those that the specializer and pipelines have too.
void add_optimizer_settings(std::vector<Flag>& flags, OptimizerOptions& options) {
  const Flag settings[] = {
      {"--skip-pass", "NAME", "Leave a pass, such as inline, out of the recipes",
       [&options](std::string_view name) { return add_pass(name, options.skipped); }},
      {"--fast-math", "", "Make the floating-point rewrites that Vulkan allows",
       &options.fast_math},
      {"--strict-float", "", "Keep floats bit for bit, whatever --fast-math or the module allows",
       &options.strict_float},
      {"--no-unroll", "", "Leave loops rolled in the recipes", clears(options.unroll)},
      {"--preserve-bindings", "", "Keep unused resources and their members",
       &options.preserve_bindings},
      {"--preserve-interface", "", "Keep unused interface variables", &options.preserve_interface},
      {"--preserve-spec-constants", "", "Keep unused specialization constants",
       &options.preserve_spec_constants},
      {"--fuel", "N", "Stop after N rewrites, to bisect a fault", &options.fuel},
      target_env(options.environment),
      max_id_bound(options.max_id_bound),
  };
  flags.insert(flags.end(), std::begin(settings), std::end(settings));
}

Result<void> set_level(std::string_view name, SpecializeLevel& level) {
  if (name != "prune" && name != "full")
    return wrong("unknown level '", name, "'; the choices are prune and full");
  level = name == "prune" ? SpecializeLevel::Prune : SpecializeLevel::Full;
  return {};
}

Flag::Action chooses(TextForm& form, TextForm chosen) {
  return [&form, chosen] { form = chosen; };
}

}  // namespace

std::vector<Flag> flags_of(OptimizerOptions& options) {
  std::vector<Pass>& passes = options.passes;
  std::vector<Flag> flags;
  flags.reserve(all_passes().size() + std::size(options::kForeignFlags) + 32);
  for (const PassInfo& info : all_passes()) {
    // Such a flag is another one with a value.
    if (info.flag.find('=') == std::string_view::npos)
      flags.push_back(options::flag_of(info, options));
  }
  flags.insert(
      flags.end(),
      {
          {"--set-spec-const-default-value", "LIST", "New defaults, as \"ID:VALUE ID:VALUE\"",
           [&](std::string_view list) { return add_spec_defaults(list, options); }},
          {"--entry-point", "NAME", "Remove the other entry points", &options.entry_point},
      });
  add_optimizer_settings(flags, options);
  for (const options::ForeignFlag& flag : options::kForeignFlags) {
    flags.push_back({flag.name, "", "",
                     [&](std::string_view value) { return add_foreign(flag, value, passes); }});
  }
  for (const options::LoopFlag& flag : options::kLoopFlags) {
    flags.push_back({flag.name, "", "",
                     [&](std::string_view value) { return add_loop_flag(flag, value, options); }});
  }
  return flags;
}

template <>
Result<OptimizerOptions> options_from_flags(std::string_view text) {
  OptimizerOptions options = {.passes = {}};
  if (const Result<void> set = apply_flags(text, flags_of(options)); !set) return set.error();
  if (options.passes.empty() && options.spec_defaults.empty()) options.passes = {Pass::Optimize};
  return options;
}

std::vector<Flag> flags_of(SpecializerOptions& options) {
  std::vector<Flag> flags = {
      {"--level", "prune|full", "Only remove what dies, or optimize too (default: full)",
       [&](std::string_view name) { return set_level(name, options.level); }},
      {"--keep-unset", "", "Leave constants without a value specializable", &options.keep_unset},
      {"--strip-debug", "", "Leave out names and other debug information", &options.strip_debug},
  };
  add_optimizer_settings(flags, options.optimizer);
  return flags;
}

std::vector<Flag> flags_of(PipelineOptions& options) {
  std::vector<Pass>& passes = options.optimizer.passes;
  std::vector<Flag> flags = {
      {"-Os", "", "Optimize each stage for size, not for speed",
       [&] { std::replace(passes.begin(), passes.end(), Pass::Optimize, Pass::OptimizeSize); }},
      {"--strip-debug", "", "Leave out names and other debug information",
       [&] { passes.push_back(Pass::StripDebug); }},
      {"--keep-constants", "", "Do not move constant outputs into the next stage",
       clears(options.move_constants)},
  };
  add_optimizer_settings(flags, options.optimizer);
  return flags;
}

std::vector<Flag> flags_of(ValidatorOptions& options) {
  ValidatorLimits& limits = options.limits;
  return {
      target_env(options.environment),
      {"--max-errors", "N", "Errors to report for a module", &options.max_errors},
      {"--relax-block-layout", "",
       "Align vectors in blocks as their components (default from Vulkan 1.1)",
       &options.relax_block_layout},
      {"--uniform-buffer-standard-layout", "", "Lay out uniform buffers as storage buffers",
       &options.uniform_buffer_standard_layout},
      {"--scalar-block-layout", "", "Allow the scalar layout", &options.scalar_block_layout},
      {"--workgroup-scalar-block-layout", "", "Allow the scalar layout in Workgroup blocks",
       &options.workgroup_scalar_block_layout},
      {"--skip-block-layout", "", "Allow any offsets and strides", &options.skip_block_layout},
      {"--relax-logical-pointer", "", "Let logical pointers be stored, passed and returned freely",
       &options.relax_logical_pointer},
      {"--relax-struct-store", "", "Let a structure be stored as another with the same layout",
       &options.relax_struct_store},
      {"--before-hlsl-legalization", "", "Allow what legalization removes from a front end's HLSL",
       &options.before_hlsl_legalization},
      {"--allow-localsizeid", "", "Allow LocalSizeId before Vulkan 1.3",
       &options.allow_localsizeid},
      {"--allow-offset-texture-operand", "",
       "In Vulkan, allow the Offset operand outside of gathers",
       &options.allow_offset_texture_operand},
      {"--allow-vulkan-32-bit-bitwise", "", "In Vulkan, allow bit-field instructions on any width",
       &options.allow_vulkan_32_bit_bitwise},
      {"--lenient", "", "Only warn of faults that spirv-val accepts", &options.lenient},
      {"--max-struct-members", "N", "The limit on a structure's members", &limits.struct_members},
      {"--max-struct-depth", "N", "The limit on the nesting of structures", &limits.struct_depth},
      {"--max-local-variables", "N", "The limit on local variables", &limits.local_variables},
      {"--max-global-variables", "N", "The limit on global variables", &limits.global_variables},
      {"--max-switch-branches", "N", "The limit on a switch's cases", &limits.switch_branches},
      {"--max-function-args", "N", "The limit on a function's parameters", &limits.function_args},
      {"--max-control-flow-nesting-depth", "N", "The limit on the nesting of constructs",
       &limits.control_flow_nesting_depth},
      {"--max-access-chain-indexes", "N", "The limit on indices", &limits.access_chain_indexes},
      max_id_bound(limits.id_bound),
  };
}

std::vector<Flag> flags_of(ReducerOptions& options) {
  std::vector<Flag> flags = {{"--keep-defined", "",
                              "Reject candidates that bring undefined behaviour or never end",
                              &options.keep_defined}};
  for (const Flag& flag : flags_of(options.rules)) flags.push_back(flag);
  return flags;
}

std::vector<Flag> flags_of(LinkerOptions& options) {
  const Flag::Reader variants = [](std::string_view) -> Result<void> {
    return wrong("the --fnvar flags are not supported: spry does not make function variants");
  };
  return {
      {"--create-library", "", "Keep the exports, so that the result can be linked again",
       &options.create_library},
      {"--allow-partial-linkage", "", "Leave an import that nothing exports",
       &options.allow_partial_linkage},
      {"--allow-pointer-mismatch", "",
       "Cast pointer arguments to the types that their function has",
       &options.allow_pointer_mismatch},
      {"--use-highest-version", "", "Take inputs of several SPIR-V versions",
       &options.use_highest_version},
      target_env(options.environment),
      max_id_bound(options.max_id_bound),
      {"--verify-ids", "", "", Flag::Action([] {})},  // they are always checked
      {"--fnvar-targets", "", "", variants},
      {"--fnvar-architectures", "", "", variants},
      {"--fnvar-capabilities", "", "", variants},
  };
}

std::vector<Flag> flags_of(DiffOptions& options) {
  return {
      {"--readable", "", "Print the readable IL", &options.readable},
      {"--raw-id", "", "Print ids as numbers, not names", &options.raw_ids},
      {"--context", "N", "Unchanged lines around each change (default: 3)", &options.context},
      {"--whole", "", "Print all unchanged lines", &options.whole},
      {"--color", "", "Print in colour", &options.color},
  };
}

std::vector<Flag> flags_of(ReflectorOptions& options) {
  return {{"--set", "ID=VALUE", "Give the sizes for this value of a constant, by SpecId or by name",
           &options.settings}};
}

std::vector<Flag> flags_of(AssemblerOptions& options) {
  return {
      target_env(options.environment,
                 "Use this environment's SPIR-V version (default: the text's own, or 1.6)"),
      {"--preserve-numeric-ids", "", "Make %12 the id 12; named ids fill the gaps",
       &options.preserve_numeric_ids},
  };
}

std::vector<Flag> flags_of(DisassemblerOptions& options) {
  return {
      {"--readable", "", "Print the readable IL", chooses(options.form, TextForm::Readable)},
      {"--cfg", "", "Print the control-flow graph for Graphviz",
       chooses(options.form, TextForm::Graph)},
      {"--raw-id", "", "Print ids as numbers, not names", &options.raw_ids},
      {"--no-header", "", "Leave out the header comment", clears(options.header)},
      {"--no-indent", "", "Do not align the opcodes", clears(options.indent)},
      {"--nested-indent", "", "Indent blocks by their nesting in structured control flow",
       &options.nested_indent},
      {"--reorder-blocks", "", "List blocks in structured order", &options.reorder_blocks},
      {"--comment", "", "Add section titles, and decorations beside their targets",
       &options.comments},
      {"--offsets", "", "Add each instruction's offset in bytes", &options.offsets},
      {"--color", "", "Print in colour", &options.color},
      {"--handle-unknown-opcodes", "", "Do not count an unknown instruction as an error",
       &options.allow_unknown},
      target_env(options.environment, "Report a module that is too new for this environment"),
  };
}

}  // namespace spry
