// One vertex shader for many materials, so it offers more than any of them reads.
#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 uvs;
layout(push_constant) uniform Camera { mat4 transform; };

layout(location = 0) out vec3 world_normal;
layout(location = 1) out vec4 both_uvs;
layout(location = 2) out vec4 tint;

void main() {
  gl_Position = transform * vec4(position, 1);
  world_normal = normalize(mat3(transform) * normal);
  both_uvs = uvs;
  tint = vec4(1, 0.5, 0.25, 1);
}
