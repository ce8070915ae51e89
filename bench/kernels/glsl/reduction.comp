#version 460
layout(local_size_x = 256) in;
layout(binding = 0) restrict readonly buffer In { float values[]; };
layout(binding = 1) restrict writeonly buffer Sums { float sums[]; };
layout(push_constant) uniform Arguments { uint n; };
shared float partial[256];

void main() {
  uint id = gl_LocalInvocationID.x;
  float sum = 0;
  for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * 256) sum += values[i];
  partial[id] = sum;
  barrier();
  for (uint step = 128; step > 0; step /= 2) {
    if (id < step) partial[id] += partial[id + step];
    barrier();
  }
  if (id == 0) sums[gl_WorkGroupID.x] = partial[0];
}
