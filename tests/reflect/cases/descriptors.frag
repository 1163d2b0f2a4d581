// Each type of descriptor, and what is done through it.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform sampler plain;
layout(binding = 1) uniform sampler2DArrayShadow shadows[2][3];
layout(binding = 2) uniform texture2D textures[];
layout(binding = 3, rgba8) uniform image2D stored;
layout(binding = 4) uniform usamplerBuffer texels;
layout(binding = 5, r32ui) uniform uimageBuffer counts;
layout(binding = 6, input_attachment_index = 1) uniform subpassInputMS previous;
layout(binding = 7) uniform accelerationStructureEXT scene;
layout(set = 1, binding = 0) uniform Unused { float nothing; };
layout(set = 1, binding = 1) buffer Measured { uint head; vec3 tail[]; } measured;
layout(set = 1, binding = 2) buffer Split { float whole; };
layout(set = 1, binding = 3) uniform sampler2D only_size;
layout(location = 0, index = 1) out vec4 second;
layout(location = 0) out vec4 color;

vec4 fetch(texture2D from, sampler by) { return texture(sampler2D(from, by), vec2(0)); }

void main() {
  color = fetch(textures[measured.tail.length()], plain) + texture(shadows[1][2], vec4(0));
  imageStore(stored, textureSize(only_size, 0), subpassLoad(previous, 0));
  imageAtomicAdd(counts, 0, texelFetch(texels, 0).x);
  second = vec4(modf(color.x, whole));
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, 0, 0, vec3(0), 0, vec3(1), 1);
}

$ spry reflect
fragment entry point main
  mode  OriginUpperLeft
  output  location    type   format
  color   0           f32x4  R32G32B32A32_SFLOAT
  second  0, index 1  f32x4  R32G32B32A32_SFLOAT

bindings
  set  binding  name       type                    count  access         holds
  0    0        plain      sampler                 1      read
  0    1        shadows    combined_image_sampler  6      read           2D arrayed depth f32
  0    2        textures   sampled_image           any    read           2D f32
  0    3        stored     storage_image           1      written        2D R8G8B8A8_UNORM
  0    4        texels     uniform_texel_buffer    1      read           Buffer u32
  0    5        counts     storage_texel_buffer    1      read, written  Buffer R32_UINT
  0    6        previous   input_attachment        1      read           SubpassData multisampled f32, attachment 1
  0    7        scene      acceleration_structure  1      read
  1    0        Unused     uniform_buffer          1      unused         Unused
  1    1        measured   storage_buffer          1      used           Measured
  1    2        Split      storage_buffer          1      written        Split
  1    3        only_size  combined_image_sampler  1      used           2D f32

struct Unused, 4 bytes
  offset  size  member   type  strides
  0       4     nothing  f32

struct Measured, 16 bytes
  offset  size  member  type     strides
  0       4     head    u32
  16      0     tail    f32x3[]  element 16

struct Split, 4 bytes
  offset  size  member  type  strides
  0       4     whole   f32

Vulkan requirements
  for                                    any of                      from
  SPIR-V 1.3                             VK_VERSION_1_1
  RayQueryKHR                            rayQuery                    VK_KHR_ray_query
  RuntimeDescriptorArray                 runtimeDescriptorArray      VK_VERSION_1_2,VK_EXT_descriptor_indexing
  SPV_EXT_descriptor_indexing            VK_VERSION_1_2
  "                                      VK_EXT_descriptor_indexing
  SPV_KHR_ray_query                      VK_KHR_ray_query
  writable storage in a fragment shader  fragmentStoresAndAtomics    VK_VERSION_1_0
