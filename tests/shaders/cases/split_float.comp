// Splitting a float into halves works only because each step rounds.
//
// $ opt -O
#version 450
layout(std430, binding = 0) buffer B { float i[64]; float o[]; };
void main() {
  float x = i[0], y = i[1], z = i[2], w = i[3];
  float t = x * 4097.;
  float hi = t - (t - x);
  o[0] = hi;
  o[1] = x - hi;
}
