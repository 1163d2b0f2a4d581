// Resources in a struct, passed and returned: illegal until the optimizer has run.
Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState smooth : register(s2);

struct Layer {
  Texture2D image;
  SamplerState state;
  float weight;
};

Layer layer(Texture2D image, float weight) {
  Layer made = {image, smooth, weight};
  return made;
}

float4 shade(Layer of, float2 at) {
  if (of.weight <= 0) return 0;
  return of.image.SampleLevel(of.state, at, 0) * of.weight;
}

float4 main(float2 at : TEXCOORD0, float mix : TEXCOORD1) : SV_Target {
  Layer layers[2] = {layer(albedo, 1), layer(detail, mix)};
  float4 sum = 0;
  [unroll] for (int i = 0; i < 2; ++i) sum += shade(layers[i], at);
  return sum;
}
