// A lost barrier or atomic shows, even where no order of invocations changes a value.
// $ run --find-races --data binding.0.0=u32:0
// > binding.0.0=u32:8
// = 0
// $ run --find-races --workgroups 2 --subgroup-size 4
// - atomicAdd(count, 1);
// + ++count;
// > data race between workgroups on binding.0.0 at byte 0
// = 0
// $ verify
// - atomicAdd(count, 1);
// + ++count;
// > different: only AFTER has a data race within a subgroup on binding.0.0 at byte 0
// > "find_races": true
// = 1
// $ verify
// - barrier();  // published
// +
// > different: only AFTER has a data race within a subgroup on Workgroup memory
// = 1
// $ verify --subgroup-size 4
// - barrier();  // published
// + subgroupBarrier();
// > between subgroups on Workgroup memory
// = 1
// $ verify
// - memoryBarrierBuffer();
// +
// > across a barrier that does not order this memory on binding.0.0
// = 1

// AFTER may have fewer races.
// $ verify-back
// - memoryBarrierBuffer();
// +
// = 0

// Invocations also run from the last to the first.
// $ run --reversed --data binding.0.0=u32:0
// - atomicAdd(count, 1);
// + count = count * 10 + i;
// > binding.0.0=u32:76543210
// = 0
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 8) in;
layout(binding = 0) coherent buffer Data { uint count, given, u[]; };
shared uint first;
void main() {
  uint i = gl_LocalInvocationIndex;
  uint at = 16 * (gl_WorkGroupID.x + 3 * gl_WorkGroupID.y + 6 * gl_WorkGroupID.z);
  atomicAdd(count, 1);
  if (i == 0) first = given;
  barrier();  // published
  u[at + i] = first;
  memoryBarrierBuffer();
  barrier();
  u[at + 8 + i] = u[at + 7 - i];
}
