//// returned_texture frag
Texture2D base_map() { return albedo; }
PIXEL { return fetch(base_map(), smooth, uv); }

//// returned_by_constant frag
Texture2D map_for(int level) {
  if (level == 0) return albedo;
  if (level == 1) return detail;
  return layers[level];
}
PIXEL { return fetch(map_for(1), smooth, uv) + fetch(map_for(3), smooth, uv); }

//// call_chain frag
float4 inner(Texture2D t, float2 uv) { return fetch(t, nearest, uv * 2); }
float4 middle(Texture2D t, float2 uv) { return inner(t, uv) + inner(t, uv.yx); }
PIXEL { return middle(albedo, uv) * middle(detail, uv); }

//// return_from_a_loop frag
float4 march(Texture2D t, float2 uv) {
  [loop] for (uint i = 0; i < count; ++i) {
    float4 texel = t.SampleLevel(smooth, uv * i, 0);
    if (texel.a > 0.5) return texel;
  }
  return 0;
}
PIXEL { Texture2D t = detail; return march(t, uv); }

//// discard_in_callee frag
float4 cut_out(Material m, float2 uv) { float4 c = shade(m, uv); clip(c.a - 0.5); return c; }
PIXEL { return cut_out(material(albedo, tints[2]), uv); }

//// discard_in_continue frag
float advance(Material m, float x) {
  if (m.map.SampleLevel(m.state, x.xx, 0).a < 0.1) discard;
  return x + 0.25;
}
PIXEL {
  float4 sum = 0;
  [loop] for (float x = uv.x; x < 1; x = advance(material(albedo, 1), x)) sum += x;
  return sum;
}

//// unrolled frag
PIXEL {
  Texture2D maps[3]; maps[0] = albedo; maps[1] = detail; maps[2] = layers[0];
  float4 sum = 0;
  [unroll] for (int i = 0; i < 3; ++i) sum += maps[i].Sample(smooth, uv);
  return sum;
}

//// unrolled_nest frag
PIXEL {
  Texture2D maps[2]; maps[0] = albedo; maps[1] = detail;
  SamplerState states[2]; states[0] = smooth; states[1] = nearest;
  float4 sum = 0;
  [unroll] for (int i = 0; i < 2; ++i) {
    [unroll] for (int j = 0; j <= i; ++j) sum += fetch(maps[i], states[j], uv);
  }
  return sum;
}

//// unrolled_with_break frag
PIXEL {
  Texture2D maps[3]; maps[0] = albedo; maps[1] = detail; maps[2] = layers[2];
  float4 sum = 0;
  [unroll] for (int i = 2; i >= 0; --i) {
    sum += maps[i].SampleLevel(smooth, uv, 0);
    if (sum.a > 1) break;
  }
  return sum;
}

//// unrolled_ping_pong frag
PIXEL {
  Texture2D front = albedo, back = detail;
  float4 sum = 0;
  [unroll] for (int i = 0; i < 3; ++i) {
    sum = sum * 0.5 + fetch(front, smooth, uv);
    Texture2D t = front;
    front = back;
    back = t;
  }
  return sum;
}

//// unrolled_by_argument frag
float4 blend(Texture2D maps[2], int n, float2 uv) {
  float4 sum = 0;
  [unroll] for (int i = 0; i < n; ++i) sum += maps[i].Sample(smooth, uv);
  return sum;
}
PIXEL { Texture2D maps[2]; maps[0] = detail; maps[1] = albedo; return blend(maps, 2, uv); }

//// loop_not_marked frag
PIXEL {
  Material all[3] = {material(albedo, 1), material(detail, 2), material(layers[0], 3)};
  float4 sum = 0;
  for (int i = 0; i < 3; ++i) sum += sqrt(shade(all[i], uv)) * shade(all[i], uv.yx);
  return sum;
}
