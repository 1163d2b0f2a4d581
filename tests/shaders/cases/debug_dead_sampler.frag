// A sampler that only debug information mentions is not a binding.
//
// glslang -gV
// $ opt -O
// lacks OpDecorate.*Binding
#version 460
layout(binding = 0) uniform sampler2D unused;
layout(location = 0) out vec4 c;
vec4 shade(sampler2D s) { return vec4(1); }
void main() { c = shade(unused); }
