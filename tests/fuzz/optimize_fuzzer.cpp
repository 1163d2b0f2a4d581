// The optimizer, with no validation in front of it, must neither crash nor hang.
#include <cstring>
#include <random>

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

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

/// Random bytes rarely get past the reader. Mostly this changes one word to a nearby or a copied
/// value, or one opcode to that of another instruction of the same length.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  const size_t count = size / 4;
  if (count < 8 || random() % 8 == 0) return LLVMFuzzerMutate(data, size, max_size);
  const size_t at = random() % 16 == 0 ? 2 : count - 1 - random() % (count - 5);
  uint32_t word = 0;
  std::memcpy(&word, data + 4 * at, 4);
  uint32_t other = 0;
  for (int tries = 0; tries < 32 && (tries == 0 || other >> 16 != word >> 16); ++tries) {
    std::memcpy(&other, data + 4 * (random() % count), 4);
  }
  word = random() % 2 ? other : word + uint32_t(random() % 9) - 4;
  std::memcpy(data + 4 * at, &word, 4);
  return size;
}
