#version 450
#extension GL_EXT_control_flow_attributes : require
// Tempts each pass to bring in a kind of construct that is not here.
layout(location = 0) in vec4 given;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform Frame { vec4 tints[4]; mat2 turn; int count; uint bits; };

struct Light { vec2 at; float power; };

float early(float x) {
  if (x < 0.0) return 1.0;
  for (int i = 0; i < count; ++i) {
    if (x > float(i)) return x;
  }
  return x * 2.0;
}

vec4 fetch(sampler2D from, vec2 at) { return texture(from, at); }
float twice(float x) { return x + x; }

void main() {
  vec4 sum = fetch(map, given.xy);
  for (int i = 0; i < 2; ++i) sum.x += float(i);
  [[unroll]] for (int i = 0; i < 3; ++i) {
    if (sum.y > given.z) break;
    sum.y += twice(given.w);
  }
  [[unroll]] for (int i = 0; i < 3; ++i) {
    if (sum.z > given.x) {
      if (sum.w > given.y) continue;
      sum.w += 1.0;
    }
    sum.z += given.w;
  }
  [[unroll]] for (int i = 0; i < 2; ++i) sum += tints[i];
  do {
    if (given.x > 0.5) {
      if (given.y > 0.5) break;
      sum.x += 3.0;
    }
    sum.y += 4.0;
  } while (false);

  mat2 chosen = turn;
  if (given.z > 0.0) chosen = mat2(1.0);
  Light light;
  light.at = chosen * given.xy;
  light.power = early(given.x);
  float weights[3] = float[](0.25, 0.5, 0.125);
  vec4 lanes = given;
  lanes[count & 3] = weights[bits % 3u];
  mat2 flipped = mat2(turn[0][0], turn[1][0], turn[0][1], turn[1][1]);
  if (!(given.x < given.y)) sum.xy += flipped * (vec2(given.z) * sum.zw) * -1.0;
  int shifted = count << uint(count & 3);
  color = sum + lanes[bits & 3u] + vec4(light.at, light.power, float(shifted));
}
