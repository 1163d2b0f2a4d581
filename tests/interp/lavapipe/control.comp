#version 460
layout(local_size_x = 32) in;
layout(binding = 0) buffer In { uint inputs[]; };
layout(binding = 1) buffer Out { uint total, least, flags, most; uint outputs[]; };
shared uint sums[32];
shared uint claimed;

uint search(uint value, inout uint visits) {
  for (uint i = 0; i < 8; ++i) {
    ++visits;
    switch ((value >> i) & 3) {
      case 0: continue;
      case 1: value += 3;  // falls through
      case 2: if (value % 5 == 0) return i; break;
      default: do { value /= 3; } while (value > 10);
    }
  }
  return value;
}

void main() {
  uint id = gl_GlobalInvocationID.x, local = gl_LocalInvocationID.x, visits = 0;
  uint value = inputs[id];
  sums[local] = search(value, visits) + search(~value, visits);
  if (local == 0) claimed = 0;
  for (uint stride = 1; stride < 32; stride *= 2) {
    barrier();
    uint other = local >= stride ? sums[local - stride] : 0;
    barrier();
    sums[local] += other;
  }
  atomicAdd(total, value);
  atomicMin(least, value);
  atomicXor(flags, value);
  atomicMax(most, value);
  uint won = uint(atomicCompSwap(claimed, local == 7 ? 0 : 1, 9) == 0 && local == 7);
  barrier();
  outputs[2 * id] = sums[31 - local];
  outputs[2 * id + 1] = visits + 100 * won + 1000 * claimed;
}
