// An index into push constants must be uniform, so the copy cannot go.
//
// $ opt -O
// has OpVariable.* Function
#version 450
layout(push_constant) uniform P { vec4 corners[4]; };
void main() {
  vec4 own[4] = corners;
  gl_Position = own[gl_VertexIndex & 3];
}
