// Adding before scaling would overflow 16 bits.
//
// $ opt -O
// count 4 OpVectorTimesScalar
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : enable
layout(std430, binding = 0) buffer B { float i[64]; float o[]; };
f16vec2 t(int k) { return f16vec2(i[k], i[k + 1]); }
void main() {
  f16vec2 r = t(0) * 0.25hf + t(2) * 0.25hf + t(4) * 0.25hf + t(6) * 0.25hf;
  o[0] = r.x;
}
