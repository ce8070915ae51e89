#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const int N = 3;
const float kHalf = 0.5;
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; uint v; };
layout(binding = 0) buffer Data { Node head; uint words[]; } data;
struct Pair { uint a; vec2 b; mat2 m; };
shared uint tile[N];
uint total = 0;
uint twice(const in uint x) { return x * 2; }
void add(inout Pair p, uint by) {
  if (by > 7) return;
  p.a += twice(by);
  total += p.a;
}
void main() {
  Pair p = Pair(1, vec2(2, 3), mat2(1));
  uint list[N];
  uint64_t wide = uint64_t(data.words[0]) << 20;
  uint8_t small = uint8_t(data.words[1]);
  for (int i = 0; i < N; ++i) {
    uint w = data.words[i];
    list[i] = w;
    tile[i] = w;
    switch (w) {
      case 0: { uint z = w + 1; add(p, z); break; }
      default: add(p, w);
    }
  }
  if (data.words[3] == 99) { Node n = data.head; total += n.next.v; }
  data.words[0] = p.a + total + list[1] + uint(wide >> 8) + small + uint(p.b.x * kHalf + p.m[1][1]) + tile[0];
}
