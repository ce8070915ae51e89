#version 460
#define GROUP 256
layout(local_size_x = GROUP) in;
layout(binding = 0) restrict readonly buffer In { float values[]; };
layout(binding = 1) restrict writeonly buffer Out { float shares[]; };
layout(push_constant) uniform Arguments { uint n; };
shared float partial[GROUP];

void main() {
  uint id = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * n;
  float largest = uintBitsToFloat(0xff800000);
  for (uint i = id; i < n; i += GROUP) largest = max(largest, values[row + i]);
  partial[id] = largest;
  barrier();
  for (uint step = GROUP / 2; step > 0; step /= 2) {
    if (id < step) partial[id] = max(partial[id], partial[id + step]);
    barrier();
  }
  largest = partial[0];
  barrier();

  float sum = 0;
  for (uint i = id; i < n; i += GROUP) sum += exp(values[row + i] - largest);
  partial[id] = sum;
  barrier();
  for (uint step = GROUP / 2; step > 0; step /= 2) {
    if (id < step) partial[id] += partial[id + step];
    barrier();
  }
  float scale = 1.0 / partial[0];
  for (uint i = id; i < n; i += GROUP) shares[row + i] = exp(values[row + i] - largest) * scale;
}
