// Deferred shading: physically based direct light from a few point lights, then tone mapping.
#version 460

layout(local_size_x = 64) in;

const int kLightCount = 4;
const float kPi = 3.14159265;
const bool kShowNormals = false;

struct Light {
  vec4 position_and_range;
  vec4 color_and_power;
};

struct Texel {
  vec4 position;
  vec4 normal_and_roughness;
  vec4 albedo_and_metalness;
};

layout(binding = 0) readonly buffer Scene {
  vec4 eye;
  Light lights[kLightCount];
  Texel texels[];
};
layout(binding = 1) writeonly buffer Picture { vec4 pixels[]; };

struct Surface {
  vec3 position;
  vec3 normal;
  vec3 albedo;
  float roughness;
  float metalness;
};

float square(float x) { return x * x; }
float saturate(float x) { return clamp(x, 0.0, 1.0); }

Surface unpack(Texel texel) {
  Surface surface;
  surface.position = texel.position.xyz;
  surface.normal = normalize(texel.normal_and_roughness.xyz * 2.0 - 1.0);
  surface.albedo = texel.albedo_and_metalness.rgb;
  surface.roughness = max(texel.normal_and_roughness.w, 0.25);
  surface.metalness = texel.albedo_and_metalness.a;
  return surface;
}

float ggx_distribution(float n_dot_h, float alpha) {
  return square(alpha) / (kPi * square(square(n_dot_h) * (square(alpha) - 1.0) + 1.0));
}

float smith_visibility(float n_dot_l, float n_dot_v, float alpha) {
  return 0.5 / max(mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha), 0.01);
}

vec3 schlick_fresnel(vec3 base, float v_dot_h) {
  float grazing = 1.0 - v_dot_h;
  return base + (1.0 - base) * square(square(grazing)) * grazing;
}

vec3 shade(Surface surface, Light light, vec3 to_eye) {
  vec3 offset = light.position_and_range.xyz - surface.position;
  vec3 to_light = normalize(offset);
  float n_dot_l = dot(surface.normal, to_light);
  if (n_dot_l <= 0.0) return vec3(0.0);

  vec3 halfway = normalize(to_light + to_eye);
  float alpha = square(surface.roughness);
  vec3 fresnel = schlick_fresnel(mix(vec3(0.04), surface.albedo, surface.metalness),
                                 saturate(dot(to_eye, halfway)));
  vec3 specular = fresnel * ggx_distribution(saturate(dot(surface.normal, halfway)), alpha) *
                  smith_visibility(n_dot_l, saturate(dot(surface.normal, to_eye)), alpha);
  vec3 diffuse = (1.0 - fresnel) * (1.0 - surface.metalness) * surface.albedo / kPi;
  float falloff = 1.0 / (1.0 + dot(offset, offset) / square(light.position_and_range.w + 0.1));
  return (diffuse + specular) * light.color_and_power.rgb * light.color_and_power.a * falloff *
         n_dot_l;
}

vec3 tone_map(vec3 radiance) { return pow(radiance / (1.0 + radiance), vec3(1.0 / 2.2)); }

void main() {
  uint pixel = gl_GlobalInvocationID.x;
  Surface surface = unpack(texels[pixel]);
  vec3 to_eye = normalize(eye.xyz - surface.position);
  vec3 radiance = 0.03 * surface.albedo + 0.001;
  for (int i = 0; i < kLightCount; ++i) radiance += shade(surface, lights[i], to_eye);
  if (kShowNormals) radiance = surface.normal * 0.5 + 0.5;
  pixels[pixel] = vec4(tone_map(radiance), 1.0);
}
