// Sweeps every float function against the C library's long double one. With --table, also prints the largest errors,
// which docs/precision.md sums up.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <string_view>

#include "testing/math/evaluate.h"
#include "testing/math/float_functions.h"
#include "testing/register.h"

namespace spvlegal::test {
namespace {

// These do no arithmetic on their arguments, so they are right for subnormals on any device.
constexpr std::string_view kOnlyBits[] = {"copysign", "frexp",     "ilogb", "logb",
                                          "log10",    "nextafter", "sign",  "OpIsNormal"};

NumberType TypeOf(char letter, uint32_t width) { return letter == 'f' ? Floats(width) : Integers(32); }

Real ValueOf(uint64_t bits, NumberType type) {
  return type.is_float ? Decode(bits, type.width) : static_cast<Real>(Extend(bits, type.width, true));
}

Operation OperationOf(const FloatFunction& function, uint32_t width) {
  const size_t results = function.signature.find(':');
  const size_t count = function.signature.size() - results - 1;
  Operation operation = {CallOpenCl(function.name, count, results == 2), TypeOf(function.signature[0], width)};
  if (results == 2) operation.second = TypeOf(function.signature[1], width);
  if (!function.name.starts_with("Op")) return operation;
  const std::string operands = count == 1 ? " %a0\n" : " %a0 %a1\n";
  operation.code = function.signature[0] == 'f' ? "%r = " + function.name + " %R" + operands
                                                : "%holds = " + function.name + " %Bool" + operands +
                                                      "%ones = OpNot %R %zero\n%one = OpSNegate %R %ones\n"
                                                      "%r = OpSelect %R %holds %one %zero";
  return operation;
}

std::vector<Argument> ArgumentsOf(const FloatFunction& function, uint32_t width) {
  std::vector<Argument> arguments;
  // A double's exponents reach eight times as far.
  const Real range = function.range * (width == 64 && function.range >= 50 && function.name != "tgamma" ? 8 : 1);
  for (const char letter : function.signature.substr(function.signature.find(':') + 1)) {
    const auto position = static_cast<uint32_t>(arguments.size());
    arguments.push_back({TypeOf(letter, width),
                         letter == 'f' ? FloatSamples(width, position, -range, range) : IntegerSamples(32, position)});
  }
  return arguments;
}

// In ulp. A NaN, an infinity or a zero that should not be there is infinitely wrong.
Real ErrorAt(const FloatFunction& function, Reference reference, const Point& point, Real got, NumberType type) {
  const Real want = reference(point);
  if (!type.is_float || std::isnan(got) || std::isnan(want)) {
    return got == want || (std::isnan(got) && std::isnan(want)) ? 0 : kInfinity;
  }
  if (std::isinf(want)) return got == want ? 0 : kInfinity;
  if (want == 0 && got == 0) return function.any_zero || std::signbit(got) == std::signbit(want) ? 0 : kInfinity;
  if (got == 0 && MayBeFlushed(want, type.width) && std::ranges::count(kOnlyBits, function.name) == 0) return 0;
  const Real end = std::ldexp(Real{2}, MaxExponent(type.width));
  const Real size = std::max(std::fabs(want), function.scale ? function.scale(point) : 0);
  return std::fabs(std::clamp(got, -end, end) - std::clamp(want, -end, end)) / Ulp(size, type.width);
}

bool IsChecked(const FloatFunction& function, const Point& point) {
  if (function.is_defined && !function.is_defined(point)) return false;
  const auto may_be_flushed = [&](Real x) { return MayBeFlushed(x, point.width); };
  return std::ranges::count(kOnlyBits, function.name) != 0 ||
         std::ranges::none_of(std::array{point.x, point.y, point.z}, may_be_flushed);
}

double Bound(const FloatFunction& function, uint32_t width) {
  return width != 16 || function.signature == "f:fff" ? function.bound : std::min(function.bound, 1.0);
}

// Returns the largest error.
Real Sweep(const FloatFunction& function, uint32_t width) {
  const Operation operation = OperationOf(function, width);
  const std::vector<Argument> arguments = ArgumentsOf(function, width);
  const Results results = Evaluate(operation, arguments);
  Real worst = 0;
  size_t checked = 0;
  size_t failures = 0;
  for (size_t i = 0; i < kSamples; ++i) {
    const auto argument = [&](size_t k) {
      return k < arguments.size() ? ValueOf(arguments[k].bits[i], arguments[k].type) : 1;
    };
    const Point point = {argument(0), argument(1), argument(2), width};
    if (!IsChecked(function, point)) continue;
    const Real got = ValueOf(results.first[i], operation.result);
    const Real second = operation.second ? ValueOf(results.second[i], *operation.second) : 0;
    Real error = ErrorAt(function, function.reference, point, got, operation.result);
    if (operation.second) error = std::max(error, ErrorAt(function, function.second, point, second, *operation.second));
    worst = std::max(worst, error);
    ++checked;
    if (error > Bound(function, width) && ++failures <= 4) {
      ADD_FAILURE() << std::setprecision(18) << function.name << "(" << point.x << ", " << point.y << ", " << point.z
                    << ") gave " << got << " (and " << second << ") for " << function.reference(point) << ": " << error
                    << " ulp";
    }
  }
  EXPECT_EQ(failures, 0U);
  EXPECT_GT(checked, kSamples / 20);
  return worst;
}

// Whether floats and doubles are fused is up to the device. Halves always are.
FloatFunction ForWidth(const FloatFunction& function, uint32_t width) {
  if (function.name != "fma" || width != 16) return function;
  return {function.name, function.signature, function.reference, 0.5};
}

// A product that is a tie, and a summand too small for a float to keep beside it. Only the summand says where to round.
TEST(HalfFma, BreaksTiesByTheSummand) {
  std::vector<Argument> arguments(3, {Floats(16), {}});
  std::vector<uint64_t> wanted;
  for (uint32_t i = 0; i < 1024; ++i) {
    const auto odd = 1025 + (2 * (i / 8));
    const Real factor = static_cast<Real>(odd) * ((i & 4) != 0 ? -1 : 1);
    const std::array<Real, 3> point = {factor, 1.5, std::array<Real, 4>{0x1p-24, -0x1p-24, 0x1p-14, 0}[i % 4]};
    for (size_t k = 0; k < point.size(); ++k) arguments[k].bits.push_back(Encode(point[k], 16));
    wanted.push_back(Encode(std::fma(point[0], point[1], point[2]), 16));
  }
  for (const uint32_t lanes : {1, 4}) {
    EXPECT_EQ(Evaluate({.code = CallOpenCl("fma", 3), .result = Floats(16), .lanes = lanes}, arguments).first, wanted);
  }
}

using Table = std::map<std::string, std::map<uint32_t, Real>>;

void Print(const Table& table) {
  std::string exact;
  std::cout << "\n| function | half | float | double |\n| --- | --- | --- | --- |\n"
            << std::fixed << std::setprecision(1);
  for (const auto& [name, errors] : table) {
    if (std::ranges::all_of(errors, [](const auto& entry) { return entry.second == 0; })) {
      exact += " `" + name + "`";
      continue;
    }
    std::cout << "| `" << name << "` |";
    for (const uint32_t width : {16, 32, 64}) {
      if (errors.contains(width)) std::cout << " " << std::ceil(errors.at(width) * 10) / 10;
      std::cout << " |";
    }
    std::cout << "\n";
  }
  std::cout << "\nExact:" << exact << "\n";
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  namespace test = spvlegal::test;
  testing::InitGoogleTest(&argc, argv);
  test::Table table;
  for (const test::FloatFunction& function : test::FloatFunctions()) {
    const bool floats_only = function.name.starts_with("half_") || function.name.starts_with("native_");
    for (const uint32_t width : {16, 32, 64}) {
      if (floats_only && width != 32) continue;
      test::RegisterTest("F" + std::to_string(width), function.name, [&, width] {
        table[function.name][width] = test::Sweep(test::ForWidth(function, width), width);
      });
    }
  }
  const int status = RUN_ALL_TESTS();
  if (argc > 1 && std::string_view(argv[1]) == "--table") test::Print(table);
  return status;
}
