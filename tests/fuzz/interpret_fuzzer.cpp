// The interpreter is safe on any words, and a module never differs from itself.
#include <cstdlib>
#include <cstring>

#include "interp/verify.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace spry::interp;
  if (size < 4) return 0;
  std::vector<uint32_t> words(size / 4);
  std::memcpy(words.data(), data, words.size() * 4);
  const VerifyOptions options = {.strict_float = true, .runs = 2, .given = {.step_limit = 2000}};
  if (verify(words, words, options).verdict == Verdict::Different) std::abort();
  return 0;
}
