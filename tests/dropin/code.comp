#version 450
#extension GL_EXT_control_flow_attributes : require
// Has work for each pass that rewrites code.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint words[]; };
layout(binding = 1) uniform Table { uvec4 unread; uint limit; };
layout(binding = 2) buffer Pairs { uvec2 pairs[][16]; };
layout(binding = 3) uniform Fixed { uvec4 rows[2]; };

struct Range { uint low; uint high; };
uint total;

uint never_called(uint x) { return x + 77u; }

uint clamped(uint x) {
  if (x > limit) return limit;
  return x;
}

void main() {
  uint i = gl_GlobalInvocationID.x;
  uint x = words[i];
  uint two = 2u;
  uint unused = x ^ 99u;
  Range range;
  range.low = x & 15u;
  range.high = x | 15u;
  total = two * 21u + (x >> 3u) * (x >> 3u);

  bool never = false;
  if (never) total += never_called(x);

  uint chosen;
  if (x < 9u) chosen = range.low; else chosen = range.high;

  uvec4 lanes = uvec4(x);
  lanes.y = x << 7u;
  uint late = x - 1234u;
  if (x == 5u) words[i + 4u] = late;

  uint steps[4] = uint[](3u, 1u, 4u, 1u);
  uvec2 row[16] = pairs[0];
  uvec4 copied[2] = rows;
  total += copied[x & 1u].y;
  [[unroll]] for (uint k = 0u; k < 3u; ++k) total += k * (x | 5u);
  words[i] = clamped(total + chosen + lanes.x + steps[x & 3u] + row[1].x);
}
