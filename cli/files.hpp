// Reading and writing files. "-" is standard input or output. Errors name the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/result.hpp"

namespace spry::cli {

Result<std::string> read_file(const std::string& path);

/// Replaces the file as a whole or not at all: a failure, or a kill, leaves what was there.
Result<void> write_file(const std::string& path, std::string_view bytes);

/// "PATH: word 12: MESSAGE".
std::string located(const std::string& path, const Error& error);

}  // namespace spry::cli
