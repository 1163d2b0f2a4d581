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

/// Replaces the file as a whole or not at all: a failure leaves what was there. So does a kill,
/// unless the folder takes no new file. A read-only file is refused.
Result<void> write_file(const std::string& path, std::string_view bytes);

/// Whether standard output is a terminal that shows colours, and NO_COLOR does not forbid them.
bool terminal_wants_color();

struct NewFile {
  std::string path;
  std::string bytes;
};

/// Replaces regular files together: none takes its place until all are written.
Result<void> write_files(std::span<const NewFile> files);

/// In any letter case. `extension` is in lower case, with its dot.
bool has_extension(std::string_view path, std::string_view extension);

/// "PATH: word 12: MESSAGE".
std::string located(const std::string& path, const Error& error);

}  // namespace spry::cli
