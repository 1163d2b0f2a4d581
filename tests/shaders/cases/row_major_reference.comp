// A pointer that came out of a phi would not know that its column is row-major.
//
// $ opt -O
// lacks OpPhi %_ptr_Physical
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, std430, row_major) buffer Ref { mat4 m; };
layout(push_constant) uniform P { Ref r; int n; };
void f() {
  int i = 0;
  for (;; ++i) {
    if (i == n) return;
    if (length(r.m[i]) > 18.0) break;
  }
  r.m[i] = vec4(100, 101, 102, 103);
}
void main() {
  f();
  if (n == 77) f();
}
