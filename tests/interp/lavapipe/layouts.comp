#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2, local_size_y = 2) in;
layout(constant_id = 0) const int kCount = 3;

struct Item { vec3 position; mat2x3 basis[2]; uint16_t tag; };
layout(binding = 0, std140) buffer In {
  float padded[3];
  layout(row_major) mat3x2 by_rows;
  layout(row_major) Item item;
  layout(offset = 512) uint tail[];
};
struct Result { Item copy; mat3x2 matrix; vec2 column; float element; u8vec3 bytes; uint sum; };
layout(binding = 1, scalar) buffer Out { Result results[]; };

void main() {
  uint id = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 2 + gl_GlobalInvocationID.x;
  uint local[kCount * 2];
  for (int i = 0; i < local.length(); ++i) local[i] = tail[id + i];
  Result result;
  result.copy = item;
  result.matrix = by_rows;
  result.column = by_rows[id % 3];
  result.element = item.basis[id % 2][id / 2 % 2][id % 3] + padded[id % 3];
  result.bytes = unpack8(local[id % kCount]).xzw;
  result.sum = tail.length() + local[kCount] + gl_LocalInvocationIndex;
  results[id] = result;
}
