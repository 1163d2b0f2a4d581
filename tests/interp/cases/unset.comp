// Reads variables that it never sets, as shipped shaders do.
// $ run --data binding.0.0=u32:7,1
// > undefined behaviour: the condition is undefined
// = 1
// $ run --data binding.0.0=u32:7,2
// > binding.0.0+8=u32:undefined,undefined,7,undefined
// = 0
// Each call has a fresh variable. Shared memory is not zero on any driver.
// $ run --data binding.0.0=u32:7,1 --zero-unset
// > binding.0.0+8=u32:5,8,9,undefined
// = 0

// An optimizer may choose zero, and no other value.
// $ verify
// - uint mask;
// + uint mask = 0;
// - bool found;
// + bool found = false;
// - uint sum;
// + uint sum = 0;
// = 0
// $ verify
// - uint mask;
// + uint mask = ~0u;
// > at byte 8 (u32) is
// > when unset variables are zero
// > "zero_unset": true
// = 1
// $ verify
// - bool found;
// + bool found = true;
// > at byte 16 (u32) is 9 in BEFORE and 7 in AFTER
// = 1
// $ verify
// - sum += x;
// +
// > at byte 12 (u32)
// = 1

// Zero-filling does not hide a lost initializer.
// $ verify-back
// - uint mask;
// + uint mask = 0;
// > undefined in AFTER
// = 1
#version 450
layout(binding = 0) buffer Data { uint d[6]; };
uint mask;
shared uint garbage;
uint add(uint x) {
  uint sum;
  sum += x;
  return sum;
}
void main() {
  mask |= d[0] & 5u;
  d[2] = mask;
  d[3] = add(d[0]) + add(d[1]);
  bool found;
  if (d[1] == 2u) found = true;
  if (found) d[4] = 7u; else d[4] = 9u;
  d[5] = garbage;
}
