// The options of the validator and of the optimizer.
#include "handles.hpp"

spv_validator_options spvValidatorOptionsCreate() { return new spv_validator_options_t; }
void spvValidatorOptionsDestroy(spv_validator_options options) { delete options; }

void spvValidatorOptionsSetUniversalLimit(spv_validator_options options, spv_validator_limit limit,
                                          uint32_t value) {
  spry::ValidatorLimits& limits = options->rules.limits;
  switch (limit) {
    case spv_validator_limit_max_struct_members: limits.struct_members = value; break;
    case spv_validator_limit_max_struct_depth: limits.struct_depth = value; break;
    case spv_validator_limit_max_local_variables: limits.local_variables = value; break;
    case spv_validator_limit_max_global_variables: limits.global_variables = value; break;
    case spv_validator_limit_max_switch_branches: limits.switch_branches = value; break;
    case spv_validator_limit_max_function_args: limits.function_args = value; break;
    case spv_validator_limit_max_control_flow_nesting_depth:
      limits.control_flow_nesting_depth = value;
      break;
    case spv_validator_limit_max_access_chain_indexes: limits.access_chain_indexes = value; break;
    case spv_validator_limit_max_id_bound: limits.id_bound = value; break;
  }
}

void spvValidatorOptionsSetRelaxStoreStruct(spv_validator_options options, bool on) {
  options->rules.relax_struct_store = on;
}
void spvValidatorOptionsSetRelaxLogicalPointer(spv_validator_options options, bool on) {
  options->rules.relax_logical_pointer = on;
}
void spvValidatorOptionsSetBeforeHlslLegalization(spv_validator_options options, bool on) {
  options->rules.before_hlsl_legalization = options->rules.relax_logical_pointer = on;
}
void spvValidatorOptionsSetRelaxBlockLayout(spv_validator_options options, bool on) {
  options->rules.relax_block_layout = on;
}
void spvValidatorOptionsSetUniformBufferStandardLayout(spv_validator_options options, bool on) {
  options->rules.uniform_buffer_standard_layout = on;
}
void spvValidatorOptionsSetScalarBlockLayout(spv_validator_options options, bool on) {
  options->rules.scalar_block_layout = on;
}
void spvValidatorOptionsSetWorkgroupScalarBlockLayout(spv_validator_options options, bool on) {
  options->rules.workgroup_scalar_block_layout = on;
}
void spvValidatorOptionsSetSkipBlockLayout(spv_validator_options options, bool on) {
  options->rules.skip_block_layout = on;
}
void spvValidatorOptionsSetAllowLocalSizeId(spv_validator_options options, bool on) {
  options->rules.allow_localsizeid = on;
}
void spvValidatorOptionsSetAllowOffsetTextureOperand(spv_validator_options options, bool on) {
  options->rules.allow_offset_texture_operand = on;
}
void spvValidatorOptionsSetAllowVulkan32BitBitwise(spv_validator_options options, bool on) {
  options->rules.allow_vulkan_32_bit_bitwise = on;
}
void spvValidatorOptionsSetFriendlyNames(spv_validator_options, bool) {}

spv_optimizer_options spvOptimizerOptionsCreate() { return new spv_optimizer_options_t; }
void spvOptimizerOptionsDestroy(spv_optimizer_options options) { delete options; }

void spvOptimizerOptionsSetRunValidator(spv_optimizer_options options, bool on) {
  options->validates = on;
}
void spvOptimizerOptionsSetValidatorOptions(spv_optimizer_options options,
                                            spv_validator_options rules) {
  options->validator = *rules;
}
void spvOptimizerOptionsSetMaxIdBound(spv_optimizer_options options, uint32_t bound) {
  options->max_id_bound = bound;
}
void spvOptimizerOptionsSetPreserveBindings(spv_optimizer_options options, bool on) {
  options->preserve_bindings = on;
}
void spvOptimizerOptionsSetPreserveSpecConstants(spv_optimizer_options options, bool on) {
  options->preserve_spec_constants = on;
}
