// Tells apart the things that a file given as a module may hold.

#include "binary/words.hpp"
#include "support/ranges.hpp"
#include "text/input/input.hpp"

namespace spry {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> signs) {
  return any_of(signs, [&](std::string_view sign) { return text.find(sign) != text.npos; });
}

}  // namespace

InputForm classify_input(std::string_view utf8) {
  // A module's header has a zero byte in its version and four in its last word.
  if (any_of(utf8.substr(0, 4 * binary::kHeaderWords), text::is_control)) return InputForm::Binary;
  std::string_view text = utf8;
  text::skip_spaces(text);
  for (const std::string_view start : {";", "%", "!", "Op", "spil"}) {
    if (text.starts_with(start)) return InputForm::Assembly;
  }
  if (text::has_hex_module(text)) return InputForm::HexArray;
  if (has_any(utf8, {"OpCapability", "OpMemoryModel"})) return InputForm::OtherText;
  if (has_any(utf8, {"#version"})) return InputForm::Glsl;
  if (has_any(utf8, {"SV_", "cbuffer", "float4", "float3", "[numthreads", "[shader("})) {
    return InputForm::Hlsl;
  }
  if (has_any(utf8, {"void main", "gl_", "layout(", "layout (", "vec4"})) return InputForm::Glsl;
  return InputForm::OtherText;
}

}  // namespace spry
