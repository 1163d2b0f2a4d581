#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer In { uvec4 inputs[]; };
layout(binding = 1) buffer Out { uint64_t outputs[]; };

uint at = gl_GlobalInvocationID.x * 160;
#define PUT(x) outputs[at++] = uint64_t(x)

#define AT_WIDTH(U, S, BITS) { \
  U a = U(wide_a), b = U(wide_b), shift = U(b % U(BITS)); \
  S sa = S(a), sb = S(b), divisor = S(b >> U(1) | U(1)); \
  PUT(a + b); PUT(a - b); PUT(a * b); PUT(-sa); PUT(~a); PUT(a & b); PUT(a | b); PUT(a ^ b); \
  PUT(a / U(divisor)); PUT(a % U(divisor)); PUT(sa / divisor); PUT(S(a >> U(1)) % divisor); \
  PUT(a << shift); PUT(a >> shift); PUT(sa >> shift); \
  PUT(a < b); PUT(a <= b); PUT(a > b); PUT(a >= b); PUT(a == b); \
  PUT(sa < sb); PUT(sa <= sb); PUT(sa > sb); PUT(sa >= sb); PUT(sa != sb); \
  PUT(min(a, b)); PUT(max(a, b)); PUT(min(sa, sb)); PUT(max(sa, sb)); PUT(abs(sa)); PUT(sign(sa)); }

void main() {
  uvec4 v = inputs[gl_GlobalInvocationID.x];
  uint64_t wide_a = pack64(v.xy), wide_b = pack64(v.zw);
  AT_WIDTH(uint8_t, int8_t, 8)
  AT_WIDTH(uint16_t, int16_t, 16)
  AT_WIDTH(uint, int, 32)
  AT_WIDTH(uint64_t, int64_t, 64)

  int offset = int(v.z % 32), count = int(v.w % (33 - offset));
  PUT(bitfieldExtract(v.x, offset, count));
  PUT(bitfieldExtract(int(v.x), offset, count));
  PUT(bitfieldInsert(v.x, v.y, offset, count));
  PUT(bitfieldReverse(v.x)); PUT(bitCount(v.x));
  PUT(findLSB(v.x)); PUT(findMSB(v.x)); PUT(findMSB(int(v.x)));
  PUT(clamp(v.x, min(v.y, v.z), v.z)); PUT(clamp(int(v.x), -5, 9));
  uint high, low;
  PUT(uaddCarry(v.x, v.y, high)); PUT(high);
  PUT(usubBorrow(v.x, v.y, high)); PUT(high);
  umulExtended(v.x, v.y, high, low); PUT(high); PUT(low);
  int signed_high, signed_low;
  imulExtended(int(v.x), int(v.y), signed_high, signed_low); PUT(signed_high);
  PUT(pack32(unpack8(v.x).wzxy));
  PUT(floatBitsToUint(float(v.x))); PUT(floatBitsToUint(float(int(v.x))));
  PUT(any(lessThan(v, v.yzwx))); PUT(all(notEqual(v, v.yzwx))); PUT(v[v.x % 4]);
}
