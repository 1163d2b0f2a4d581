// The running totals of each workgroup's 256 words: four to an invocation, then across them.
#version 460
#extension GL_EXT_control_flow_attributes : require

const uint kGroupSize = 64;
const uint kItems = 4;

layout(local_size_x = kGroupSize) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Totals { uint totals[]; };

shared uint partial[kGroupSize];

uint item_index(uint item) { return gl_GlobalInvocationID.x * kItems + item; }

uint scan_items(out uint items[kItems]) {
  uint total = 0;
  [[unroll]] for (uint i = 0; i < kItems; ++i) {
    total += values[item_index(i)];
    items[i] = total;
  }
  return total;
}

// The sum of `value` over the invocations before this one.
uint scan_group(uint value) {
  uint lane = gl_LocalInvocationIndex;
  uint total = value;
  for (uint stride = 1; stride < kGroupSize; stride *= 2) {
    partial[lane] = total;
    barrier();
    if (lane >= stride) total += partial[lane - stride];
    barrier();
  }
  return total - value;
}

void main() {
  uint items[kItems];
  uint before = scan_group(scan_items(items));
  [[unroll]] for (uint i = 0; i < kItems; ++i) totals[item_index(i)] = before + items[i];
}
