// A vector of more than 16 components is no reason to refuse a module.
//
// $ opt -O
#version 450
#extension GL_EXT_long_vector : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { float f[]; };
void main() {
  vector<float, 32> v;
  for (int i = 0; i < 32; ++i) v[i] = f[i];
  v = v * v;
  f[0] = v[31];
}
