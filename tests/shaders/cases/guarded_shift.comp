// A shift by 32 or more is poison. The guard keeps it from the branch; an `and` would not.
//
// $ opt -O
// lacks OpLogicalAnd
#version 450
layout(std430, binding = 0) buffer B { uint i[64]; uint o[]; };
void main() {
  uint x = i[0], n = i[1];
  bool b = false;
  if (n < 32u) b = ((x >> n) & 1u) != 0u;
  if (b) atomicAdd(o[0], 1u);
}
