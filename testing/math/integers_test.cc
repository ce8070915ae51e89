// The integer functions of OpenCL.std and the signed remainders, against 128-bit arithmetic.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "testing/math/evaluate.h"
#include "testing/math/numbers.h"

namespace spvlegal::test {
namespace {

struct Inputs {
  Int128 a;
  Int128 b;
  Int128 c;
  uint32_t width;
  bool is_signed;

  uint64_t Bits() const { return Truncate(a, width); }
  Int128 Sat(Int128 value) const { return Saturate(value, width, is_signed); }
  // Wraps for large unsigned factors, which leaves the bits that matter.
  Int128 High() const { return static_cast<Int128>((static_cast<Uint128>(a) * static_cast<Uint128>(b)) >> width); }
};

struct IntegerFunction {
  const char* name;  // With a leading underscore it has a signed and an unsigned form.
  uint32_t argument_count;
  Int128 (*reference)(const Inputs&);
  bool (*is_defined)(const Inputs&) = nullptr;
};

#define OF(expression) [](const Inputs& p) -> Int128 { return expression; }

Int128 Rotate(const Inputs& p) {
  const Int128 shifted = Int128{p.Bits()} << (Truncate(p.b, p.width) % p.width);
  return shifted | (shifted >> p.width);
}

bool CanDivide(const Inputs& p) { return p.b != 0 && p.Sat(p.a / p.b) == p.a / p.b; }

constexpr IntegerFunction kFunctions[] = {
    {"_abs", 1, OF(p.a < 0 ? -p.a : p.a)},
    {"_abs_diff", 2, OF(p.a < p.b ? p.b - p.a : p.a - p.b)},
    {"_add_sat", 2, OF(p.Sat(p.a + p.b))},
    {"_sub_sat", 2, OF(p.Sat(p.a - p.b))},
    {"_hadd", 2, OF((p.a + p.b) >> 1)},
    {"_rhadd", 2, OF((p.a + p.b + 1) >> 1)},
    {"_clamp", 3, OF(std::clamp(p.a, p.b, p.c)), [](const Inputs& p) { return p.b <= p.c; }},
    {"_max", 2, OF(std::max(p.a, p.b))},
    {"_min", 2, OF(std::min(p.a, p.b))},
    {"_mul_hi", 2, OF(p.High())},
    {"_mad_hi", 3, OF(p.High() + p.c)},
    {"_mad_sat", 3, OF(!p.is_signed && p.High() != 0 ? -1 : p.Sat((p.a * p.b) + p.c))},
    {"_mul24", 2, OF(p.Bits() * Truncate(p.b, p.width))},
    {"_mad24", 3, OF((p.Bits() * Truncate(p.b, p.width)) + p.c)},
    {"clz", 1, OF(p.width - std::bit_width(p.Bits()))},
    {"ctz", 1, OF(std::min<uint32_t>(std::countr_zero(p.Bits()), p.width))},
    {"popcount", 1, OF(std::popcount(p.Bits()))},
    {"rotate", 2, Rotate},
    {"bitselect", 3, OF((p.a & ~p.c) | (p.b & p.c))},
    {"OpSRem", 2, OF(p.a % p.b), CanDivide},
    {"OpSMod", 2, OF(((p.a % p.b) + p.b) % p.b), CanDivide},
};

#undef OF

void Check(const IntegerFunction& function, bool is_signed, uint32_t width, uint32_t lanes) {
  const std::string name = (function.name[0] != '_' ? "" : is_signed ? "s" : "u") + std::string(function.name);
  SCOPED_TRACE(name);
  std::vector<Argument> arguments;
  for (uint32_t k = 0; k < function.argument_count; ++k)
    arguments.push_back({Integers(width), IntegerSamples(width, k)});
  const auto inputs = [&](size_t i) {
    const auto value = [&](size_t k) {
      return k < arguments.size() ? Extend(arguments[k].bits[i], width, is_signed) : 0;
    };
    return Inputs{value(0), value(1), value(2), width, is_signed};
  };
  for (size_t i = 0; i < kSamples && function.is_defined; ++i) {
    if (function.is_defined(inputs(i))) continue;
    for (Argument& argument : arguments) argument.bits[i] = 1;
  }
  const std::string code = name.starts_with("Op") ? "%r = " + name + " %R %a0 %a1" : CallOpenCl(name, arguments.size());
  const Results results = Evaluate({.code = code, .result = Integers(width), .lanes = lanes}, arguments);
  for (size_t i = 0; i < kSamples; ++i) {
    const Inputs p = inputs(i);
    ASSERT_EQ(results.first[i], Truncate(function.reference(p), width))
        << std::hex << p.Bits() << ", " << Truncate(p.b, width) << ", " << Truncate(p.c, width);
  }
}

class IntegerFunctions : public testing::TestWithParam<uint32_t> {};

TEST_P(IntegerFunctions, MatchWideArithmetic) {
  constexpr uint32_t kLanes[] = {1, 2, 1, 3, 1, 4, 8};
  uint32_t turn = GetParam() / 8;
  for (const IntegerFunction& function : kFunctions) {
    Check(function, true, GetParam(), kLanes[turn++ % std::size(kLanes)]);
    if (function.name[0] == '_') Check(function, false, GetParam(), kLanes[turn++ % std::size(kLanes)]);
  }
}

INSTANTIATE_TEST_SUITE_P(Widths, IntegerFunctions, testing::Values(8, 16, 32, 64), testing::PrintToStringParamName());

TEST(Upsample, JoinsTwoHalves) {
  for (const uint32_t width : {8, 16, 32}) {
    const std::vector<Argument> halves = {{Integers(width), IntegerSamples(width, 0)},
                                          {Integers(width), IntegerSamples(width, 1)}};
    for (const char* name : {"s_upsample", "u_upsample"}) {
      const Results results =
          Evaluate({.code = CallOpenCl(name, 2), .result = Integers(2 * width), .lanes = 2}, halves);
      for (size_t i = 0; i < kSamples; ++i) {
        ASSERT_EQ(results.first[i], (halves[0].bits[i] << width) | halves[1].bits[i]) << name << width;
      }
    }
  }
}

}  // namespace
}  // namespace spvlegal::test
