#version 450
// Sixteen variants of one surface: compile with -DFEATURES=0 to -DFEATURES=15.
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tint;
layout(location = 3) in float distance;
layout(location = 0) out vec4 colour;

layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2D glow;
layout(binding = 2) uniform Scene {
  vec4 sun;
  vec4 fog;
  float cutoff;
} scene;

void main() {
  vec4 surface = texture(albedo, uv);
#if FEATURES & 1
  surface *= tint;
#endif
#if FEATURES & 2
  if (surface.a < scene.cutoff) discard;
#endif
  vec3 lit = surface.rgb * (scene.sun.w + max(dot(normalize(normal), scene.sun.xyz), 0.0));
#if FEATURES & 4
  lit += texture(glow, uv).rgb;
#endif
#if FEATURES & 8
  lit = mix(scene.fog.rgb, lit, exp(-distance * scene.fog.w));
#endif
  colour = vec4(pow(lit / (1.0 + lit), vec3(1.0 / 2.2)), surface.a);
}
