// What is particular to vectors: lanes, geometry, selection and shuffles.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "testing/math/evaluate.h"
#include "testing/math/numbers.h"

namespace spvlegal::test {
namespace {

std::vector<Argument> FloatArguments(uint32_t width, uint32_t count) {
  std::vector<Argument> arguments;
  arguments.reserve(count);
  for (uint32_t k = 0; k < count; ++k) arguments.push_back({Floats(width), FloatSamples(width, k, -10, 10)});
  return arguments;
}

std::vector<uint64_t> WithOneNan(std::vector<uint64_t> bits, uint32_t width) {
  std::ranges::replace_if(bits, [&](uint64_t x) { return std::isnan(Decode(x, width)); }, Encode(kNan, width));
  return bits;
}

TEST(Vectors, LanesEqualScalars) {
  const struct {
    const char* name;
    uint32_t width;
    uint32_t lanes;
    uint32_t count;
    std::optional<NumberType> second;
  } cases[] = {
      {"fmax", 32, 16, 2},
      {"round", 64, 3, 1},
      {"exp", 16, 4, 1},
      {"exp", 64, 2, 1},
      {"copysign", 16, 8, 2},
      {"atan2", 32, 3, 2},
      {"sqrt", 64, 16, 1},
      {"sign", 32, 4, 1},
      {"frexp", 16, 3, 1, Integers(32)},
      {"step", 32, 8, 2},
      {"modf", 64, 8, 1, Floats(64)},
      {"sincos", 32, 2, 1, Floats(32)},
  };
  for (const auto& test : cases) {
    const std::vector<Argument> arguments = FloatArguments(test.width, test.count);
    Operation operation = {CallOpenCl(test.name, test.count, test.second.has_value()), Floats(test.width), test.second};
    const Results scalars = Evaluate(operation, arguments);
    operation.lanes = test.lanes;
    const Results vectors = Evaluate(operation, arguments);
    EXPECT_TRUE(WithOneNan(vectors.first, test.width) == WithOneNan(scalars.first, test.width)) << test.name;
    if (!test.second) continue;
    const uint32_t width = test.second->width;
    EXPECT_TRUE(WithOneNan(vectors.second, width) == WithOneNan(scalars.second, width)) << test.name;
  }
}

using Vector = std::vector<Real>;

Vector VectorAt(const Argument& argument, size_t item, uint32_t lanes) {
  Vector v;
  for (uint32_t k = 0; k < lanes; ++k) v.push_back(Decode(argument.bits[(item * lanes) + k], argument.type.width));
  return v;
}

Real Norm(const Vector& v) {
  Real sum = 0;
  for (const Real x : v) sum += x * x;
  return std::sqrt(sum);
}

Vector Normalized(Vector v) {
  if (std::isinf(Norm(v))) {
    for (Real& x : v) x = std::isinf(x) ? std::copysign(Real{1}, x) : 0;
  }
  const Real norm = Norm(v);
  for (Real& x : v) x = norm == 0 ? x : x / norm;
  return v;
}

Vector Geometric(const std::string& name, Vector a, const Vector& b, uint32_t width) {
  if (name.ends_with("normalize")) return Normalized(a);
  if (name == "cross")
    return {(a[1] * b[2]) - (a[2] * b[1]), (a[2] * b[0]) - (a[0] * b[2]), (a[0] * b[1]) - (a[1] * b[0]), 0};
  for (size_t k = 0; k < a.size() && name.ends_with("distance"); ++k) a[k] = Round(a[k] - b[k], std::max(width, 32U));
  return {Norm(a)};
}

// The fast functions and `cross` may overflow on the way; differences of tiny numbers may be flushed.
bool IsInRange(const Vector& v, uint32_t width, bool is_fast) {
  return std::ranges::all_of(v, [&](Real x) {
    if (is_fast) return x == 0 || (std::fabs(x) > 0.01 && std::fabs(x) < 100);
    return x == 0 || !MayBeFlushed(std::ldexp(x, -Precision(width)), width);
  });
}

void CheckGeometric(const std::string& name, uint32_t width, uint32_t lanes) {
  const bool is_cross = name == "cross";
  const bool is_fast = is_cross || name.starts_with("fast");
  const uint32_t count = is_cross || name.ends_with("distance") ? 2 : 1;
  const uint32_t result_lanes = is_cross || name.ends_with("normalize") ? lanes : 1;
  std::vector<Argument> arguments = FloatArguments(width, 2);
  // Runs of one special value make zero, tiny and huge vectors.
  std::copy_n(arguments[1].bits.begin(), 2000, arguments[0].bits.end() - 2000);
  const Results results = Evaluate(
      {.code = CallOpenCl(name, count), .result = Floats(width), .lanes = lanes, .scalar_result = result_lanes == 1},
      arguments);
  for (size_t item = 0; item < kSamples / lanes; ++item) {
    const Vector a = VectorAt(arguments[0], item, lanes);
    const Vector b = VectorAt(arguments[1], item, lanes);
    if (!IsInRange(a, width, is_fast) || (count == 2 && !IsInRange(b, width, is_fast))) continue;
    const Vector want = Geometric(name, a, b, width);
    for (uint32_t k = 0; k < result_lanes; ++k) {
      const Real got = Decode(results.first[(item * result_lanes) + k], width);
      const Real size = is_cross ? Norm(a) * Norm(b) : result_lanes == 1 ? want[k] : 1;
      ASSERT_TRUE(std::isnan(want[k])
                      ? std::isnan(got)
                      : got == Round(want[k], width) || std::fabs(got - want[k]) <= 4 * Ulp(size, width))
          << name << " of " << width << " bits: " << testing::PrintToString(a) << " gave " << got << " for " << want[k];
    }
  }
}

TEST(Vectors, GeometricFunctionsAreWithinFourUlp) {
  for (const auto& [width, lanes] : {std::pair{16U, 4U}, {32, 1}, {32, 2}, {32, 3}, {64, 4}}) {
    for (const char* name : {"length", "distance", "normalize", "fast_length", "fast_distance", "fast_normalize"}) {
      CheckGeometric(name, width, lanes);
    }
    if (lanes >= 3) CheckGeometric("cross", width, lanes);
  }
}

TEST(Vectors, SelectTestsAScalarForZeroAndALaneForItsSign) {
  for (const auto& [width, lanes] : {std::pair{32U, 1U}, {32, 4}, {8, 16}, {64, 1}, {64, 3}}) {
    std::vector<Argument> in;
    for (const uint32_t k : {0, 1, 2}) in.push_back({Integers(width), IntegerSamples(width, k)});
    const Results results = Evaluate({.code = CallOpenCl("select", 3), .result = Integers(width), .lanes = lanes}, in);
    for (size_t i = 0; i < kSamples; ++i) {
      const bool second = (lanes == 1 ? in[2].bits[i] : in[2].bits[i] >> (width - 1)) != 0;
      ASSERT_EQ(results.first[i], in[second ? 1 : 0].bits[i]) << width << " bits, " << lanes << " lanes";
    }
  }
}

TEST(Vectors, BitSelectMixesTheBitsOfFloats) {
  for (const uint32_t width : {16, 32, 64}) {
    const std::vector<Argument> in = FloatArguments(width, 3);
    std::vector<uint64_t> want(kSamples);
    for (size_t i = 0; i < kSamples; ++i) want[i] = (in[0].bits[i] & ~in[2].bits[i]) | (in[1].bits[i] & in[2].bits[i]);
    const Results results = Evaluate({.code = CallOpenCl("bitselect", 3), .result = Floats(width), .lanes = 2}, in);
    EXPECT_TRUE(WithOneNan(results.first, width) == WithOneNan(want, width)) << width;
  }
}

TEST(Vectors, NanGivesNans) {
  for (const uint32_t width : {16, 32, 64}) {
    const Results results = Evaluate({.code = CallOpenCl("nan", 1), .result = Floats(width), .lanes = 2},
                                     {{Integers(width), IntegerSamples(width, 0)}});
    EXPECT_TRUE(WithOneNan(results.first, width) == std::vector(kSamples, Encode(kNan, width))) << width;
  }
}

TEST(Vectors, ShufflesWrapTheirIndices) {
  for (const auto& [width, lanes] : {std::pair{32U, 2U}, {8, 16}, {64, 4}, {16, 8}}) {
    std::vector<Argument> in;
    for (const uint32_t k : {1, 2, 0}) in.push_back({Integers(width), IntegerSamples(width, k)});
    const Results one =
        Evaluate({.code = "%r = OpExtInst %R %cl shuffle %a0 %a2", .result = Integers(width), .lanes = lanes}, in);
    const Results two = Evaluate({.code = CallOpenCl("shuffle2", 3), .result = Integers(width), .lanes = lanes}, in);
    for (size_t i = 0; i < kSamples; ++i) {
      const size_t source = (i / lanes * lanes) + (in[2].bits[i] % lanes);
      ASSERT_EQ(one.first[i], in[0].bits[source]) << width << " bits, " << lanes << " lanes";
      ASSERT_EQ(two.first[i], in[in[2].bits[i] / lanes % 2].bits[source]) << width << " bits, " << lanes << " lanes";
    }
  }
}

}  // namespace
}  // namespace spvlegal::test
