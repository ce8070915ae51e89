#version 460
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 256) in;
layout(binding = 0) restrict readonly buffer Bytes { uint8_t bytes[]; };
layout(binding = 1) restrict buffer Counts { uint counts[]; };
layout(push_constant) uniform Arguments { uint n; };
shared uint bins[256];

void main() {
  uint id = gl_LocalInvocationID.x;
  bins[id] = 0;
  barrier();
  for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * 256) atomicAdd(bins[uint(bytes[i])], 1);
  barrier();
  atomicAdd(counts[id], bins[id]);
}
