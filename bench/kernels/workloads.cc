// The input of each kernel, and answers computed on the host.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <span>

#include "bench/kernels/bench.h"

namespace spvlegal::bench {
namespace {

uint32_t Bits(float value) { return std::bit_cast<uint32_t>(value); }
double Real(uint32_t bits) { return std::bit_cast<float>(bits); }

// The same on every platform, which <random>'s distributions are not.
Words RandomWords(size_t count, uint64_t state) {
  Words words(count);
  for (uint32_t& word : words) word = (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
  return words;
}

// From 0 to 1.
Words RandomFloats(size_t count, uint64_t seed) {
  Words words = RandomWords(count, seed);
  for (uint32_t& word : words) word = Bits(static_cast<float>(word >> 8) * 0x1p-24F);
  return words;
}

// Probes both ends of the output, and scattered words between them.
template <typename Answer>
void AddProbes(Workload& work, size_t count, const Answer& answer) {
  const size_t size = work.buffers.back().size();
  Words places = RandomWords(count, 99);
  if (size <= count) std::iota(places.begin(), places.end(), 0);
  places.insert(places.end(), {0, static_cast<uint32_t>(size - 1)});
  for (const uint32_t place : places) work.probes.push_back({place % size, static_cast<double>(answer(place % size))});
}

Workload Saxpy(bool small) {
  const uint32_t n = small ? 1 << 20 : 1 << 26;
  Workload work{{RandomFloats(n, 1), RandomFloats(n, 2)}, {n, Bits(2.5F)}, {n, 1}, {256, 1}, {}, 1e-6};
  AddProbes(work, 4096, [&](size_t i) { return 2.5 * Real(work.buffers[0][i]) + Real(work.buffers[1][i]); });
  return work;
}

Workload Matmul(bool small) {
  const uint32_t n = small ? 256 : 2048;
  Workload work{{RandomFloats(n * n, 1), RandomFloats(n * n, 2), Words(n * n)}, {n}, {n, n}, {16, 16}, {}, 1e-5};
  AddProbes(work, 4096, [&](size_t i) {
    double sum = 0;
    for (size_t k = 0; k < n; ++k) sum += Real(work.buffers[0][i / n * n + k]) * Real(work.buffers[1][k * n + i % n]);
    return sum;
  });
  return work;
}

Workload Reduction(bool small) {
  const uint32_t n = small ? 1 << 20 : 1 << 26;
  const uint32_t groups = n >> 14;
  Workload work{{RandomFloats(n, 1), Words(groups)}, {n}, {groups * 256, 1}, {256, 1}, {}, 1e-5};
  std::vector<double> sums(groups);
  for (uint32_t i = 0; i < n; ++i) sums[i / 256 % groups] += Real(work.buffers[0][i]);
  AddProbes(work, groups, [&](size_t i) { return sums[i]; });
  return work;
}

Workload Nbody(bool small) {
  const uint32_t n = small ? 2048 : 1 << 17;
  constexpr float kSoftening = 0.01F;
  Workload work{{RandomFloats(4 * n, 1), Words(4 * n)}, {n, Bits(kSoftening)}, {n, 1}, {128, 1}, {}, 1e-3};
  Words& bodies = work.buffers[0];
  for (uint32_t i = 0; i < n; ++i) bodies[4 * i + 3] = Bits(Real(bodies[4 * i + 3]) * 16 / n);
  AddProbes(work, 256, [&](size_t i) {
    double sum = 0;
    for (size_t j = 0; j < n; ++j) {
      std::array<double, 4> d{};
      for (size_t k = 0; k < 3; ++k) d[k] = Real(bodies[4 * j + k]) - Real(bodies[i / 4 * 4 + k]);
      const double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + kSoftening;
      sum += d[i % 4] * Real(bodies[4 * j + 3]) / (square * std::sqrt(square));
    }
    return sum;
  });
  return work;
}

Workload Stencil(bool small) {
  const uint32_t n = small ? 512 : 8192;
  Workload work{{RandomFloats(n * n, 1), Words(n * n)}, {n}, {n, n}, {32, 8}, {}, 1e-5};
  AddProbes(work, 4096, [&](size_t i) {
    constexpr std::array kWeights = {1, 4, 6, 4, 1};
    const auto near = [&](size_t center, size_t k) { return std::clamp<size_t>(center + k, 2, n + 1) - 2; };
    double sum = 0;
    for (size_t k = 0; k < 25; ++k) {
      sum += kWeights[k / 5] * kWeights[k % 5] * Real(work.buffers[0][near(i / n, k / 5) * n + near(i % n, k % 5)]);
    }
    return sum / 256;
  });
  return work;
}

Workload Histogram(bool small) {
  const uint32_t n = small ? 1 << 20 : 1 << 28;
  Workload work{{RandomWords(n / 4, 1), Words(256)}, {n}, {n / 256, 1}, {256, 1}};
  Words counts(256);
  for (const std::byte byte : std::as_bytes(std::span(work.buffers[0]))) ++counts[static_cast<size_t>(byte)];
  AddProbes(work, 256, [&](size_t i) { return counts[i]; });
  return work;
}

Workload Softmax(bool small) {
  const uint32_t n = small ? 1024 : 4096;
  const uint32_t rows = small ? 256 : 1 << 14;
  Workload work{{RandomFloats(rows * n, 1), Words(rows * n)}, {n}, {rows * 256, 1}, {256, 1}, {}, 1e-5};
  work.floor = 0;
  Words& scores = work.buffers[0];
  for (uint32_t& score : scores) score = Bits((Real(score) - 0.5) * 16);
  AddProbes(work, 1024, [&](size_t i) {
    double sum = 0;
    for (size_t k = 0; k < n; ++k) sum += std::exp(Real(scores[i / n * n + k]));
    return std::exp(Real(scores[i])) / sum;
  });
  return work;
}

uint32_t SwapBytes(uint32_t x) { return (std::rotr(x, 8) & 0xff00ff00) | (std::rotl(x, 8) & 0x00ff00ff); }

// The first 32 bits of the fractions of the first primes' roots.
Words RootFractions(size_t count, int degree) {
  Words fractions;
  for (int number = 2; fractions.size() < count; ++number) {
    int factor = 2;
    while (number % factor != 0) ++factor;
    if (factor == number) fractions.push_back(std::fmod(std::pow(number, 1.0 / degree), 1) * 0x1p32);
  }
  return fractions;
}

// Of a message of whole blocks.
Words Digest(Words message) {
  static const Words kRound = RootFractions(64, 3);
  const uint32_t bits = message.size() * 32;
  for (uint32_t& word : message) word = SwapBytes(word);
  message.insert(message.end(), {0x80000000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, bits});
  const auto mix = [](uint32_t x, int a, int b) { return std::rotr(x, a) ^ std::rotr(x, b); };
  Words state = RootFractions(8, 2);
  for (auto block = message.begin(); block != message.end(); block += 16) {
    Words w(block, block + 16);
    for (int i = 16; i < 64; ++i) {
      w.push_back(w[i - 16] + (mix(w[i - 15], 7, 18) ^ w[i - 15] >> 3) + w[i - 7] +
                  (mix(w[i - 2], 17, 19) ^ w[i - 2] >> 10));
    }
    Words v = state;
    for (int i = 0; i < 64; ++i) {
      const uint32_t t1 =
          v[7] + (mix(v[4], 6, 11) ^ std::rotr(v[4], 25)) + ((v[4] & v[5]) | (~v[4] & v[6])) + kRound[i] + w[i];
      const uint32_t t2 = (mix(v[0], 2, 13) ^ std::rotr(v[0], 22)) + ((v[0] & v[1]) | (v[2] & (v[0] | v[1])));
      v = {t1 + t2, v[0], v[1], v[2], v[3] + t1, v[4], v[5], v[6]};
    }
    for (int i = 0; i < 8; ++i) state[i] += v[i];
  }
  return state;
}

Workload Sha256(bool small) {
  const uint32_t n = small ? 1 << 13 : 1 << 20;
  constexpr uint32_t kBlocks = 4;
  Workload work{{RandomWords(n * kBlocks * 16, 1), Words(n * 8)}, {kBlocks}, {n, 1}, {128, 1}};
  AddProbes(work, 1024, [&](size_t i) {
    const auto message = work.buffers[0].begin() + i / 8 * kBlocks * 16;
    return SwapBytes(Digest({message, message + kBlocks * 16})[i % 8]);
  });
  return work;
}

using Vector = std::array<float, 4>;

struct Node {
  Vector low, high;
  uint32_t first, count;
  std::array<uint32_t, 2> padding;
};

struct Triangle {
  Vector corner, u, v;
};

struct Ray {
  Vector origin, direction;
};

template <typename T>
Words ToWords(const std::vector<T>& values) {
  Words words(values.size() * sizeof(T) / 4);
  std::memcpy(words.data(), values.data(), words.size() * 4);
  return words;
}

// Splits at the median of the longest axis, breadth first, which reorders the triangles.
std::vector<Node> BuildTree(std::vector<Triangle>& triangles) {
  std::vector<Node> nodes = {{.count = static_cast<uint32_t>(triangles.size())}};
  for (size_t i = 0; i < nodes.size(); ++i) {
    Node node = nodes[i];
    const auto own = std::span(triangles).subspan(node.first, node.count);
    node.low = node.high = own[0].corner;
    int axis = 0;
    for (int k = 0; k < 3; ++k) {
      for (const Triangle& t : own) {
        node.low[k] = std::min(node.low[k], t.corner[k] + std::min({0.0F, t.u[k], t.v[k]}));
        node.high[k] = std::max(node.high[k], t.corner[k] + std::max({0.0F, t.u[k], t.v[k]}));
      }
      if (node.high[k] - node.low[k] > node.high[axis] - node.low[axis]) axis = k;
    }
    if (node.count > 4) {
      const uint32_t half = node.count / 2;
      std::nth_element(own.begin(), own.begin() + half, own.end(),
                       [&](const Triangle& a, const Triangle& b) { return a.corner[axis] < b.corner[axis]; });
      nodes.push_back({.first = node.first, .count = half});
      nodes.push_back({.first = node.first + half, .count = node.count - half});
      node.first = nodes.size() - 2;
      node.count = 0;
    }
    nodes[i] = node;
  }
  return nodes;
}

double Determinant(const Vector& a, const Vector& b, const Vector& c) {
  const auto minor = [&](int i, int j) { return double{b[i]} * c[j] - double{b[j]} * c[i]; };
  return a[0] * minor(1, 2) + a[1] * minor(2, 0) + a[2] * minor(0, 1);
}

// By Cramer's rule on every triangle, without the tree.
double NearestHit(const std::vector<Triangle>& triangles, const Ray& ray, double limit) {
  for (const Triangle& t : triangles) {
    const Vector s = {ray.origin[0] - t.corner[0], ray.origin[1] - t.corner[1], ray.origin[2] - t.corner[2]};
    const double whole = Determinant(t.u, t.v, ray.direction);
    const double u = Determinant(s, t.v, ray.direction) / whole;
    const double v = Determinant(t.u, s, ray.direction) / whole;
    if (u >= 0 && v >= 0 && u + v <= 1) limit = std::min(limit, -Determinant(t.u, t.v, s) / whole);
  }
  return limit;
}

// A camera looks at a unit cube of scattered triangles.
Workload Bvh(bool small) {
  const uint32_t side = small ? 128 : 2048;
  constexpr float kLimit = 10;
  std::vector<Triangle> triangles(small ? 1 << 12 : 1 << 18);
  const Words random = RandomFloats(triangles.size() * 9, 1);
  const double size = 6 / std::sqrt(triangles.size());
  for (size_t i = 0; i < triangles.size() * 3; ++i) {
    triangles[i / 3].corner[i % 3] = Real(random[3 * i]);
    triangles[i / 3].u[i % 3] = (Real(random[3 * i + 1]) - 0.5) * size;
    triangles[i / 3].v[i % 3] = (Real(random[3 * i + 2]) - 0.5) * size;
  }
  const std::vector<Node> nodes = BuildTree(triangles);
  const auto slope = [&](uint32_t pixel) { return ((pixel + 0.5F) / side - 0.5F) * 0.7F; };
  std::vector<Ray> rays;
  for (uint32_t i = 0; i < side * side; ++i) rays.push_back({{0.5F, 0.5F, -1}, {slope(i % side), slope(i / side), 1}});
  Workload work{{ToWords(nodes), ToWords(triangles), ToWords(rays), Words(rays.size())},
                {Bits(kLimit)},
                {side * side, 1},
                {64, 1},
                {},
                1e-4};
  AddProbes(work, 256, [&](size_t i) { return NearestHit(triangles, rays[i], kLimit); });
  return work;
}

}  // namespace

std::vector<Kernel> Kernels() {
  return {{"saxpy", Saxpy},   {"matmul", Matmul},   {"reduction", Reduction},
          {"nbody", Nbody},   {"stencil", Stencil}, {"histogram", Histogram},
          {"sha256", Sha256}, {"bvh", Bvh},         {"softmax", Softmax, false}};
}

}  // namespace spvlegal::bench
