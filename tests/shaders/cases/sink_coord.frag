// Lanes that skip the branch still lend their `p` to the derivatives.
//
// $ opt -O
// order OpFAdd OpBranchConditional
#version 450
layout(binding = 0) uniform sampler2D tex;
layout(location = 0) in vec2 uv;
layout(location = 1) in float mask;
layout(location = 0) out vec4 o;
void main() {
  vec2 p = uv * 8.0 + 0.5;
  o = vec4(0);
  if (mask > 0.5) o = texture(tex, p);
}
