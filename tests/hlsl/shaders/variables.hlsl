//// local_texture frag
PIXEL { Texture2D t = albedo; return t.Sample(smooth, uv); }

//// local_sampler frag
PIXEL { SamplerState s = nearest; return albedo.Sample(s, uv); }

//// reassigned frag
PIXEL {
  Texture2D t = albedo;
  float4 first = t.Sample(smooth, uv);
  t = detail;
  return first + t.Sample(smooth, uv);
}

//// swapped frag
void swap(inout Texture2D a, inout Texture2D b) { Texture2D t = a; a = b; b = t; }
PIXEL {
  Texture2D a = albedo, b = detail;
  swap(a, b);
  return fetch(a, smooth, uv) - fetch(b, nearest, uv);
}

//// static_texture frag
static Texture2D current;
float4 look(float2 uv) { return current.Sample(smooth, uv); }
PIXEL {
  current = albedo;
  float4 first = look(uv);
  current = detail;
  return first * look(uv * 8);
}

//// static_struct frag
static Material active;
PIXEL { active = material(detail, 0.5); return shade(active, uv); }

//// constant_condition frag
static const bool kDetailed = true;
PIXEL {
  Texture2D t;
  if (kDetailed) t = detail; else t = albedo;
  return t.Sample(smooth, uv);
}

//// constant_switch frag
PIXEL {
  int quality = 2;
  Texture2D t = albedo;
  switch (quality) {
    case 1: t = layers[0]; break;
    case 2: t = detail; break;
  }
  return t.Sample(smooth, uv);
}

//// same_on_both_paths frag
PIXEL {
  Texture2D t;
  float scale;
  if (mode > 0) { t = albedo; scale = 2; } else { t = albedo; scale = tints[0].x; }
  return t.Sample(smooth, uv * scale);
}

//// set_on_one_path frag
PIXEL {
  Texture2D t;
  if (mode > 0) t = layers[2];
  float4 color = tints[1];
  if (mode > 0) color = t.Sample(smooth, uv);
  return color;
}

//// set_again_in_a_loop frag
PIXEL {
  Texture2D t = albedo;
  float4 sum = 0;
  [loop] for (uint i = 0; i < count; ++i) {
    sum += t.SampleLevel(smooth, uv, i);
    if (sum.x > 1) t = albedo;
  }
  return sum;
}

//// storage_image comp
THREAD { RWTexture2D<float4> image = target; image[id.xy] = image[id.yx] * 2; }

//// cube_and_shadow frag
float lit(Texture2D<float> map, SamplerComparisonState s, float3 p) {
  return map.SampleCmpLevelZero(s, p.xy, p.z);
}
PIXEL { TextureCube c = sky; return c.Sample(smooth, uv.xyx) * lit(shadow, compare, uv.xyy); }

//// chosen_at_run_time frag refused: 'albedo'
PIXEL {
  Texture2D t = detail;
  if (mode > 0) t = albedo;
  return t.Sample(smooth, uv);
}
