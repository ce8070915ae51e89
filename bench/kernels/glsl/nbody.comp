#version 460
#define TILE 128
layout(local_size_x = TILE) in;
layout(binding = 0) restrict readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) restrict writeonly buffer Accelerations { vec4 accelerations[]; };
layout(push_constant) uniform Arguments { uint n; float softening; };
shared vec4 tile[TILE];

void main() {
  uint id = gl_LocalInvocationID.x;
  vec4 self = bodies[gl_GlobalInvocationID.x];
  vec3 sum = vec3(0);
  for (uint first = 0; first < n; first += TILE) {
    tile[id] = bodies[first + id];
    barrier();
    for (int j = 0; j < TILE; ++j) {
      vec4 other = tile[j];
      vec3 d = other.xyz - self.xyz;
      float inverse = inversesqrt(dot(d, d) + softening);
      sum += d * (other.w * inverse * inverse * inverse);
    }
    barrier();
  }
  accelerations[gl_GlobalInvocationID.x] = vec4(sum, 0);
}
