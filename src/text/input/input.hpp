// What comes before parsing a file that is given as a module: its encoding, and its form.
#pragma once

#include "spry/input.hpp"

namespace spry::text {

/// A character that no text has.
bool is_control(char c);
/// Takes Unicode's spaces too.
void skip_spaces(std::string_view& text);
bool has_hex_module(std::string_view utf8);
/// From the comments before standard assembly: "; Bound: 20".
std::optional<uint32_t> stated_bound(std::string_view utf8);

}  // namespace spry::text
