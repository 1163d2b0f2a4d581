// The names of the validator's options, for the command and for the C interface.
#pragma once

#include "spry/validator.hpp"

namespace spry::capi {

struct ValidatorSwitch {
  const char* name;
  bool ValidatorOptions::*field;
  const char* help;
};

inline constexpr ValidatorSwitch kValidatorSwitches[] = {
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
    {"--lenient", &ValidatorOptions::lenient, "Only warn of faults that spirv-val accepts"},
};

struct ValidatorLimit {
  const char* name;
  uint32_t ValidatorLimits::*field;
  const char* what;
};

inline constexpr ValidatorLimit kValidatorLimits[] = {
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

}  // namespace spry::capi
