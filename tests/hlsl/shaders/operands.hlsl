//// offset_in_a_variable frag
PIXEL { int2 offset = int2(1, -1); return albedo.Sample(smooth, uv, offset); }

//// offset_from_a_loop frag
float4 tap(Texture2D t, float2 uv, int2 offset) { return t.SampleLevel(smooth, uv, 0, offset); }
PIXEL {
  float4 sum = 0;
  [unroll] for (int x = -1; x <= 1; ++x) sum += tap(albedo, uv, int2(x, 1));
  return sum;
}

//// offset_with_gradients frag
PIXEL { int n = 2; return albedo.SampleGrad(smooth, uv, ddx(uv), ddy(uv), int2(n, n + 1)); }

//// offset_of_a_fetch comp
THREAD { int2 left = int2(-1, 0); target[id.xy] = albedo.Load(int3(id.xy, 0), left); }

//// offset_of_a_gather frag
PIXEL { Texture2D t = detail; return t.GatherRed(smooth, uv, int2(mode, 0)); }

//// interpolated_input frag
PIXEL { return EvaluateAttributeAtSample(uv, mode).xyxy; }

//// interpolated_member frag
struct Varyings { float4 color : COLOR; float3 normal : NORMAL; };
float4 main(Varyings v) : SV_Target {
  return EvaluateAttributeAtCentroid(v.color) * EvaluateAttributeSnapped(v.normal.y, int2(1, 2));
}

//// dimensions frag
float2 size_of(Texture2D t) { uint w, h; t.GetDimensions(w, h); return float2(w, h); }
PIXEL { Material m = material(detail, 1); return shade(m, uv / size_of(m.map)); }

//// structured_buffer_parameter comp
[[vk::binding(20)]] StructuredBuffer<float4> points;
[[vk::binding(21)]] RWStructuredBuffer<float4> moved;
void move(StructuredBuffer<float4> from, RWStructuredBuffer<float4> to, uint i) {
  to[i] = mul(view, from[i]);
}
THREAD { move(points, moved, id.x); }

//// byte_buffer_parameter comp
[[vk::binding(20)]] RWByteAddressBuffer bytes;
void bump(RWByteAddressBuffer b, uint at) { b.Store(at, b.Load(at) + 1); }
THREAD { bump(bytes, id.x * 4); }

//// texel_buffer comp
[[vk::binding(20)]] Buffer<float4> texels;
struct Source { Buffer<float4> data; uint first; };
float4 read(Source s, uint i) { return s.data[s.first + i]; }
THREAD { Source s = {texels, count}; target[id.xy] = read(s, id.x); }

//// group_shared_parameter comp
groupshared float4 cache[8];
void fill(Texture2D t, uint i, out float4 slot) { slot = t.Load(int3(i, 0, 0)); }
THREAD {
  Texture2D t = albedo;
  fill(t, id.x % 8, cache[id.x % 8]);
  GroupMemoryBarrierWithGroupSync();
  target[id.xy] = cache[7 - id.x % 8];
}

//// displaced_vertex vert
struct Vertex { float4 position : SV_Position; float2 uv : TEXCOORD0; };
Vertex main(float3 position : POSITION, float2 uv : TEXCOORD0) {
  Material m = material(detail, tints[0]);
  Vertex v;
  v.position = mul(view, float4(position, 1) + m.map.SampleLevel(m.state, uv, 0) * m.tint);
  v.uv = uv;
  return v;
}
//// offset_from_an_unmarked_loop frag
PIXEL {
  float far_ = 0;
  for (int k = 0; k < 20; k++) far_ = max(far_, shadow.Load(int3(uv, 0), int2(k % 5, k / 5)));
  return far_;
}
//// offset_from_nested_loops_and_a_table frag
static const int steps[3] = {-2, 0, 3};
PIXEL {
  float4 sum = 0;
  for (int y = 0; y < 3; y++)
    for (int x = 0; x < 3; x++) sum += albedo.Sample(smooth, uv, int2(steps[x], y));
  return sum;
}
//// atomic_on_a_local_image comp
RWTexture2D<uint> heat;
THREAD { RWTexture2D<uint> t = heat; InterlockedMax(t[id.xy], id.z); }
//// atomic_on_a_parameter comp
RWTexture2D<uint> heat;
void bump(RWTexture2D<uint> t, uint2 at) { uint old; InterlockedAdd(t[at], 1u, old); }
THREAD { bump(heat, id.xy); }
//// atomic_on_a_static_image comp
RWBuffer<uint> tally;
static RWBuffer<uint> current;
THREAD { current = tally; InterlockedOr(current[id.x], 1u); }
//// atomic_on_a_member_that_changes comp
RWTexture2D<uint> heat;
RWTexture2D<uint> pool[4];
struct Counter { uint step; RWTexture2D<uint> image; };
void bump(Counter c, uint2 at) { InterlockedAdd(c.image[at], c.step); }
THREAD {
  Counter c;
  c.step = 2;
  c.image = heat;
  bump(c, id.xy);
  c.image = pool[2];
  if (id.x > 2) bump(c, id.yx);
}
//// atomic_on_either_image comp refused: depends on a value that is not known
RWTexture2D<uint> heat;
RWTexture2D<uint> cold;
THREAD { RWTexture2D<uint> t = heat; if (mode > 0) t = cold; InterlockedMax(t[id.xy], id.z); }

//// offset_from_a_loop_that_another_bounds frag
PIXEL {
  float4 sum = 0;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j <= i; ++j) sum += albedo.Sample(smooth, uv, int2(j, 0));
  }
  return sum;
}

//// offset_from_a_switch_on_a_counter frag
int2 neighbour(int i) {
  switch (i) {
    case 0: return int2(1, 0);
    case 1: return int2(0, 1);
    default: return int2(1, 1);
  }
}
PIXEL {
  float4 sum = 0;
  for (int i = 0; i < 3; ++i) sum += albedo.Sample(smooth, uv, neighbour(i));
  return sum;
}
