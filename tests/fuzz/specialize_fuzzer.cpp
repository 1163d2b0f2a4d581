// Preparing and pruning, with no validation in front of them, must neither crash nor hang.
#include <cstring>

#include "spry/specializer.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 20) return 0;
  std::vector<uint32_t> words(size / 4);
  std::memcpy(words.data(), data, 4 * words.size());
  const spry::Result<spry::PreparedModule> module = spry::PreparedModule::prepare(words);
  if (!module) return 0;

  // The generator's word gives the values, and the module's own bytes stand for known memory.
  std::vector<spry::SpecValue> values;
  for (const spry::SpecConstant& constant : module->constants()) {
    if (words[2] >> constant.id % 16 & 1) values.emplace_back(constant.id, words[2] >> 16 & 1);
  }
  const spry::KnownBytes known[] = {{.bytes = std::as_bytes(std::span(words))},
                                    {0, 0, 0, std::as_bytes(std::span(words))}};
  spry::Specializer specializer({.level = spry::SpecializeLevel::Prune,
                                 .keep_unset = (words[2] >> 17 & 1) != 0,
                                 .strip_debug = (words[2] >> 18 & 1) != 0});
  (void)specializer.run(*module, {.values = values, .known = known});
  return 0;
}
