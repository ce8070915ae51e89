#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 128) in;
// Words, where the OpenCL C kernel has bytes.
layout(binding = 0) restrict readonly buffer Messages { uint messages[]; };
layout(binding = 1) restrict writeonly buffer Digests { uint digests[]; };
layout(push_constant) uniform Arguments { uint blocks; };
const uint kRound[64] = {
    0x428a2f98u, 0x71374491u, 0xb5c0fbcfu, 0xe9b5dba5u, 0x3956c25bu, 0x59f111f1u, 0x923f82a4u, 0xab1c5ed5u,
    0xd807aa98u, 0x12835b01u, 0x243185beu, 0x550c7dc3u, 0x72be5d74u, 0x80deb1feu, 0x9bdc06a7u, 0xc19bf174u,
    0xe49b69c1u, 0xefbe4786u, 0x0fc19dc6u, 0x240ca1ccu, 0x2de92c6fu, 0x4a7484aau, 0x5cb0a9dcu, 0x76f988dau,
    0x983e5152u, 0xa831c66du, 0xb00327c8u, 0xbf597fc7u, 0xc6e00bf3u, 0xd5a79147u, 0x06ca6351u, 0x14292967u,
    0x27b70a85u, 0x2e1b2138u, 0x4d2c6dfcu, 0x53380d13u, 0x650a7354u, 0x766a0abbu, 0x81c2c92eu, 0x92722c85u,
    0xa2bfe8a1u, 0xa81a664bu, 0xc24b8b70u, 0xc76c51a3u, 0xd192e819u, 0xd6990624u, 0xf40e3585u, 0x106aa070u,
    0x19a4c116u, 0x1e376c08u, 0x2748774cu, 0x34b0bcb5u, 0x391c0cb3u, 0x4ed8aa4au, 0x5b9cca4fu, 0x682e6ff3u,
    0x748f82eeu, 0x78a5636fu, 0x84c87814u, 0x8cc70208u, 0x90befffau, 0xa4506cebu, 0xbef9a3f7u, 0xc67178f2u};

uint ror(uint x, uint n) { return x >> n | x << (32 - n); }
uint swap(uint x) { return ror(x, 8) & 0xff00ff00u | ror(x, 24) & 0x00ff00ffu; }

void main() {
  uint id = gl_GlobalInvocationID.x;
  uint state[8] = {0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au,
                   0x510e527fu, 0x9b05688cu, 0x1f83d9abu, 0x5be0cd19u};
  for (uint block = 0; block <= blocks; ++block) {
    uint w[16];
    if (block < blocks) {
      [[unroll]] for (int i = 0; i < 16; ++i) w[i] = swap(messages[(id * blocks + block) * 16 + i]);
    } else {
      [[unroll]] for (int i = 0; i < 16; ++i) w[i] = i == 0 ? 0x80000000u : i == 15 ? blocks * 512 : 0;
    }
    uint a = state[0], b = state[1], c = state[2], d = state[3];
    uint e = state[4], f = state[5], g = state[6], h = state[7];
    [[unroll]]
    for (int i = 0; i < 64; ++i) {
      if (i >= 16) {
        uint p = w[(i + 1) & 15], q = w[(i + 14) & 15];
        w[i & 15] += (ror(p, 7) ^ ror(p, 18) ^ (p >> 3)) + w[(i + 9) & 15] + (ror(q, 17) ^ ror(q, 19) ^ (q >> 10));
      }
      uint t1 = h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + ((e & f) ^ (~e & g)) + kRound[i] + w[i & 15];
      uint t2 = (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
  }
  [[unroll]] for (int i = 0; i < 8; ++i) digests[id * 8 + i] = swap(state[i]);
}
