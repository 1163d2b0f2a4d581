// An ubershader: converts packed texels to RGBA8, with specialization constants for the choices.
#version 460

layout(local_size_x = 64) in;

const uint kRgba8 = 0, kBgra8 = 1, kRgb565 = 2, kRgba4 = 3, kRgb10A2 = 4, kLuminance = 5;

layout(constant_id = 0) const uint kFormat = kRgb565;
layout(constant_id = 1) const bool kPremultiply = true;
layout(constant_id = 2) const uint kBrightnessPercent = 100;

layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };

// A field of the texel, scaled to eight bits.
uint channel(uint texel, int first, int bits) {
  uint largest = (1u << bits) - 1u;
  return (bitfieldExtract(texel, first, bits) * 255u + largest / 2u) / largest;
}

uvec4 channels(uint texel, ivec4 bits) {
  uvec4 color = uvec4(channel(texel, 0, bits.r), channel(texel, bits.r, bits.g),
                      channel(texel, bits.r + bits.g, bits.b), 255u);
  if (bits.a != 0) color.a = channel(texel, bits.r + bits.g + bits.b, bits.a);
  return color;
}

uvec4 decode(uint texel) {
  switch (kFormat) {
    case kRgba8: return channels(texel, ivec4(8));
    case kBgra8: return channels(texel, ivec4(8)).bgra;
    case kRgb565: return channels(texel, ivec4(5, 6, 5, 0));
    case kRgba4: return channels(texel, ivec4(4));
    case kRgb10A2: return channels(texel, ivec4(10, 10, 10, 2));
    case kLuminance: return uvec4(uvec3(channel(texel, 0, 8)), 255u);
    default: return uvec4(255u, 0u, 255u, 255u);
  }
}

void main() {
  uvec4 color = decode(source[gl_GlobalInvocationID.x]);
  if (kBrightnessPercent != 100u) color.rgb = min(color.rgb * kBrightnessPercent / 100u, 255u);
  if (kPremultiply) color.rgb = color.rgb * color.a / 255u;
  target[gl_GlobalInvocationID.x] = color.r | color.g << 8 | color.b << 16 | color.a << 24;
}
