#include "testing/math/numbers.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace spvlegal::test {
namespace {

std::vector<Real> SpecialFloats(uint32_t width) {
  const Real largest = Round(std::ldexp(Real{2}, MaxExponent(width)), width, spv::FPRoundingModeRTZ);
  const Real whole = std::ldexp(Real{1}, Precision(width) - 1);  // From here on no number has a fraction.
  // The last is the double that lies nearest to a multiple of pi / 2.
  std::vector<Real> values = {0,
                              kInfinity,
                              0.25,
                              0.5,
                              1,
                              1.5,
                              2,
                              2.5,
                              3,
                              4,
                              8,
                              10,
                              27,
                              100,
                              1000,
                              largest,
                              Ulp(0, width),
                              SmallestNormal(width),
                              SmallestNormal(width) * 0.75,
                              1 + Ulp(1, width),
                              1 - Ulp(0.5, width),
                              0.5 - Ulp(0.25, width),
                              whole - 0.5,
                              whole + 1,
                              0x1p31,
                              0x1p32,
                              0x1p63,
                              0x1p64,
                              std::ldexp(Real{6381956970095103}, 797)};
  for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(-values[i]);
  values.push_back(kNan);
  return values;
}

// Index of the special value for sample `i`, such that the arguments run through all combinations.
size_t Digit(size_t i, uint32_t argument, size_t base) {
  for (uint32_t k = 0; k < argument; ++k) i /= base;
  return i % base;
}

}  // namespace

int Precision(uint32_t width) { return width == 16 ? 11 : width == 32 ? 24 : 53; }
int MaxExponent(uint32_t width) { return width == 16 ? 15 : width == 32 ? 127 : 1023; }
Real SmallestNormal(uint32_t width) { return std::ldexp(Real{1}, 1 - MaxExponent(width)); }

bool MayBeFlushed(Real x, uint32_t width) { return width != 16 && x != 0 && std::fabs(x) < SmallestNormal(width); }

Real Ulp(Real x, uint32_t width) {
  const int exponent = std::clamp(x == 0 ? -20000 : std::ilogb(x), 1 - MaxExponent(width), MaxExponent(width));
  return std::ldexp(Real{1}, exponent + 1 - Precision(width));
}

Real Round(Real x, uint32_t width, spv::FPRoundingMode mode) {
  if (!std::isfinite(x)) return x;
  const Real ulp = Ulp(x, width);
  const bool away = mode == (x < 0 ? spv::FPRoundingModeRTN : spv::FPRoundingModeRTP);
  const Real steps = std::fabs(x) / ulp;
  const bool nearest = mode == spv::FPRoundingModeRTE;
  const Real rounded = ulp * (nearest ? std::nearbyint(steps) : away ? std::ceil(steps) : std::floor(steps));
  const Real end = std::ldexp(Real{2}, MaxExponent(width));
  return std::copysign(rounded < end ? rounded : nearest || away ? kInfinity : end - ulp, x);
}

Real Decode(uint64_t bits, uint32_t width) {
  const int fraction_bits = Precision(width) - 1;
  const uint64_t hidden = uint64_t{1} << fraction_bits;
  const uint64_t fraction = bits & (hidden - 1);
  const int field = static_cast<int>(Truncate(bits, width - 1) >> fraction_bits);
  Real magnitude = fraction == 0 ? kInfinity : kNan;
  if (field <= 2 * MaxExponent(width)) {
    magnitude = std::ldexp(static_cast<Real>(field == 0 ? fraction : fraction + hidden),
                           std::max(field, 1) - MaxExponent(width) - fraction_bits);
  }
  return bits >> (width - 1) != 0 ? -magnitude : magnitude;
}

uint64_t Encode(Real x, uint32_t width) {
  const int fraction_bits = Precision(width) - 1;
  const uint64_t sign = std::signbit(x) ? uint64_t{1} << (width - 1) : 0;
  const uint64_t infinity = static_cast<uint64_t>((2 * MaxExponent(width)) + 1) << fraction_bits;
  const Real magnitude = std::fabs(Round(x, width));
  if (!std::isfinite(magnitude)) return sign | infinity | (std::isnan(x) ? uint64_t{1} << (fraction_bits - 1) : 0);
  const Real ulp = Ulp(magnitude, width);
  const auto binades = static_cast<uint64_t>(std::ilogb(ulp) - std::ilogb(Ulp(0, width)));
  return sign | ((binades << fraction_bits) + static_cast<uint64_t>(magnitude / ulp));
}

uint64_t Truncate(Int128 value, uint32_t width) { return static_cast<uint64_t>(value & ((Int128{1} << width) - 1)); }

Int128 Extend(uint64_t bits, uint32_t width, bool is_signed) {
  return is_signed && bits >> (width - 1) != 0 ? bits - (Int128{1} << width) : bits;
}

Int128 Saturate(Int128 value, uint32_t width, bool is_signed) {
  const Int128 end = Int128{1} << (is_signed ? width - 1 : width);
  return std::clamp(value, is_signed ? -end : 0, end - 1);
}

std::vector<uint64_t> FloatSamples(uint32_t width, uint32_t argument, Real low, Real high) {
  const std::vector<Real> special = SpecialFloats(width);
  std::mt19937_64 random(argument + 1);
  const auto unit = [&] { return std::ldexp(static_cast<Real>(random()), -64); };
  const auto next_to = [&](Real x) { return x + (Ulp(x, width) * (static_cast<int>(random() % 5) - 2)); };
  const auto draw = [&](size_t kind) -> Real {
    const Real in_range = low + ((high - low) * unit());
    const Real signed_unit = (2 * unit()) - 1;
    const Real tiny = std::ldexp(signed_unit, -static_cast<int>(random() % Precision(width)));
    switch (kind) {
      case 0: return Decode(Truncate(random(), width), width);
      case 1: return tiny;
      case 2: return 1 + tiny;
      case 3: return next_to(std::round(in_range * 2) / 2);
      case 4: return next_to(std::round(1 / tiny) * std::numbers::pi_v<Real> / 2);
      case 5: return signed_unit * 4;
      case 6: return 1 / tiny;
      default: return in_range;
    }
  };
  std::vector<uint64_t> samples;
  for (size_t i = 0; i < kSamples; ++i) {
    const bool is_special = i < special.size() * special.size() && argument < 2;
    const Real x = is_special ? special[Digit(i, argument, special.size())] : draw(random() % 12);
    samples.push_back(Encode(x, width));
  }
  return samples;
}

std::vector<uint64_t> IntegerSamples(uint32_t width, uint32_t argument) {
  const Int128 sign = Int128{1} << (width - 1);
  const Int128 root = Int128{1} << (width / 2);
  const std::vector<Int128> special = {0, 1, 2, 3, -1, -2, -3, sign, sign - 1, sign + 1, root, root - 1, -root, width};
  std::mt19937_64 random(argument + 1);
  std::vector<uint64_t> samples;
  for (size_t i = 0; i < kSamples; ++i) {
    // Any number of leading and of trailing zeros, in either sign.
    const uint64_t bits = Truncate(random(), width);
    const uint64_t short_bits = bits >> (random() % width);
    const Int128 magnitude = i % 3 == 0 ? bits : short_bits << (i % 3 == 1 ? 0 : random() % width);
    const Int128 any = random() % 2 == 0 ? magnitude : -magnitude;
    const bool is_special = i < special.size() * special.size() * special.size();
    samples.push_back(Truncate(is_special ? special[Digit(i, argument, special.size())] : any, width));
  }
  return samples;
}

}  // namespace spvlegal::test
