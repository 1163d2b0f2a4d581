// A buffer as a parameter, with a loop and an early return.
StructuredBuffer<uint> samples : register(t0);
RWByteAddressBuffer bins : register(u1);

bool count(RWByteAddressBuffer into, uint value) {
  if (value % 7 == 0) return false;
  into.Store(value % 4 * 4, into.Load(value % 4 * 4) + 1);
  return true;
}

[numthreads(1, 1, 1)]
void main() {
  for (uint i = 0; i < 8; ++i) {
    if (!count(bins, samples[i])) bins.Store(16, i);
  }
}
