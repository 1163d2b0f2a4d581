#include "peer_reduce.hpp"

#ifdef SPRY_PEER_REDUCE

#include <spirv-tools/libspirv.hpp>

namespace spvtools::reduce {

/// The library exports this class but installs no header for it.
class Reducer {
 public:
  explicit Reducer(spv_target_env);
  ~Reducer();
  void SetMessageConsumer(MessageConsumer);
  void SetInterestingnessFunction(std::function<bool(const std::vector<uint32_t>&, uint32_t)>);
  void AddDefaultReductionPasses();
  int Run(const std::vector<uint32_t>&, std::vector<uint32_t>*, spv_const_reducer_options,
          spv_validator_options);

  uint64_t room_for_members[128];
};

}  // namespace spvtools::reduce

#endif

namespace spry::bench {

Output peer_reduce(
    [[maybe_unused]] const std::vector<uint32_t>& words,
    [[maybe_unused]] const std::function<bool(std::span<const uint32_t>)>& is_interesting) {
#ifdef SPRY_PEER_REDUCE
  constexpr int kComplete = 2;
  spvtools::reduce::Reducer reducer(SPV_ENV_UNIVERSAL_1_6);
  reducer.SetMessageConsumer([](auto...) {});
  reducer.SetInterestingnessFunction(
      [&](const std::vector<uint32_t>& candidate, uint32_t) { return is_interesting(candidate); });
  reducer.AddDefaultReductionPasses();
  spvtools::ReducerOptions options;
  options.set_step_limit(UINT32_MAX);
  std::vector<uint32_t> reduced;
  const int status = reducer.Run(words, &reduced, options, spvtools::ValidatorOptions());
  if (status == kComplete) return reduced;
  return Error{"it stopped with status " + std::to_string(status)};
#else
  return Error{"SPIRV-Tools is not installed"};
#endif
}

}  // namespace spry::bench
