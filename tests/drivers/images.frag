// Takes one value from each kind of image and from each input. The last fragment is discarded.
#version 460
#extension GL_EXT_nonuniform_qualifier : require

layout(binding = 0) uniform sampler2D combined[2];
layout(binding = 1) uniform texture2D separate;
layout(binding = 2) uniform sampler wrapping;
layout(binding = 3, rgba32ui) uniform uimage2D stored;
layout(location = 0) flat in uvec4 words;
layout(location = 1) in vec2 ramp;
layout(location = 0) out uvec4 result;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  result = uvec4(texture(combined[nonuniformEXT(pixel.x)], vec2(0.5)).x,
                 texture(sampler2D(separate, wrapping), vec2(1.25, 0.25)).x, words.w,
                 round(ramp.x + 10 * ramp.y));
  if (pixel == ivec2(1)) discard;
  if (pixel == ivec2(0)) imageStore(stored, pixel, imageLoad(stored, pixel).wzyx);
}
