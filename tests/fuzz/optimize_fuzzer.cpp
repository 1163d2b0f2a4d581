// The optimizer, with no validation in front of it, must neither crash nor hang.
#include <cstring>

#include "spry/optimizer.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint32_t> words(size / 4);
  if (words.size() < 5) return 0;
  std::memcpy(words.data(), data, 4 * words.size());
  // The generator's word picks a pass to run before -O, or in its place.
  const std::span<const spry::PassInfo> passes = spry::all_passes();
  spry::OptimizerOptions options;
  options.passes.insert(options.passes.begin(), passes[words[2] % passes.size()].pass);
  if (words[2] & 0x100) options.passes.pop_back();
  (void)spry::Optimizer(options).run(words);
  return 0;
}
