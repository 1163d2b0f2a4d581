// Resources, members and inputs that only dead code, and so only debug information, mentions.
#version 460
layout(binding = 0) uniform sampler2D passed;
layout(binding = 1) uniform sampler2D sampled;
layout(binding = 2) uniform Unread { vec4 tint; };
layout(binding = 3) uniform Scene { vec4 before; vec4 light; vec4 after; };
layout(binding = 4) uniform sampler2D used;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 ignored;
layout(location = 0) out vec4 color;

vec4 flat_shade(sampler2D image, vec4 extra) { return light; }
vec4 look_up(sampler2D image) { return texture(image, uv); }

void main() {
  vec4 dead = texture(sampled, uv) * tint + after;
  color = flat_shade(passed, ignored) + look_up(used);
}
