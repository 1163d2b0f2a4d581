#version 460
// Has work for each pass on descriptors, inputs and outputs.
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require

layout(set = 0, binding = 1) uniform texture2D picture;
layout(set = 0, binding = 1) uniform sampler state;
layout(set = 0, binding = 2) uniform sampler2D maps[3];
layout(set = 1, binding = 0) uniform sampler lonely;
layout(set = 1, binding = 1, rgba32f) uniform image2D canvas;
layout(set = 1, binding = 2) uniform texture2D passed;

layout(location = 0) flat in int which;
layout(location = 1) in Surface { vec2 uv; vec2 unread; } surface;
layout(location = 3) in mat2 turn;
layout(location = 0) out vec4 colors[3];
#ifndef WRITES_ALL
layout(location = 3) out vec4 unwritten;
#endif

vec4 corner_of(texture2D image) { return texelFetch(image, ivec2(0), 0); }
vec4 middle_of(sampler2D map) { return textureLod(map, vec2(0.5), 0); }

void main() {
  vec2 uv = turn * surface.uv;
  colors[0] = texture(sampler2D(picture, state), uv) + texelFetch(picture, ivec2(uv), 0) +
              texture(maps[nonuniformEXT(which)], uv) + middle_of(maps[1]) + corner_of(passed);
  imageStore(canvas, textureSize(maps[2], 0), vec4(1));
}
