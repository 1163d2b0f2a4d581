// Shaders spell a NaN this way.
//
// $ opt -O
#version 450
layout(std430, binding = 0) buffer B { float i[64]; float o[]; };
float nan() {
  float z = 0.;
  return z / z;
}
void main() {
  o[0] = nan();
  o[1] = i[0] > 0. ? nan() : 1.;
}
