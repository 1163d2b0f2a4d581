// Puts each vertex on a pixel of its own, with its input reversed.
#version 460
layout(location = 0) in uvec4 words;
layout(location = 0) out uvec4 result;

void main() {
  gl_Position = vec4((vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) + 0.5) / 4 - 1, 0, 1);
  gl_PointSize = 1;
  result = words.wzyx;
}
