// The work for one index stays off the way out of the loop, where the index is no longer uniform.
// In a loop that each invocation runs by itself, the two ifs become one.
//
// $ opt -O
// count 3 OpBranchConditional
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint results[8]; };
layout(binding = 1) uniform Table { uint value; } tables[4];
void main() {
  uint own = gl_LocalInvocationIndex;
  for (;;) {
    uint index = subgroupBroadcastFirst(own);
    if (index == own) results[own] = tables[index].value;
    if (index == own) break;
  }
  for (uint i = 0;; ++i) {
    if (i == own) results[own + 4] = i;
    if (i == own) break;
  }
}
