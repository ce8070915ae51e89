// An inner node's children are nodes `first` and `first + 1`. A leaf has `count` triangles from `first` on.
typedef struct {
  float4 low, high;
  uint first, count;
} Node;

typedef struct {
  float4 corner, u, v;
} Triangle;

typedef struct {
  float4 origin, direction;
} Ray;

static bool enters(global const Node* node, float3 origin, float3 inverse, float limit) {
  float3 a = (node->low.xyz - origin) * inverse, b = (node->high.xyz - origin) * inverse;
  float3 near = fmin(a, b), far = fmax(a, b);
  return fmax(fmax(near.x, near.y), fmax(near.z, 0.0f)) <= fmin(fmin(far.x, far.y), fmin(far.z, limit));
}

static float intersect(global const Triangle* triangle, float3 origin, float3 direction, float limit) {
  float3 p = cross(direction, triangle->v.xyz), s = origin - triangle->corner.xyz, q = cross(s, triangle->u.xyz);
  float scale = 1.0f / dot(triangle->u.xyz, p);
  float u = dot(s, p) * scale, v = dot(direction, q) * scale, t = dot(triangle->v.xyz, q) * scale;
  return u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t < limit ? t : limit;
}

// The distance to each ray's nearest hit, or `limit`.
kernel void bvh(global const Node* nodes, global const Triangle* triangles, global const Ray* rays,
                global float* distances, float limit) {
  size_t id = get_global_id(0);
  float3 origin = rays[id].origin.xyz, direction = rays[id].direction.xyz, inverse = 1.0f / direction;
  uint stack[32];
  int top = 0;
  stack[top++] = 0;
  while (top > 0) {
    global const Node* node = nodes + stack[--top];
    if (!enters(node, origin, inverse, limit)) continue;
    uint first = node->first, count = node->count;
    if (count == 0) {
      stack[top++] = first + 1;
      stack[top++] = first;
    }
    for (uint i = 0; i < count; ++i) limit = intersect(triangles + first + i, origin, direction, limit);
  }
  distances[id] = limit;
}
