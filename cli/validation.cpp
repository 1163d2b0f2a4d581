#include "validation.hpp"

#include "files.hpp"
#include "support/strings.hpp"

namespace spry::cli {
namespace {

struct Switch {
  const char* name;
  bool ValidatorOptions::*field;
  const char* help;
};

constexpr Switch kSwitches[] = {
    {"--relax-block-layout", &ValidatorOptions::relax_block_layout,
     "Align vectors in blocks as their components (default from Vulkan 1.1)"},
    {"--uniform-buffer-standard-layout", &ValidatorOptions::uniform_buffer_standard_layout,
     "Lay out uniform buffers as storage buffers"},
    {"--scalar-block-layout", &ValidatorOptions::scalar_block_layout, "Allow the scalar layout"},
    {"--workgroup-scalar-block-layout", &ValidatorOptions::workgroup_scalar_block_layout,
     "Allow the scalar layout in Workgroup blocks"},
    {"--skip-block-layout", &ValidatorOptions::skip_block_layout, "Allow any offsets and strides"},
    {"--relax-logical-pointer", &ValidatorOptions::relax_logical_pointer,
     "Let logical pointers be stored, passed and returned freely"},
    {"--relax-struct-store", &ValidatorOptions::relax_struct_store,
     "Let a structure be stored as another with the same layout"},
    {"--before-hlsl-legalization", &ValidatorOptions::before_hlsl_legalization,
     "Allow what legalization removes from a front end's HLSL"},
    {"--allow-localsizeid", &ValidatorOptions::allow_localsizeid,
     "Allow LocalSizeId before Vulkan 1.3"},
    {"--allow-offset-texture-operand", &ValidatorOptions::allow_offset_texture_operand,
     "In Vulkan, allow the Offset operand outside of gathers"},
    {"--allow-vulkan-32-bit-bitwise", &ValidatorOptions::allow_vulkan_32_bit_bitwise,
     "In Vulkan, allow bit-field instructions on any width"},
};

struct Limit {
  const char* name;
  uint32_t ValidatorLimits::*field;
  const char* what;
};

constexpr Limit kLimits[] = {
    {"--max-struct-members", &ValidatorLimits::struct_members, "a structure's members"},
    {"--max-struct-depth", &ValidatorLimits::struct_depth, "the nesting of structures"},
    {"--max-local-variables", &ValidatorLimits::local_variables, "a function's variables"},
    {"--max-global-variables", &ValidatorLimits::global_variables, "global variables"},
    {"--max-switch-branches", &ValidatorLimits::switch_branches, "a switch's cases"},
    {"--max-function-args", &ValidatorLimits::function_args, "a function's parameters"},
    {"--max-control-flow-nesting-depth", &ValidatorLimits::control_flow_nesting_depth,
     "the nesting of constructs"},
    {"--max-access-chain-indexes", &ValidatorLimits::access_chain_indexes, "indices"},
    {"--max-id-bound", &ValidatorLimits::id_bound, "the id bound"},
};

}  // namespace

ValidationFlags::ValidationFlags()
    : environment_(switches_.environment.name()), max_errors_(switches_.max_errors) {
  for (const Limit& limit : kLimits) limits_.push_back(switches_.limits.*limit.field);
}

std::vector<Option> ValidationFlags::options() {
  std::vector<Option> options = {
      {"--target-env", "ENV", concat("The target environment (default: ", environment_, ")"),
       &environment_},
      {"--max-errors", "N", concat("Errors to report for a module (default: ", max_errors_, ")"),
       &max_errors_}};
  for (const Switch& each : kSwitches)
    options.push_back({each.name, "", each.help, &(switches_.*each.field)});
  for (size_t i = 0; i < limits_.size(); ++i) {
    options.push_back({kLimits[i].name, "N",
                       concat("The limit on ", kLimits[i].what, " (default: ", limits_[i], ")"),
                       &limits_[i]});
  }
  return options;
}

Result<ValidatorOptions> ValidationFlags::settle() const {
  ValidatorOptions options = switches_;
  options.environment = Environment(environment_);
  if (const Result<void> usable = options.environment.usable(); !usable) return usable.error();
  if (max_errors_ == 0 || max_errors_ > UINT32_MAX)
    return Error{concat("--max-errors takes a number from 1 to ", UINT32_MAX)};
  options.max_errors = uint32_t(max_errors_);
  for (size_t i = 0; i < limits_.size(); ++i) {
    if (limits_[i] > UINT32_MAX) return Error{concat(kLimits[i].name, " is at most ", UINT32_MAX)};
    options.limits.*kLimits[i].field = uint32_t(limits_[i]);
  }
  return options;
}

std::string render(const std::string& path, const Validation& validation) {
  std::string out;
  for (const ValidationError& error : validation.errors) {
    append(out, out.empty() ? "" : "\nspry: error: ", located(path, Error{error.to_string()}));
  }
  if (validation.truncated)
    append(out, "\nspry: error: ", located(path, Error{"and more; see --max-errors"}));
  return out;
}

Result<void> check_module(Validator& validator, const std::string& path,
                          std::span<const uint32_t> words) {
  const Validation validation = validator.run(words);
  if (validation) return {};
  return Error{render(path, validation)};
}

}  // namespace spry::cli
