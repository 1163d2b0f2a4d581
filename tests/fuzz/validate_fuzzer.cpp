// Any words get a verdict, and the same one when the validator is used again.
#include <cstdlib>
#include <cstring>

#include "spry/validator.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace spry;
  std::vector<uint32_t> words(size / 4);
  if (words.empty()) return 0;
  std::memcpy(words.data(), data, words.size() * 4);

  // The generator's word has no meaning, so it chooses the rules.
  constexpr const char* kEnvironments[] = {"vulkan1.3", "spv1.6", "opencl2.2", "webgpu"};
  const uint32_t choice = words.size() > 2 ? words[2] : 0;
  const ValidatorOptions options = {.environment = Environment(kEnvironments[choice % 4]),
                                    .scalar_block_layout = (choice & 4) != 0,
                                    .relax_struct_store = (choice & 8) != 0,
                                    .before_hlsl_legalization = (choice & 16) != 0};
  Validator validator(options);
  const std::string first = validator.run(words).to_string();
  if (validator.run(words).to_string() != first) std::abort();
  return 0;
}
