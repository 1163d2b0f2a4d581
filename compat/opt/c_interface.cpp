// The optimizer's C functions, over spvtools::Optimizer.
#include "handles.hpp"
#include "spirv-tools/optimizer.hpp"

struct spv_optimizer_t : spvtools::Optimizer {
  using Optimizer::Optimizer;
};

spv_optimizer_t* spvOptimizerCreate(spv_target_env env) { return new spv_optimizer_t(env); }
void spvOptimizerDestroy(spv_optimizer_t* optimizer) { delete optimizer; }

void spvOptimizerSetMessageConsumer(spv_optimizer_t* optimizer, spv_message_consumer consumer) {
  optimizer->SetMessageConsumer([consumer](spv_message_level_t level, const char* source,
                                           const spv_position_t& position, const char* message) {
    if (consumer) consumer(level, source, &position, message);
  });
}

void spvOptimizerRegisterLegalizationPasses(spv_optimizer_t* optimizer) {
  optimizer->RegisterLegalizationPasses();
}
void spvOptimizerRegisterPerformancePasses(spv_optimizer_t* optimizer) {
  optimizer->RegisterPerformancePasses();
}
void spvOptimizerRegisterSizePasses(spv_optimizer_t* optimizer) { optimizer->RegisterSizePasses(); }

bool spvOptimizerRegisterPassFromFlag(spv_optimizer_t* optimizer, const char* flag) {
  return optimizer->RegisterPassFromFlag(flag);
}

bool spvOptimizerRegisterPassesFromFlags(spv_optimizer_t* optimizer, const char** flags,
                                         const size_t flag_count) {
  return optimizer->RegisterPassesFromFlags(std::vector<std::string>(flags, flags + flag_count));
}

bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(spv_optimizer_t* optimizer,
                                                                    const char** flags,
                                                                    const size_t flag_count) {
  return optimizer->RegisterPassesFromFlags(std::vector<std::string>(flags, flags + flag_count),
                                            true);
}

spv_result_t spvOptimizerRun(spv_optimizer_t* optimizer, const uint32_t* words,
                             const size_t word_count, spv_binary* optimized,
                             const spv_optimizer_options options) {
  if (!optimizer || !optimized) return SPV_ERROR_INVALID_POINTER;
  std::vector<uint32_t> result;
  if (!optimizer->Run(words, word_count, &result, options)) return SPV_ERROR_INTERNAL;
  *optimized = spry::compat::new_binary(result);
  return SPV_SUCCESS;
}
