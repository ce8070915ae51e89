#define TILE 128

// A body is a position and a mass.
kernel __attribute__((reqd_work_group_size(TILE, 1, 1)))
void nbody(global const float4* bodies, global float4* accelerations, int n, float softening) {
  local float4 tile[TILE];
  int id = get_local_id(0);
  float4 self = bodies[get_global_id(0)];
  float3 sum = 0;
  for (int first = 0; first < n; first += TILE) {
    tile[id] = bodies[first + id];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < TILE; ++j) {
      float4 other = tile[j];
      float3 d = other.xyz - self.xyz;
      float inverse = rsqrt(dot(d, d) + softening);
      sum += d * (other.w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[get_global_id(0)] = (float4)(sum, 0);
}
