// The second block loads the texture again.
//
// $ opt -O
// count 2 OpLoad .* %tex
#version 450
layout(binding = 0) uniform sampler2D tex;
layout(push_constant) uniform P { int n; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 o;
void main() {
  o = texture(tex, uv);
  if (n > 0) o += texture(tex, uv * 2.0);
}
