// Under DerivativeGroupQuadsKHR a quad is a square of the workgroup.
// $ run
// > binding.0.0=f32:41,41,45,45,41,41,45,45
// = 0
// $ verify
// - dFdyFine
// + dFdxFine
// = 1
#version 450
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 4, local_size_y = 2) in;
layout(derivative_group_quadsNV) in;
layout(binding = 0) buffer Data { float f[8]; };
void main() {
  vec2 at = gl_LocalInvocationID.xy;
  f[gl_LocalInvocationIndex] = dFdxFine(at.x * at.x) + dFdyFine(40 * at.y);
}
