// What a program needs to take any file as a module, as the commands do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spry/result.hpp"

namespace spry {

enum class InputForm : uint8_t {
  Binary,    // perhaps a damaged one: anything that is not text
  Assembly,  // standard or readable
  HexArray,
  Glsl,
  Hlsl,
  OtherText,
};

/// UTF-8 with no byte-order mark. UTF-16 is converted into `storage`.
std::string_view to_utf8(std::string_view bytes, std::string& storage);

/// A guess from the contents, as `to_utf8` gives them.
InputForm classify_input(std::string_view utf8);

/// The version word that the comments before standard assembly state: "; Version: 1.3".
std::optional<uint32_t> stated_version(std::string_view utf8);

/// Copies a binary file into words. Fails only if its size is no multiple of 4.
Result<std::vector<uint32_t>> read_binary(std::string_view bytes);

/// Reads a module that is written as hexadecimal words or bytes, alone or in a C array.
Result<std::vector<uint32_t>> read_hex_array(std::string_view utf8,
                                             std::string_view file_name = "<text>");

}  // namespace spry
