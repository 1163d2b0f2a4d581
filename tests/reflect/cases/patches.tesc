// An array with an element for each vertex takes the locations of one element.
#version 460

layout(vertices = 3) out;
layout(location = 0) in vec3 normals[];
layout(location = 1) in Block { vec2 uv[2]; } blocks[];
layout(location = 0) out mat2 turned[];
layout(location = 2) patch out float weights[3];
layout(location = 5) patch out Patch { vec4 plane; } patches[2];

void main() {
  gl_TessLevelOuter[0] = gl_in[0].gl_Position.x;
  turned[gl_InvocationID] = mat2(normals[0].x);
}

$ spry reflect
tessellation_control entry point main
  mode  OutputVertices 3
  input                  location      type               format
  normals                0             f32x3, arrayed     R32G32B32_SFLOAT
  blocks.uv              1-2           f32x2[2], arrayed  R32G32_SFLOAT
  gl_in.gl_Position      Position      f32x4, arrayed
  gl_in.gl_PointSize     PointSize     f32, arrayed
  gl_in.gl_ClipDistance  ClipDistance  f32[1], arrayed
  gl_in.gl_CullDistance  CullDistance  f32[1], arrayed
  gl_InvocationID        InvocationId  i32
  output             location               type              format
  turned             0-1                    f32x2x2, arrayed  R32G32_SFLOAT
  weights            2-4, patch             f32[3]            R32_SFLOAT
  patches            5-6, patch             Patch[2]
  gl_TessLevelOuter  TessLevelOuter, patch  f32[4]

Vulkan requirements
  for           any of              from
  SPIR-V 1.3    VK_VERSION_1_1
  Tessellation  tessellationShader  VK_VERSION_1_0
