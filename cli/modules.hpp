// How every command loads and saves a module.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/result.hpp"
#include "spry/text.hpp"

namespace spry::cli {

/// Reads a binary, either text form, or a C array of hexadecimal words; the content decides which.
/// Numeric ids keep their numbers, so that messages agree with the text. `environment` gives the
/// SPIR-V version of standard assembly that does not state one. Errors name the file.
Result<std::vector<uint32_t>> load_module(const std::string& path, const Environment& environment);

/// Writes text if the name ends in .spvasm or .spil, and otherwise the binary.
Result<void> save_module(const std::string& path, std::span<const uint32_t> words);
/// What that would write.
Result<std::string> encode_module(const std::string& path, std::span<const uint32_t> words);

/// Whether `load_module` takes these contents of a file for a binary, perhaps a damaged one.
bool is_binary(const std::string& path, std::string_view bytes);

/// Reads contents that are not a binary. Errors name the file.
Result<std::vector<uint32_t>> read_text(const std::string& path, std::string_view bytes,
                                        AssemblerOptions options);

/// Reads such contents as `load_module` does.
Result<std::vector<uint32_t>> load_text(const std::string& path, std::string_view bytes,
                                        const Environment& environment);

/// The text form that a file's name asks for.
std::optional<TextForm> form_of_name(std::string_view path);

}  // namespace spry::cli
