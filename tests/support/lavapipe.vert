// Comes before a fragment shader that is under test: one triangle over half of the viewport.
#version 450
layout(location = 0) in uvec4 given;
layout(location = 0) flat out uvec4 words;
layout(location = 1) out vec2 ramp;

void main() {
  vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  gl_Position = vec4(2 * corner - 1, 0, 1);
  words = given;
  ramp = 16 * corner;
}
