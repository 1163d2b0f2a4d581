// No instruction uses the passthrough inputs, yet they are what the stage emits.
//
// $ opt -O
// has OpEntryPoint.*%gl_in
// has OpEntryPoint.*%tint
// $ specialize --level prune
// has OpEntryPoint.*%tint
#version 450
#extension GL_NV_geometry_shader_passthrough : require
layout(triangles) in;
layout(passthrough) in gl_PerVertex { vec4 gl_Position; } gl_in[];
layout(location = 0, passthrough) in vec3 tint[];
layout(push_constant) uniform P { int layer; };
void main() { gl_Layer = layer; }
