// Offsets, strides and locations, and buffer references that form a cycle.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Edges { Node ends[2]; };
layout(buffer_reference) buffer Node { Edges edges; Node next; float weight; };

struct Light { vec3 place; float range[2][3]; };
layout(binding = 0) uniform Scene { layout(row_major) mat2x3 rows; mat2x3 columns[2]; Light lights[2]; };
layout(push_constant) uniform Push { layout(offset = 8) Node first; uint16_t small; } push;

layout(location = 0) in dvec3 wide;
layout(location = 2) in mat3x2 matrix;
layout(location = 5, component = 2) in ivec2 half_place;
layout(location = 6) in f16vec4 halves[2];
layout(location = 1) out Data { dvec4 a; vec2 b; layout(location = 9) float c[2]; float d; } data;

void main() { gl_Position = vec4(push.first.edges.ends[1].next.weight + lights[0].place.x); }

$ spry reflect
vertex entry point main
  push constants  12 bytes at 8
  input       location        type      format
  wide        0-1             f64x3     R64G64B64_SFLOAT
  matrix      2-4             f32x2x3   R32G32_SFLOAT
  half_place  5, component 2  i32x2     R32G32_SINT
  halves      6-7             f16x4[2]  R16G16B16A16_SFLOAT
  output           location      type    format
  data.a           1-2           f64x4   R64G64B64A64_SFLOAT
  data.b           3             f32x2   R32G32_SFLOAT
  data.c           9-10          f32[2]  R32_SFLOAT
  data.d           11            f32     R32_SFLOAT
  gl_Position      Position      f32x4
  gl_PointSize     PointSize     f32
  gl_ClipDistance  ClipDistance  f32[1]
  gl_CullDistance  CullDistance  f32[1]

bindings
  set  binding  name   type            count  access  holds
  0    0        Scene  uniform_buffer  1      read    Scene

push constants
  name  offset  size  holds
  push  8       12    Push

struct Scene, 336 bytes
  offset  size  member   type        strides
  0       48    rows     f32x3x2     row 16
  48      64    columns  f32x3x2[2]  element 32, column 16
  112     224   lights   Light[2]    element 112

struct Push, 18 bytes
  offset  size  member  type   strides
  8       8     first   Node*
  16      2     small   u16

struct Light, 112 bytes
  offset  size  member  type       strides
  0       12    place   f32x3
  16      96    range   f32[2][3]  element 48, element 16

struct Node, 20 bytes
  offset  size  member  type    strides
  0       8     edges   Edges*
  8       8     next    Node*
  16      4     weight  f32

struct Edges, 16 bytes
  offset  size  member  type      strides
  0       16    ends    Node*[2]  element 8

Vulkan requirements
  for                              any of                        from
  SPIR-V 1.3                       VK_VERSION_1_1
  Float64                          shaderFloat64                 VK_VERSION_1_0
  StoragePushConstant16            storagePushConstant16         VK_VERSION_1_2
  "                                storagePushConstant16         VK_KHR_16bit_storage
  StorageInputOutput16             storageInputOutput16          VK_VERSION_1_2
  "                                storageInputOutput16          VK_KHR_16bit_storage
  PhysicalStorageBufferAddresses   bufferDeviceAddress           VK_VERSION_1_2,VK_KHR_buffer_device_address
  "                                bufferDeviceAddress           VK_EXT_buffer_device_address
  SPV_KHR_physical_storage_buffer  VK_VERSION_1_2
  "                                VK_KHR_buffer_device_address
