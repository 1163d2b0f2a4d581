#include "modules.hpp"

#include <algorithm>

#include "files.hpp"

namespace spry::cli {

Result<std::vector<uint32_t>> load_module(const std::string& path) {
  const Result<std::string> bytes = read_file(path);
  if (!bytes) return bytes.error();
  if (bytes->size() % 4 != 0) {
    return Error{located(path, Error{"not SPIR-V, or truncated: its size is not a multiple of 4",
                                     bytes->size() / 4})};
  }
  std::vector<uint32_t> words(bytes->size() / 4);
  std::copy(bytes->begin(), bytes->end(), reinterpret_cast<char*>(words.data()));
  return words;
}

Result<void> save_module(const std::string& path, std::span<const uint32_t> words) {
  return write_file(path, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

}  // namespace spry::cli
