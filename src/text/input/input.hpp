// What comes before parsing a file that is given as a module: its encoding, and its form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spry/result.hpp"

namespace spry::text {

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

/// A character that no text has.
bool is_control(char c);
/// Takes Unicode's spaces too.
void skip_spaces(std::string_view& text);

InputForm classify(std::string_view utf8);

/// What the comments that open standard assembly say: "; Version: 1.3" and "; Bound: 20".
std::optional<uint32_t> stated_version(std::string_view utf8);
std::optional<uint32_t> stated_bound(std::string_view utf8);

bool has_hex_module(std::string_view utf8);
Result<std::vector<uint32_t>> read_hex_array(std::string_view utf8, std::string_view file_name);

}  // namespace spry::text
