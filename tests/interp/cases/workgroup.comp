// Barriers, reconvergence and storage images.
// $ run --subgroup-size 4 --data binding.0.0=u32:5,6,7,8,9,10,11,12
// > binding.0.0=u32:12,11,10,9,8,7,6,5,9,6,6,9,9,6,6,9
// > binding.0.0+64=u32:3,4,5,6,7,8,9,10
// = 0
// $ run
// - barrier();
// + if (id != 5) barrier();
// > undefined behaviour: invocation 5 does not reach this barrier
// = 1
// $ verify
// - barrier();
// +
// > undefined in AFTER
// = 1

// A subgroup operation may not leave the iteration that it is in.
// $ verify
// - { together = subgroupBallot(true).x; break; }
// + break;
// - lanes[id] = together;
// + lanes[id] = subgroupBallot(true).x;
// > different: binding.0.0 at byte 32
// = 1
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint values[8], lanes[8], texels[8]; };
layout(binding = 1, r32ui) uniform uimage2D image;
shared uint mirror[8];

void main() {
  uint id = gl_LocalInvocationIndex, together;
  mirror[id] = values[id];
  barrier();
  values[id] = mirror[7 - id];

  for (uint i = 0;; ++i) {
    if (i == id % 4 % 3 * (3 - id % 4) / 2) { together = subgroupBallot(true).x; break; }
  }
  lanes[id] = together;

  imageStore(image, ivec2(id, -1), uvec4(id));
  imageAtomicAdd(image, ivec2(id, -1), 3);
  texels[id] = imageLoad(image, ivec2(id, -1)).x;
}
