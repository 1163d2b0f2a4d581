// Unrolling a large body that indexes only buffers saves next to nothing, so -O leaves the mark.
// The pass by itself still honours it.
//
// $ opt -O
// count 1 OpLoopMerge .* Unroll
// $ opt -O --unroll
// lacks OpLoopMerge
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer B { uint words[8]; };

uint stir(uint x) { return (x ^ (x >> 7)) * 0x9e3779b1u + words[7]; }
uint stir4(uint x) { return stir(stir(stir(stir(x)))); }

void main() {
  [[unroll]] for (int i = 0; i < 4; ++i) words[i] = stir4(stir4(stir4(stir4(stir4(words[i])))));
}
