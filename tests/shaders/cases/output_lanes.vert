// Components of an input come from one load, and an output that is changed in place is stored once.
//
// $ opt -O
// count 1 OpLoad
// count 1 OpStore %direction
// lacks OpAccessChain
#version 450
layout(location = 0) in vec3 position;
layout(location = 0) out vec3 direction;
layout(location = 1) out float depth;
void main() {
  depth = position.z * position.x;
  direction = position;
  direction.xy *= 3.0;
}
