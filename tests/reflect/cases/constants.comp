// Sizes that depend on specialization constants: directly, computed, and with no valid value.
#version 460

layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int kTextures = 3;
layout(constant_id = 2) const bool kWide = false;
layout(constant_id = 3) const int kDivisor = 1;
layout(constant_id = 4) const float kScale = 0.5;

layout(binding = 0) uniform sampler2D textures[kTextures];
layout(binding = 1) uniform sampler2D doubled[kTextures * (kWide ? 2 : 1)];
layout(binding = 2) uniform sampler2D divided[8 / kDivisor];
layout(binding = 3) uniform sampler2D negative[kDivisor * 2 - 1];
layout(binding = 4) buffer Sums { float total; vec2 sums[gl_WorkGroupSize.x]; };

struct Pair { vec3 a; bool b; float c; };
shared bool flag;
shared Pair pairs[gl_WorkGroupSize.x * gl_WorkGroupSize.y];  // 32 bytes each, from 16
shared float never_named[1000];

void main() {
  flag = true;
  total = pairs[1].c * kScale;
}

$ spry reflect --set 0=16 --set kWide=true --set kDivisor=0
compute entry point main
  local size       16 (constant 0) x 2 x 1
  workgroup bytes  1040 (specializable)

bindings
  set  binding  name      type                    count              access   holds
  0    0        textures  combined_image_sampler  3 (constant 1)     unused   2D f32
  0    1        doubled   combined_image_sampler  6 (specializable)  unused   2D f32
  0    2        divided   combined_image_sampler  ? (specializable)  unused   2D f32
  0    3        negative  combined_image_sampler  ? (specializable)  unused   2D f32
  0    4        Sums      storage_buffer          1                  written  Sums

specialization constants
  id    name       type    default
  0     -          u32     1
  1     kTextures  i32     3
  2     kWide      bool    false
  3     kDivisor   i32     1
  4     kScale     f32     0.5

struct Sums, 136 (specializable) bytes
  offset  size                 member  type       strides
  0       4                    total   f32
  8       128 (specializable)  sums    f32x2[16]  element 8

Vulkan requirements
  for         any of          from
  SPIR-V 1.3  VK_VERSION_1_1
