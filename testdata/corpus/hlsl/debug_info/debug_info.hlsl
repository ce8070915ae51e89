Texture2D picture : register(t0);
SamplerState filter : register(s1);
Texture2D detail : register(t2);
cbuffer Params : register(b4) { float4 tint; int count; };
static float gain = 2;
struct Light { float3 dir; float power; };
struct Material { Texture2D base; float scale; Light lights[2]; };

float4 pick(Material m, float2 at, out float weight) {
  weight = m.scale * gain;
  return m.base.Sample(filter, at);
}

float4 shade(Material m, float2 uv, bool fine) {
  float weight;
  float4 c = pick(m, uv, weight);
  if (fine) {
    float2 far = uv * 8;
    c *= detail.Sample(filter, far);
  } else {
    c.x = weight;
  }
  for (int i = 0; i < count; ++i) {
    float lit = m.lights[1].power * i;
    c += lit;
  }
  return c;
}


float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Material m;
  m.base = picture;
  m.scale = tint.w;
  m.lights[0].dir = float3(0, 1, 0);
  m.lights[0].power = 1;
  m.lights[1].dir = tint.xyz;
  m.lights[1].power = uv.x;
  float4 first = shade(m, uv, true);
  m.base = detail;
  m.scale = 0.5;
  float4 second = shade(m, uv.yx, count > 2);
  return first + second;
}
