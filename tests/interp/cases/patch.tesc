// The invocations of a patch share their inputs and outputs.
// $ run --data in.0=f32:1 --data in.0+16=f32:2 --data in.0+32=f32:4
// > out.0+32=f32:8
// > out.1.2=f32:14
// = 0
#version 460
layout(vertices = 3) out;
layout(location = 0) in float sizes[];
layout(location = 0) out float doubled[];
layout(location = 1) patch out float total;

void main() {
  doubled[gl_InvocationID] = 2 * sizes[gl_InvocationID];
  barrier();
  if (gl_InvocationID == 0) total = doubled[0] + doubled[1] + doubled[2];
}
