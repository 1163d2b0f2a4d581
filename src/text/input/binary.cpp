// The contents of a binary file as words.
#include <algorithm>

#include "spry/input.hpp"

namespace spry {

Result<std::vector<uint32_t>> read_binary(std::string_view bytes) {
  if (bytes.size() % 4 != 0) {
    return Error{"not SPIR-V, or truncated: its size is not a multiple of 4", bytes.size() / 4,
                 ErrorCode::Malformed};
  }
  std::vector<uint32_t> words(bytes.size() / 4);
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace spry
