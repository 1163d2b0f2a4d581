// The number of workgroups varies on each axis, and so do the lengths of arrays.
// $ verify
// > same:
// = 0
// $ verify
// - gl_GlobalInvocationID.x
// + gl_GlobalInvocationID.x % 16
// > different: binding.0.0
// = 1
// $ verify --workgroups 1
// - gl_GlobalInvocationID.x
// + gl_GlobalInvocationID.x % 16
// = 0
// $ verify
// - gl_WorkGroupID.y
// + 0
// = 1
// $ verify
// - gl_WorkGroupID.z
// + 0
// = 1
// $ verify
// - = 7;
// + = 7; if (gl_NumWorkGroups.y > 2 && gl_NumWorkGroups.z > 2) u[0] = 8;
// > is 7 in BEFORE and 8 in AFTER
// = 1
// $ verify
// - if (i < u.length())
// +
// > BEFORE finishes, but not AFTER: undefined behaviour: byte
// = 1

// A length that only AFTER asks for leaves room for all that BEFORE does.
// $ verify-back
// - if (i < u.length())
// +
// = 0

// $ verify
// - local_size_x = 16
// + local_size_x = 8
// > different: the local size is 16x1x1 in BEFORE and 8x1x1 in AFTER
// = 1
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint u[]; };
void main() {
  uint i = gl_GlobalInvocationID.x + 48 * (gl_WorkGroupID.y + 2 * gl_WorkGroupID.z);
  if (i < u.length()) u[i] = 7;
}
