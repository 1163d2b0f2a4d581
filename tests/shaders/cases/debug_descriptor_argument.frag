// Only a variable can be declared to a debugger, and not an element that takes a parameter's place.
//
// glslang -gV
// $ opt -O
// count 1 DebugDeclare
// has DebugDeclare .* %textures
#version 450
layout(binding = 0) uniform sampler2D textures[2];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
vec4 one(sampler2D tex, const float scale) { return texture(tex, uv) * scale; }
vec4 both(sampler2D all[2]) { return one(all[0], 2.0) + one(all[1], uv.x); }
void main() { colour = both(textures); }
