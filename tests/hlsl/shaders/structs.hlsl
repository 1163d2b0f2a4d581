//// struct_local frag
PIXEL { Material m = {albedo, smooth, tints[0]}; return m.map.Sample(m.state, uv) * m.tint; }

//// struct_returned frag
PIXEL { return shade(material(albedo, tints[mode]), uv); }

//// struct_copied frag
PIXEL {
  Material a = material(albedo, 1);
  Material b = a;
  b.map = detail;
  return shade(a, uv) + shade(b, uv);
}

//// struct_nested frag
struct Surface { Material base; Material coat; float blend; };
float4 shade(Surface s, float2 uv) { return lerp(shade(s.base, uv), shade(s.coat, uv), s.blend); }
PIXEL {
  Surface s;
  s.base = material(albedo, tints[0]);
  s.coat = material(detail, tints[1]);
  s.blend = uv.x;
  return shade(s, uv);
}

//// struct_deep frag
struct A { Material m; };
struct B { A a; };
struct C { B b; };
struct D { C c; };
D pass_on(D d) { D copy = d; return copy; }
PIXEL { D d; d.c.b.a.m = material(detail, 2); return shade(pass_on(pass_on(d)).c.b.a.m, uv); }

//// struct_out_parameter frag
void load(out Material m) { m = material(layers[1], tints[1]); }
PIXEL { Material m; load(m); return shade(m, uv); }

//// struct_data_changes_in_a_branch frag
void dim(inout Material m) { m.tint *= 0.5; }
PIXEL {
  Material m = material(albedo, tints[0]);
  if (uv.x > 0.5) dim(m);
  return shade(m, uv);
}

//// struct_data_changes_in_a_loop frag
Material step_of(Material m) { m.tint = m.tint.yzwx; return m; }
PIXEL {
  Material m = material(albedo, tints[0]);
  [loop] for (uint i = 0; i < count; ++i) m = step_of(m);
  return shade(m, uv);
}

//// struct_method frag
struct Lookup {
  Texture2D map;
  float scale;
  float4 at(float2 uv) { return map.Sample(smooth, uv * scale); }
};
PIXEL { Lookup l; l.map = detail; l.scale = 4; return l.at(uv); }

//// struct_global frag
struct Pair { Texture2D map; SamplerState state; };
[[vk::binding(20)]] Pair pair;
float4 look(Pair p, float2 uv) { return p.map.Sample(p.state, uv); }
PIXEL { return look(pair, uv); }

//// struct_with_indexed_data frag
struct Ramp { Texture2D map; float weights[4]; };
PIXEL {
  Ramp r;
  r.map = albedo;
  [unroll] for (int i = 0; i < 4; ++i) r.weights[i] = tints[i].x;
  return r.map.Sample(smooth, uv) * r.weights[mode];
}

//// struct_from_early_returns frag
Material pick(float x) {
  if (x < 0.25) return material(albedo, tints[0]);
  if (x < 0.5) return material(albedo, tints[1]);
  return material(albedo, 0);
}
PIXEL { return shade(pick(uv.x), uv); }

//// struct_empty_result frag
struct Nothing {};
Nothing main() { Nothing none; return none; }
