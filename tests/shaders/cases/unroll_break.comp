// Unrolled, each break would give an operand to the phi of every element.
//
// $ specialize --set 0=400
// bytes 100000
// $ opt -Os --freeze-spec-const -Os
// bytes 9000
#version 450
#extension GL_EXT_control_flow_attributes : enable
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint w[]; };
layout(constant_id = 0) const uint N = 64;
void main() {
  uint a[N], sum = 0;
  [[unroll]] for (uint i = 0; i < N; ++i) a[i] = 0;
  [[unroll]] for (uint i = 0; i < N; ++i) {
    if (w[i] == 7) break;
    a[i] = w[i + 1];
  }
  [[unroll]] for (uint i = 0; i < N; ++i) sum = sum * 3 + a[i];
  w[0] = sum;
}
