#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer In { vec4 inputs[]; };
struct Results { vec4 singles[72]; dvec2 doubles[4]; f16vec4 halves[4]; uint bits[8]; };
layout(binding = 1) buffer Out { Results results[]; };

#define OUT results[gl_GlobalInvocationID.x]
uint at = 0;
void put(vec4 x) { OUT.singles[at++] = x; }
void put(mat4 m) { for (int i = 0; i < 4; ++i) put(m[i]); }

void main() {
  vec4 a = inputs[2 * gl_GlobalInvocationID.x], b = inputs[2 * gl_GlobalInvocationID.x + 1];
  vec4 unit = a / (abs(a) + 1) * 0.9, positive = abs(b) + 0.5;
  put(a + b); put(a - b); put(a * b); put(a / positive); put(-a); put(mod(floor(a), 4));
  put(floor(a)); put(ceil(a)); put(trunc(a)); put(roundEven(a)); put(fract(a)); put(sign(a));
  put(min(a, b)); put(max(a, b)); put(clamp(a, -positive, positive)); put(step(a, b));
  put(mix(a, b, unit)); put(smoothstep(-positive, positive, a)); put(fma(a, b, unit));
  put(sin(unit)); put(cos(unit)); put(tan(unit)); put(asin(unit)); put(acos(unit)); put(atan(a));
  put(atan(a, positive)); put(sinh(unit)); put(cosh(unit)); put(tanh(unit)); put(asinh(unit));
  put(acosh(positive + 1)); put(atanh(unit)); put(radians(a)); put(degrees(a));
  put(pow(positive, unit)); put(exp(unit)); put(exp2(unit)); put(log(positive));
  put(log2(positive)); put(sqrt(positive)); put(inversesqrt(positive));
  vec4 normal = normalize(positive), whole;
  ivec4 exponent;
  put(modf(a, whole)); put(whole); put(frexp(a, exponent)); put(vec4(exponent));
  put(ldexp(b, ivec4(-2, 0, 1, 3))); put(vec4(ivec4(a))); put(vec4(uvec4(positive)));
  put(vec4(cross(a.xyz, unit.wxy), dot(a, normal))); put(reflect(a, normal));
  put(refract(unit, normal, 0.5)); put(faceforward(a, vec4(b.x, 0, 0, 0), positive));
  mat4 m = outerProduct(unit, normal) + mat4(3);
  mat2x4 tall = mat2x4(a, b);
  put(inverse(m)); put(m * a); put(a * m); put((m * tall * 0.5)[1]);
  put(vec4(transpose(tall) * unit, (tall * unit.xy).zw));
  put(vec4(length(a), distance(a, b), determinant(m), determinant(mat3(m))));
  uint code = uint(abs(a.x) * 1e7) & 0x3fff3fffu;
  put(unpackSnorm4x8(~code)); put(unpackUnorm4x8(code));
  put(vec4(unpackSnorm2x16(~code), unpackUnorm2x16(code))); put(unpackHalf2x16(code).xyxy);

  dvec2 d = dvec2(a.xy);
  OUT.doubles = dvec2[](d * d + 1, sqrt(abs(d)), floor(d), d / dvec2(positive.xy));
  f16vec4 h = f16vec4(unit);
  OUT.halves = f16vec4[](h, h * h - h.yzwx, f16vec4(dot(h, h)), max(h, h.wzyx));
  vec4 coarse = floor(unit * 4) / 3;
  OUT.bits = uint[](packSnorm4x8(coarse), packUnorm4x8(coarse), packSnorm2x16(coarse.xy),
                    packUnorm2x16(coarse.xy), packHalf2x16(floor(a.xy)), uint(a.x < b.x),
                    floatBitsToUint(a.x * b.y), unpackDouble2x32(d.x * d.y).x);
}
