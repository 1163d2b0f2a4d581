// Another invocation may write the other components of a patch's output, so a store to one
// component stays that.
//
// $ opt -O
// lacks OpStore %corner
#version 450
layout(vertices = 2) out;
layout(location = 0) patch out vec2 corner;
layout(location = 1) out vec2 seen[];
void main() {
  if (gl_InvocationID == 0) {
    vec2 old = corner;
    corner.x = old.x + 1.0;
  }
}
