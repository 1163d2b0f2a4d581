#include "caller.hpp"

#include "spirv-tools/optimizer.hpp"

spry::Result<std::vector<uint32_t>> spry::bench::SPRY_CALLER(Registered passes,
                                                             std::span<const uint32_t> words) {
  using namespace spvtools;
  Error error;
  Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  optimizer.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                   const char* message) { error.message = message; });
  if (passes == Registered::PerformancePasses) {
    optimizer.RegisterPerformancePasses();
  } else {
    optimizer.RegisterPass(CreateWrapOpKillPass())
        .RegisterPass(CreateDeadBranchElimPass())
        .RegisterPass(CreateMergeReturnPass())
        .RegisterPass(CreateInlineExhaustivePass())
        .RegisterPass(CreateEliminateDeadFunctionsPass())
        .RegisterPass(CreateScalarReplacementPass())
        .RegisterPass(CreateLocalAccessChainConvertPass())
        .RegisterPass(CreateLocalSingleBlockLoadStoreElimPass())
        .RegisterPass(CreateLocalSingleStoreElimPass())
        .RegisterPass(CreateSimplificationPass())
        .RegisterPass(CreateAggressiveDCEPass())
        .RegisterPass(CreateVectorDCEPass())
        .RegisterPass(CreateDeadInsertElimPass())
        .RegisterPass(CreateAggressiveDCEPass())
        .RegisterPass(CreateDeadBranchElimPass())
        .RegisterPass(CreateBlockMergePass())
        .RegisterPass(CreateLocalMultiStoreElimPass())
        .RegisterPass(CreateIfConversionPass())
        .RegisterPass(CreateSimplificationPass())
        .RegisterPass(CreateAggressiveDCEPass());
  }
  ValidatorOptions rules;
  rules.SetScalarBlockLayout(true);
  std::vector<uint32_t> optimized;
  if (!optimizer.Run(words.data(), words.size(), &optimized, rules, false)) return error;
  return optimized;
}
