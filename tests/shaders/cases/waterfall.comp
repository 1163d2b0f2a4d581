// `u` is uniform only inside the loop, so the copy is made there.
//
// $ opt -O
// has OpVariable.* Function
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer R { float result[]; };
layout(binding = 3) uniform M { vec4 ramp[4]; } mats[4];
void main() {
  uint id = gl_LocalInvocationIndex;
  vec4 ramp[4];
  for (;;) {
    uint u = subgroupBroadcastFirst(id);
    if (u == id) {
      ramp = mats[u].ramp;
      break;
    }
  }
  result[id] = ramp[id >> 2][id];
}
