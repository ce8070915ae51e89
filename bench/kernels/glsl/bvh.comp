#version 460
layout(local_size_x = 64) in;
struct Node { vec4 low, high; uint first, count; };
struct Triangle { vec4 corner, u, v; };
struct Ray { vec4 origin, direction; };
layout(binding = 0) restrict readonly buffer Nodes { Node nodes[]; };
layout(binding = 1) restrict readonly buffer Triangles { Triangle triangles[]; };
layout(binding = 2) restrict readonly buffer Rays { Ray rays[]; };
layout(binding = 3) restrict writeonly buffer Distances { float distances[]; };
layout(push_constant) uniform Arguments { float farthest; };

bool enters(uint node, vec3 origin, vec3 inverse, float limit) {
  vec3 a = (nodes[node].low.xyz - origin) * inverse, b = (nodes[node].high.xyz - origin) * inverse;
  vec3 near = min(a, b), far = max(a, b);
  return max(max(near.x, near.y), max(near.z, 0)) <= min(min(far.x, far.y), min(far.z, limit));
}

float intersect(Triangle triangle, vec3 origin, vec3 direction, float limit) {
  vec3 p = cross(direction, triangle.v.xyz), s = origin - triangle.corner.xyz, q = cross(s, triangle.u.xyz);
  float scale = 1 / dot(triangle.u.xyz, p);
  float u = dot(s, p) * scale, v = dot(direction, q) * scale, t = dot(triangle.v.xyz, q) * scale;
  return u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t < limit ? t : limit;
}

void main() {
  uint id = gl_GlobalInvocationID.x;
  vec3 origin = rays[id].origin.xyz, direction = rays[id].direction.xyz, inverse = 1 / direction;
  float limit = farthest;
  uint stack[32];
  int top = 0;
  stack[top++] = 0;
  while (top > 0) {
    uint node = stack[--top];
    if (!enters(node, origin, inverse, limit)) continue;
    uint first = nodes[node].first, count = nodes[node].count;
    if (count == 0) {
      stack[top++] = first + 1;
      stack[top++] = first;
    }
    for (uint i = 0; i < count; ++i) limit = intersect(triangles[first + i], origin, direction, limit);
  }
  distances[id] = limit;
}
