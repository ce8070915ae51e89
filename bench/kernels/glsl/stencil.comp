#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) restrict readonly buffer In { float image[]; };
layout(binding = 1) restrict writeonly buffer Out { float blurred[]; };
layout(push_constant) uniform Arguments { int n; };
const float kWeights[5] = {0.0625, 0.25, 0.375, 0.25, 0.0625};

void main() {
  int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
  float sum = 0;
  [[unroll]] for (int dy = -2; dy <= 2; ++dy) {
    int row = clamp(y + dy, 0, n - 1) * n;
    [[unroll]] for (int dx = -2; dx <= 2; ++dx) {
      sum += kWeights[dy + 2] * kWeights[dx + 2] * image[row + clamp(x + dx, 0, n - 1)];
    }
  }
  blurred[y * n + x] = sum;
}
