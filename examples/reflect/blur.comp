// A horizontal blur, through a row of texels in workgroup memory.
#version 460

layout(local_size_x = 64, local_size_x_id = 0) in;
layout(constant_id = 1) const uint kRadius = 4;

layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba16f) uniform writeonly image2D target;
layout(binding = 2) readonly buffer Kernel { float scale; float weights[]; } kernel;
layout(push_constant) uniform Push { ivec2 origin; } push;

shared vec4 row[gl_WorkGroupSize.x + 2 * kRadius];

void main() {
  ivec2 start = push.origin + ivec2(gl_GlobalInvocationID.xy) - ivec2(gl_LocalInvocationIndex, 0);
  for (uint i = gl_LocalInvocationIndex; i < row.length(); i += gl_WorkGroupSize.x)
    row[i] = texelFetch(source, start + ivec2(i - kRadius, 0), 0);
  barrier();
  vec4 sum = vec4(0);
  for (uint i = 0; i <= 2 * kRadius; ++i) sum += kernel.weights[i] * row[gl_LocalInvocationIndex + i];
  imageStore(target, start + ivec2(gl_LocalInvocationIndex, 0), kernel.scale * sum);
}
