// A debugger can still show a global that has become local.
//
// glslang -gVS
// $ opt -O
// has DebugValue
#version 450
layout(location = 0) in vec4 a;
layout(location = 0) out vec4 c;
vec4 g;
void main() {
  g = a * 2;
  if (g.x > 1) g.y = 3;
  c = g;
}
