#include "capi/flags.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "support/strings.hpp"

namespace spry::capi {
namespace {

constexpr std::string_view kTargetEnv = "--target-env";
constexpr std::string_view kLevel = "--level";

struct Switch {
  std::string_view flag;
  std::function<void()> apply;
};

template <class T>
Switch sets(std::string_view flag, T& option, T value) {
  return {flag, [&option, value] { option = value; }};
}

Switch sets(std::string_view flag, bool& option) { return sets(flag, option, true); }

/// Takes the next word off `rest`; empty at the end.
std::string_view next_word(std::string_view& rest) {
  constexpr std::string_view kSeparators = " \t\r\n=";
  rest.remove_prefix(std::min(rest.find_first_not_of(kSeparators), rest.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(kSeparators));
  rest.remove_prefix(word.size());
  return word;
}

Error unknown_flag(std::string_view flag, const std::vector<Switch>& switches) {
  std::string message = concat("unknown flag '", flag, "'; the flags are ", kTargetEnv, " ENV");
  for (const Switch& known : switches) append(message, ", ", known.flag);
  return {message};
}

/// `environment` may be optional.
template <class Target>
Result<void> parse(std::string_view flags, Target& environment,
                   const std::vector<Switch>& switches) {
  for (std::string flag(next_word(flags)); !flag.empty(); flag = next_word(flags)) {
    if (flag == kLevel) append(flag, ' ', next_word(flags));  // each value is a switch
    if (flag == kTargetEnv) {
      const Environment named(next_word(flags));
      if (auto usable = named.usable(); !usable) return usable;
      environment = named;
      continue;
    }
    const auto found = std::find_if(switches.begin(), switches.end(),
                                    [&](const Switch& known) { return known.flag == flag; });
    if (found == switches.end()) return unknown_flag(flag, switches);
    found->apply();
  }
  return {};
}

std::vector<Switch> optimizer_switches(OptimizerOptions& options) {
  return {
      sets("--strict-float", options.strict_float),
      sets("--no-unroll", options.unroll, false),
      sets("--preserve-bindings", options.preserve_bindings),
      sets("--preserve-interface", options.preserve_interface),
      sets("--preserve-spec-constants", options.preserve_spec_constants),
  };
}

}  // namespace

Result<void> parse_flags(std::string_view flags, OptimizerOptions& options) {
  std::vector<Switch> switches = optimizer_switches(options);
  std::vector<Pass> passes;
  for (const PassInfo& info : all_passes()) {
    switches.push_back({info.flag, [&passes, pass = info.pass] { passes.push_back(pass); }});
  }
  Result<void> parsed = parse(flags, options.environment, switches);
  if (!passes.empty()) options.passes = passes;
  return parsed;
}

Result<void> parse_flags(std::string_view flags, SpecializerOptions& options) {
  std::vector<Switch> switches = optimizer_switches(options.optimizer);
  switches.insert(switches.end(), {
                                      sets("--level prune", options.level, SpecializeLevel::Prune),
                                      sets("--level full", options.level, SpecializeLevel::Full),
                                      sets("--keep-unset", options.keep_unset),
                                      sets("--strip-debug", options.strip_debug),
                                  });
  return parse(flags, options.optimizer.environment, switches);
}

Result<void> parse_flags(std::string_view flags, ValidatorOptions& options) {
  return parse(flags, options.environment,
               {
                   sets("--relax-block-layout", options.relax_block_layout),
                   sets("--uniform-buffer-standard-layout", options.uniform_buffer_standard_layout),
                   sets("--scalar-block-layout", options.scalar_block_layout),
                   sets("--workgroup-scalar-block-layout", options.workgroup_scalar_block_layout),
                   sets("--skip-block-layout", options.skip_block_layout),
                   sets("--relax-logical-pointer", options.relax_logical_pointer),
                   sets("--relax-struct-store", options.relax_struct_store),
                   sets("--before-hlsl-legalization", options.before_hlsl_legalization),
                   sets("--allow-localsizeid", options.allow_localsizeid),
                   sets("--allow-offset-texture-operand", options.allow_offset_texture_operand),
                   sets("--allow-vulkan-32-bit-bitwise", options.allow_vulkan_32_bit_bitwise),
               });
}

Result<void> parse_flags(std::string_view flags, AssemblerOptions& options) {
  return parse(flags, options.environment,
               {sets("--preserve-numeric-ids", options.preserve_numeric_ids)});
}

Result<void> parse_flags(std::string_view flags, DisassemblerOptions& options) {
  return parse(flags, options.environment,
               {
                   sets("--readable", options.form, TextForm::Readable),
                   sets("--raw-id", options.raw_ids),
                   sets("--no-header", options.header, false),
                   sets("--no-indent", options.indent, false),
                   sets("--nested-indent", options.nested_indent),
                   sets("--reorder-blocks", options.reorder_blocks),
                   sets("--comment", options.comments),
                   sets("--offsets", options.offsets),
                   sets("--color", options.color),
               });
}

}  // namespace spry::capi
