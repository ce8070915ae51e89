// A 5 by 5 binomial blur, clamped at the edges.
constant float kWeights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

kernel void stencil(global const float* in, global float* out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    global const float* row = in + clamp(y + dy, 0, n - 1) * n;
    for (int dx = -2; dx <= 2; ++dx) sum += kWeights[dy + 2] * kWeights[dx + 2] * row[clamp(x + dx, 0, n - 1)];
  }
  out[y * n + x] = sum;
}
