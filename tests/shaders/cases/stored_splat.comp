// A type that may only be stored has no constructs, so the splat is converted as a vector.
//
// $ opt -O
// count 3 OpCompositeConstruct %v.(float|uint|int)
#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer Data {
  f16vec4 halves;
  u8vec4 bytes;
  i16vec2 shorts;
  float x;
  uint y;
  int z;
};
void main() {
  halves = f16vec4(vec4(x));
  bytes = u8vec4(uvec4(y));
  shorts = i16vec2(ivec2(z));
}
