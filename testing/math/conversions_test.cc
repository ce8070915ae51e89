// Saturated and rounded conversions, and halves in memory.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "testing/math/evaluate.h"
#include "testing/math/numbers.h"

namespace spvlegal::test {
namespace {

constexpr std::pair<spv::FPRoundingMode, const char*> kModes[] = {{spv::FPRoundingModeRTE, "RTE"},
                                                                  {spv::FPRoundingModeRTZ, "RTZ"},
                                                                  {spv::FPRoundingModeRTP, "RTP"},
                                                                  {spv::FPRoundingModeRTN, "RTN"}};

void Check(const Operation& operation, const Argument& input, const std::function<uint64_t(uint64_t)>& reference) {
  const Results results = Evaluate(operation, {input});
  const uint32_t width = operation.result.width;
  for (size_t i = 0; i < input.bits.size(); ++i) {
    const uint64_t want = reference(input.bits[i]);
    const auto is_nan = [&](uint64_t bits) { return operation.result.is_float && std::isnan(Decode(bits, width)); };
    if (is_nan(want) && is_nan(results.first[i])) continue;
    ASSERT_EQ(results.first[i], want) << operation.code << " " << testing::PrintToString(operation.decorations)
                                      << " from " << input.type.width << " to " << width << " bits, of " << std::hex
                                      << input.bits[i];
  }
}

Operation Conversion(const std::string& op, NumberType result, std::vector<std::string> decorations) {
  return {.code = "%r = " + op + " %R %a0", .result = result, .decorations = std::move(decorations)};
}

// With ties and near-ties of the narrower format, over all of its exponents.
Argument NarrowingSamples(uint32_t from, uint32_t to) {
  Argument input = {Floats(from), FloatSamples(from, 0, -70000, 70000)};
  const std::vector<uint64_t> targets = IntegerSamples(to, 0);
  for (size_t i = kSamples / 2; i < kSamples; ++i) {
    const Real x = Decode(targets[i], to);
    if (std::isfinite(x))
      input.bits[i] = Encode(x + (Ulp(x, to) / 2) + (Ulp(x, from) * (static_cast<int>(i % 5) - 2)), from);
  }
  return input;
}

TEST(Conversions, SaturateIntegers) {
  const struct {
    const char* op;
    bool from_signed;
    bool to_signed;
  } kinds[] = {{"OpSatConvertSToU", true, false},
               {"OpSatConvertUToS", false, true},
               {"OpSConvert", true, true},
               {"OpUConvert", false, false}};
  for (const auto& [from, to] :
       {std::pair{32U, 8U}, {64, 32}, {64, 16}, {16, 8}, {8, 32}, {32, 64}, {32, 32}, {64, 64}}) {
    for (const auto& kind : kinds) {
      const bool is_decorated = kind.from_signed == kind.to_signed;
      if (is_decorated && from == to) continue;
      Operation operation = Conversion(kind.op, Integers(to), {});
      if (is_decorated) operation.decorations = {"SaturatedConversion"};
      operation.lanes = 2;
      Check(operation, {Integers(from), IntegerSamples(from, 0)}, [&](uint64_t bits) {
        return Truncate(Saturate(Extend(bits, from, kind.from_signed), to, kind.to_signed), to);
      });
    }
  }
}

Real RoundToWhole(Real x, spv::FPRoundingMode mode) {
  if (mode == spv::FPRoundingModeRTE) return std::nearbyint(x);
  return mode == spv::FPRoundingModeRTZ ? std::trunc(x) : mode == spv::FPRoundingModeRTP ? std::ceil(x) : std::floor(x);
}

TEST(Conversions, RoundAndSaturateFloatsToIntegers) {
  for (const auto& [from, to] : {std::pair{16U, 8U}, {16, 32}, {32, 8}, {32, 32}, {32, 64}, {64, 16}, {64, 64}}) {
    Argument input = {Floats(from), FloatSamples(from, 0, -300, 300)};
    std::ranges::replace_if(input.bits, [&](uint64_t bits) { return MayBeFlushed(Decode(bits, from), from); }, 0);
    for (const auto& [mode, mode_name] : kModes) {
      for (const bool is_signed : {false, true}) {
        const Operation operation = Conversion(is_signed ? "OpConvertFToS" : "OpConvertFToU", Integers(to),
                                               {"SaturatedConversion", std::string("FPRoundingMode ") + mode_name});
        Check(operation, input, [&](uint64_t bits) -> uint64_t {
          const Real x = RoundToWhole(Decode(bits, from), mode);
          if (std::isnan(x)) return 0;
          return Truncate(Saturate(static_cast<Int128>(std::clamp(x, -0x1p70L, 0x1p70L)), to, is_signed), to);
        });
      }
    }
  }
}

TEST(Conversions, RoundIntegersToFloats) {
  for (const auto& [from, to] : {std::pair{16U, 16U}, {32, 16}, {32, 32}, {64, 32}, {64, 64}, {8, 32}}) {
    for (const auto& [mode, mode_name] : kModes) {
      for (const bool is_signed : {false, true}) {
        Check(Conversion(is_signed ? "OpConvertSToF" : "OpConvertUToF", Floats(to),
                         {std::string("FPRoundingMode ") + mode_name}),
              {Integers(from), IntegerSamples(from, 0)}, [&](uint64_t bits) {
                return Encode(Round(static_cast<Real>(Extend(bits, from, is_signed)), to, mode), to);
              });
      }
    }
  }
}

TEST(Conversions, ARoundTripThroughIntegersDropsTheFraction) {
  Argument input = {Floats(64), FloatSamples(64, 0, 0, 2e9)};
  const auto is_outside = [](uint64_t bits) { return !(Decode(bits, 64) >= 1 && Decode(bits, 64) < 2e9); };
  std::ranges::replace_if(input.bits, is_outside, 0);
  for (const char* code : {"%whole = OpConvertFToS %u32 %a0\n%r = OpConvertSToF %R %whole",
                           "%whole = OpConvertFToU %u32 %a0\n%r = OpConvertUToF %R %whole"}) {
    Check({code, Floats(64)}, input, [](uint64_t bits) { return Encode(std::trunc(Decode(bits, 64)), 64); });
  }
}

TEST(Conversions, RoundToNarrowerFloats) {
  for (const auto& [from, to] : {std::pair{32U, 16U}, {64, 16}, {64, 32}}) {
    for (const auto& [mode, mode_name] : kModes) {
      Check(Conversion("OpFConvert", Floats(to), {std::string("FPRoundingMode ") + mode_name}),
            NarrowingSamples(from, to), [&](uint64_t bits) { return Encode(Round(Decode(bits, from), to, mode), to); });
    }
  }
}

TEST(Conversions, RoundOnceToTheNearestHalfByDefault) {
  for (const uint32_t from : {32, 64}) {
    Check(Conversion("OpFConvert", Floats(16), {}), NarrowingSamples(from, 16),
          [&](uint64_t bits) { return Encode(Decode(bits, from), 16); });
  }
}

TEST(HalfStorage, StoresRoundByEachMode) {
  for (const uint32_t width : {32, 64}) {
    const Argument input = NarrowingSamples(width, 16);
    for (const auto& [mode, mode_name] : kModes) {
      const std::string code =
          "%nought = OpISub %u32 %item %item\n%r = OpCopyObject %R %zero\n"
          "%done = OpExtInst %void %cl vstore_half_r %a0 %nought %second " +
          std::string(mode_name);
      const Results results = Evaluate({.code = code, .result = Integers(32), .second = Integers(16)}, {input});
      for (size_t i = 0; i < kSamples; ++i) {
        const Real want = Round(Decode(input.bits[i], width), 16, mode);
        ASSERT_TRUE(std::isnan(want) ? std::isnan(Decode(results.second[i], 16))
                                     : results.second[i] == Encode(want, 16))
            << mode_name << " of " << std::hex << input.bits[i] << " gave " << results.second[i];
      }
    }
  }
}

TEST(HalfStorage, LoadsEveryHalf) {
  Argument halves = {Integers(16), std::vector<uint64_t>(65536)};
  std::iota(halves.bits.begin(), halves.bits.end(), 0);
  Check({"%r = OpExtInst %R %cl vload_half %item %array0", Floats(32)}, halves,
        [](uint64_t bits) { return Encode(Decode(bits, 16), 32); });
}

}  // namespace
}  // namespace spvlegal::test
