//// array_local frag
PIXEL { Texture2D pair[2]; pair[0] = albedo; pair[1] = detail; return fetch(pair[1], smooth, uv); }

//// array_of_samplers frag
PIXEL {
  SamplerState states[2]; states[0] = smooth; states[1] = nearest;
  return fetch(albedo, states[0], uv) + fetch(albedo, states[1], uv);
}

//// array_of_structs frag
PIXEL {
  Material all[2] = {material(albedo, tints[0]), material(detail, tints[1])};
  return shade(all[0], uv) * shade(all[1], uv);
}

//// array_parameter frag
float4 third(Texture2D maps[4], float2 uv) { return maps[2].Sample(smooth, uv); }
PIXEL { return third(layers, uv); }

//// array_parameter_indexed_at_run_time frag
float4 any_of(Texture2D maps[4], int i, float2 uv) { return maps[i].Sample(smooth, uv); }
PIXEL { return any_of(layers, mode, uv); }

//// array_copy_indexed_at_run_time frag
PIXEL { Texture2D copy[4] = layers; return copy[mode].Sample(smooth, uv); }

//// array_element_passed frag
PIXEL { return fetch(layers[mode], smooth, uv); }

//// array_in_struct frag
struct Terrain { Texture2D maps[2]; float2 weights; };
PIXEL {
  Terrain t;
  t.maps[0] = albedo;
  t.maps[1] = layers[3];
  t.weights = uv;
  return fetch(t.maps[0], smooth, uv) * t.weights.x + fetch(t.maps[1], smooth, uv) * t.weights.y;
}

//// array_of_arrays_local frag
PIXEL {
  Texture2D grid[2][2];
  grid[0][1] = albedo;
  grid[1][0] = detail;
  return fetch(grid[1][0], smooth, uv);
}

//// array_of_arrays_global frag
[[vk::binding(20)]] Texture2D tiles[2][3];
PIXEL { return fetch(tiles[1][2], smooth, uv) + fetch(tiles[mode][count], smooth, uv); }

//// array_unbounded frag
[[vk::binding(0, 1)]] Texture2D heap[];
PIXEL { Texture2D t = heap[mode]; return fetch(t, smooth, uv); }

//// array_computed_index frag
int slot(int row, int column) { return row * 2 + column; }
PIXEL {
  Texture2D maps[4]; maps[0] = albedo; maps[1] = detail; maps[2] = detail; maps[3] = layers[1];
  return fetch(maps[slot(1, 1)], smooth, uv);
}

//// array_large frag
PIXEL {
  Texture2D maps[40];
  [unroll] for (int i = 0; i < 40; ++i) maps[i] = layers[i % 4];
  Texture2D copy[40] = maps;
  return fetch(copy[37], smooth, uv);
}

//// array_indexed_at_run_time frag refused: is indexed by a value
PIXEL {
  Texture2D pair[2]; pair[0] = albedo; pair[1] = detail;
  return pair[mode].Sample(smooth, uv);
}
//// split_with_copies_past_the_end comp --descriptor-scalar-replacement
[[vk::binding(20)]] RWTexture2D<float> levels[4];
THREAD {
  [unroll] for (uint a = 0; a < 4; a++)
    if (a == count) { [unroll] for (uint d = 1; d < 3; d++) levels[a + d][uint2(1, 1)] = d; }
}
//// split_after_an_unmarked_loop frag --descriptor-array-scalar-replacement
PIXEL {
  float4 sum = 0;
  for (int i = 0; i < 4; i++) sum = sum * tints[i] + sqrt(layers[3 - i].Sample(smooth, uv + sum.xy));
  return sum;
}
