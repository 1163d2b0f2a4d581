// What comes before each stage of a case. STAGE_vert or the like is defined.
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#if defined(STAGE_task) || defined(STAGE_mesh) || defined(STAGE_frag)
#extension GL_EXT_mesh_shader : enable
#endif
#define AT(n) layout(location = n)
#define AT2(n, c) layout(location = n, component = c)

// A triangle over half of the viewport, with perspective.
vec4 corner(uint i) { return vec4(2 * vec2(i & 1, i >> 1) - 1, 0, 1) * (1 + i); }

#if defined(STAGE_vert)
AT(0) in uvec4 given;
#define V (vec4(given) / 16)
#define MAIN(body) void main() { gl_Position = corner(gl_VertexIndex); body; }

#elif defined(STAGE_tesc)
layout(vertices = 3) out;
#define I gl_InvocationID
#define MAIN(body) void main() { \
  gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 2; \
  gl_out[I].gl_Position = gl_in[I].gl_Position; body; }

#elif defined(STAGE_tese)
layout(triangles) in;
#define MIX(a, b) (gl_TessCoord.x * a[0]b + gl_TessCoord.y * a[1]b + gl_TessCoord.z * a[2]b)
#define MAIN(body) void main() { gl_Position = MIX(gl_in, .gl_Position); body; }

#elif defined(STAGE_geom)
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
#define MAIN(body) void main() { \
  for (int i = 0; i < 3; ++i) { gl_Position = gl_in[i].gl_Position; body; EmitVertex(); } }

#elif defined(STAGE_mesh)
layout(local_size_x = 3) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
#define I gl_LocalInvocationIndex
#define V (vec4(I + 1, 5 - I, I * I, 7) / 16)
#define MAIN(body) void main() { \
  SetMeshOutputsEXT(3, 1); gl_MeshVerticesEXT[I].gl_Position = corner(I); \
  gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); body; }

#elif defined(STAGE_frag)
AT(0) out uvec4 color;
// Interpolating a constant may be off in its last bits.
#define SHOW(value) void main() { color = uvec4(ivec4(round(1024 * vec4(value)))); }
#endif
