// Generated inputs reach a store through a buffer reference, and show which words it lands on.
// $ verify
// - row_major
// + column_major
// > different: device at byte
// = 1
#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, std430, row_major) buffer Ref { mat4 m; };
layout(push_constant) uniform Push { Ref r; int n; };
void main() { r.m[n & 3] = vec4(100, 101, 102, 103); }
