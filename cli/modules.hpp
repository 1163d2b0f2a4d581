// How every command loads and saves a module.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "spry/result.hpp"

namespace spry::cli {

/// Errors name the file.
Result<std::vector<uint32_t>> load_module(const std::string& path);
Result<void> save_module(const std::string& path, std::span<const uint32_t> words);

}  // namespace spry::cli
