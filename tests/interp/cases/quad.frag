// Derivatives, discards and images.
// $ run --data in.0=f32:1,0 --data in.0[1]=f32:3,0 --data in.0[2]=f32:6,0 --data in.0[3]=f32:10,0 --data push=u32:0
// > out.0=f32:2,5,2,7
// > out.0[3]=f32:4,7,2,11
// = 0

// Once one has left, the others have no derivatives. A demoted one still helps, but writes nothing.
// $ run --data in.0=f32:1,9 --data push=u32:1
// > out.0[1]=f32:undefined,undefined,undefined,undefined
// > invocation 0: OpKill
// = 0
// $ run --data in.0=f32:1,9 --data in.0[1]=f32:3,0 --data push=u32:1 --data binding.0.2=u32:0
// - discard
// + demote
// > binding.0.2=u32:3
// > out.0[1]=f32:2,
// > invocation 0: OpKill
// = 0

// A sample may not move into divergent control flow, nor take another image or coordinate.
// $ verify
// - if (uv.x < 0.5) color = texel;
// + if (uv.x < 0.5) color = texture(images[index % 2], uv);
// > undefined in AFTER
// = 1
// $ verify
// - images[index % 2], uv
// + images[0], uv
// = 1
// $ verify
// - index % 2], uv
// + index % 2], uv.yx
// = 1

// Dropping what is unused changes no input.
// $ verify --strict-float
// - layout(location = 1) in vec4 unused;
// +
// - uint mode; vec4 padding; uint index;
// + uint mode; layout(offset = 32) uint index;
// = 0
#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 1) in vec4 unused;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 slopes;
layout(location = 1) out vec4 color;
layout(push_constant) uniform Push { uint mode; vec4 padding; uint index; };
layout(binding = 0) uniform sampler2D images[2];
layout(binding = 2) buffer Counter { uint survivors; };

void main() {
  color = vec4(0);
  if (mode == 1 && uv.y > 1) discard;
  atomicAdd(survivors, 1);
  slopes = vec4(dFdxFine(uv.x), dFdyFine(uv.x), dFdxCoarse(uv.x), fwidthFine(uv.x));
  vec4 texel = texture(images[index % 2], uv);
  if (uv.x < 0.5) color = texel;
}
