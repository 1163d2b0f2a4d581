// A race in Workgroup memory hides no other there, of other kinds of access or of the same.
// $ verify
// - atomicAdd(s[0], 1);
// + s[0] += 1;
// > different: only AFTER has a data race within a subgroup on Workgroup memory
// = 1
// $ verify
// - if (i == 0) s[0] = 0;
// + s[0] = 0;
// > only AFTER has a data race
// > of two writes
// = 1
// $ verify
// - z = 0;
// +
// - atomicAdd(s[0], 1);
// + if (i == 0) s[0] += 8; else atomicAdd(s[0], 0);
// > and an atomic
// = 1

// A race may move with its variable.
// $ verify
// - pad[i] = 1;
// +
// - shared uint pad[8];
// +
// = 0
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint total; };
shared uint pad[8];
shared uint z, s[2];
void main() {
  uint i = gl_LocalInvocationIndex;
  pad[i] = 1;
  z = 0;
  if (i == 0) s[0] = 0;
  barrier();
  atomicAdd(s[0], 1);
  barrier();
  if (i == 0 && gl_WorkGroupID == uvec3(0)) total = s[0];
}
