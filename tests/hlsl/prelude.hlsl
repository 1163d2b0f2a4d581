// Comes before each shader of shaders/*.hlsl.
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] Texture2D detail;
[[vk::binding(2)]] Texture2D layers[4];
[[vk::binding(6)]] TextureCube sky;
[[vk::binding(7)]] Texture2D<float> shadow;
[[vk::binding(8)]] SamplerState smooth;
[[vk::binding(9)]] SamplerState nearest;
[[vk::binding(10)]] SamplerComparisonState compare;
[[vk::binding(11)]] RWTexture2D<float4> target;
[[vk::binding(12)]] cbuffer Frame { float4x4 view; float4 tints[4]; int mode; uint count; };

struct Material { Texture2D map; SamplerState state; float4 tint; };

float4 fetch(Texture2D map, SamplerState state, float2 uv) { return map.Sample(state, uv); }
float4 shade(Material m, float2 uv) { return m.map.Sample(m.state, uv) * m.tint; }
Material material(Texture2D map, float4 tint) {
  Material m;
  m.map = map;
  m.state = smooth;
  m.tint = tint;
  return m;
}

#define PIXEL float4 main(float2 uv : TEXCOORD0) : SV_Target
#define THREAD [numthreads(8, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
