// The remainder of two constants is what the same values give at run time. In double precision
// it would be nearly the divisor, where a driver gives zero.
//
// $ opt -O
// lacks OpConstant %float (0.09999|1.19999)
#version 450
layout(std430, binding = 0) buffer B { float i[64]; float o[]; };
void main() {
  float x = i[0], y = i[1], z = i[2], w = i[3];
  float a = 1., b = .1;
  o[0] = mod(a, b);
  o[1] = mod(x, y);
  a = 6.;
  b = 1.2;
  o[2] = mod(a, b);
  o[3] = mod(z, w);
}
