// A material that needs no normal, and one pair of texture coordinates.
#version 450
layout(location = 1) in vec4 both_uvs;
layout(location = 2) in vec4 tint;
layout(binding = 0) uniform sampler2D albedo;
layout(location = 0) out vec4 color;

void main() { color = tint * texture(albedo, both_uvs.zw); }
