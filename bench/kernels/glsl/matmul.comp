#version 460
#extension GL_EXT_control_flow_attributes : require
#define TILE 16
layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 0) restrict readonly buffer A { float a[]; };
layout(binding = 1) restrict readonly buffer B { float b[]; };
layout(binding = 2) restrict writeonly buffer C { float c[]; };
layout(push_constant) uniform Arguments { uint n; };
shared float tile_a[TILE][TILE];
shared float tile_b[TILE][TILE];

void main() {
  uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
  uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
  float sum = 0;
  for (uint t = 0; t < n; t += TILE) {
    tile_a[y][x] = a[row * n + t + x];
    tile_b[y][x] = b[(t + y) * n + column];
    barrier();
    [[unroll]] for (int k = 0; k < TILE; ++k) sum += tile_a[y][k] * tile_b[k][x];
    barrier();
  }
  c[row * n + column] = sum;
}
