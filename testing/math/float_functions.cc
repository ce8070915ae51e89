#include "testing/math/float_functions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>

namespace spvlegal::test {
namespace {

constexpr Real kPi = std::numbers::pi_v<Real>;

// A reference, or a predicate, of the Point `p`.
#define OF(expression) [](const Point& p) -> Real { return expression; }
#define WHERE(expression) [](const Point& p) -> bool { return expression; }

Real SinPi(Real x) {
  const Real nearest = std::round(x);
  const Real sine = std::sin(kPi * (x - nearest));
  return sine == 0 ? std::copysign(Real{0}, x) : std::fmod(nearest, Real{2}) == 0 ? sine : -sine;
}

Real CosPi(Real x) {
  const Real cosine = SinPi(0.5 - std::fmod(std::fabs(x), Real{2}));
  return cosine == 0 ? 0 : cosine;
}

// glibc's powl has been seen to give infinity for (-inf, -2^63).
Real Pow(const Point& p) {
  return std::isinf(p.x) ? std::pow(static_cast<double>(p.x), static_cast<double>(p.y)) : std::pow(p.x, p.y);
}

Real Powr(const Point& p) {
  const bool indeterminate = (p.y == 0 && (p.x == 0 || std::isinf(p.x))) || (p.x == 1 && std::isinf(p.y));
  return p.x < 0 || std::isnan(p.x) || std::isnan(p.y) || indeterminate ? kNan : std::pow(std::fabs(p.x), p.y);
}

Real Rootn(const Point& p) {
  const bool odd = std::fmod(p.y, Real{2}) != 0;
  if (p.y == 0 || (p.x < 0 && !odd)) return kNan;
  return std::copysign(std::pow(std::fabs(p.x), 1 / p.y), odd ? p.x : 1);
}

Real NextAfter(const Point& p) {
  if (std::isnan(p.x) || std::isnan(p.y)) return kNan;
  if (p.x == p.y) return p.y;
  return Round(std::nextafter(p.x, p.y), p.width, p.y > p.x ? spv::FPRoundingModeRTP : spv::FPRoundingModeRTN);
}

Real Fract(const Point& p) {
  if (p.x == 0 || !std::isfinite(p.x)) return std::isnan(p.x) ? p.x : std::copysign(Real{0}, p.x);
  return std::min(Round(p.x - std::floor(p.x), p.width), 1 - Ulp(0.5, p.width));
}

Real Frexp(Real x, bool exponent) {
  int power = 0;
  const Real fraction = std::frexp(x, &power);
  return !exponent ? fraction : std::isfinite(x) ? power : 0;
}

// The low seven bits of the quotient. The C library gives only three.
Real Quotient(const Point& p) {
  if (std::isnan(std::remainder(p.x, p.y))) return 0;
  const Real rest = std::fmod(std::fabs(p.x), 128 * std::fabs(p.y));
  const Real bits = std::fmod(std::round((rest - std::remainder(rest, p.y)) / std::fabs(p.y)), Real{128});
  return std::signbit(p.x) == std::signbit(p.y) ? bits : -bits;
}

Real GammaSign(const Point& p) {
  const Real gamma = std::tgamma(p.x);
  return p.x == 0 || std::isnan(gamma) ? 0 : std::signbit(gamma) ? -1 : 1;
}

Real FloorMod(const Point& p) {
  const Real rest = std::fmod(p.x, p.y);
  return std::copysign(rest != 0 && (rest < 0) != (p.y < 0) ? rest + p.y : rest, p.y);
}

Real ByMagnitude(const Point& p, bool larger) {
  if (!std::islessgreater(std::fabs(p.x), std::fabs(p.y))) return larger ? std::fmax(p.x, p.y) : std::fmin(p.x, p.y);
  return (std::fabs(p.x) > std::fabs(p.y)) == larger ? p.x : p.y;
}

Real SmoothStep(const Point& p) {
  const Real t = std::clamp((p.z - p.x) / (p.y - p.x), Real{0}, Real{1});
  return t * t * (3 - (2 * t));
}

bool IsModerate(Real x) { return std::fabs(x) < 100 && std::fabs(x) > 0.01; }
bool AreModerate(const Point& p) { return IsModerate(p.x) && IsModerate(p.y) && IsModerate(p.z); }

Real One(const Point&) { return 1; }
// Left of 0 the function has roots that no short formula resolves.
Real LgammaScale(const Point& p) { return p.x < 0 ? 4 : 0; }

std::vector<FloatFunction> Transcendental() {
  return {
      {"acos", "f:f", OF(std::acos(p.x)), 4, 1},
      {"acosh", "f:f", OF(std::acosh(p.x)), 4},
      {"acospi", "f:f", OF(std::acos(p.x) / kPi), 5, 1},
      {"asin", "f:f", OF(std::asin(p.x)), 4, 1},
      {"asinh", "f:f", OF(std::asinh(p.x)), 4},
      {"asinpi", "f:f", OF(std::asin(p.x) / kPi), 5, 1},
      {"atan", "f:f", OF(std::atan(p.x)), 5},
      {"atan2", "f:ff", OF(std::atan2(p.x, p.y)), 6},
      {"atan2pi", "f:ff", OF(std::atan2(p.x, p.y) / kPi), 6},
      {"atanh", "f:f", OF(std::atanh(p.x)), 5, 1},
      {"atanpi", "f:f", OF(std::atan(p.x) / kPi), 5},
      {"cbrt", "f:f", OF(std::cbrt(p.x)), 2, 100},
      {"cos", "f:f", OF(std::cos(p.x)), 4, 100},
      {"cosh", "f:f", OF(std::cosh(p.x)), 4, 100},
      {"cospi", "f:f", OF(CosPi(p.x)), 4},
      {"erf", "f:f", OF(std::erf(p.x)), 16},
      {"erfc", "f:f", OF(std::erfc(p.x)), 16, 28},
      {"exp", "f:f", OF(std::exp(p.x)), 3, 100},
      {"exp10", "f:f", OF(std::pow(Real{10}, p.x)), 3, 50},
      {"exp2", "f:f", OF(std::exp2(p.x)), 3, 150},
      {"expm1", "f:f", OF(std::expm1(p.x)), 3, 100},
      {"hypot", "f:ff", OF(std::hypot(p.x, p.y)), 4},
      {"lgamma", "f:f", OF(std::lgamma(p.x)), 16, 20, nullptr, nullptr, LgammaScale},
      {"lgamma_r", "fn:f", OF(std::lgamma(p.x)), 16, 20, GammaSign, nullptr, LgammaScale},
      {"log", "f:f", OF(std::log(p.x)), 3, 100},
      {"log10", "f:f", OF(std::log10(p.x)), 3, 100},
      {"log1p", "f:f", OF(std::log1p(p.x)), 2},
      {"log2", "f:f", OF(std::log2(p.x)), 3, 100},
      {"pow", "f:ff", Pow, 16, 100},
      {"pown", "f:fn", Pow, 16},
      {"powr", "f:ff", Powr, 16, 100},
      {"rootn", "f:fn", Rootn, 16, 100},
      {"rsqrt", "f:f", OF(1 / std::sqrt(p.x)), 2, 100},
      {"sin", "f:f", OF(std::sin(p.x)), 4, 100},
      {"sincos", "ff:f", OF(std::sin(p.x)), 4, 100, OF(std::cos(p.x))},
      {"sinh", "f:f", OF(std::sinh(p.x)), 4, 100},
      {"sinpi", "f:f", OF(SinPi(p.x)), 4},
      {"sqrt", "f:f", OF(std::sqrt(p.x)), 3, 100},
      {"tan", "f:f", OF(std::tan(p.x)), 5, 100},
      {"tanh", "f:f", OF(std::tanh(p.x)), 5},
      {"tanpi", "f:f", OF(SinPi(p.x) / CosPi(p.x)), 6},
      {"tgamma", "f:f", OF(std::tgamma(p.x)), 16, 180},
  };
}

std::vector<FloatFunction> Exact() {
  return {
      {"ceil", "f:f", OF(std::ceil(p.x)), 0},
      {"copysign", "f:ff", OF(std::copysign(p.x, p.y)), 0},
      {"fabs", "f:f", OF(std::fabs(p.x)), 0},
      {"floor", "f:f", OF(std::floor(p.x)), 0},
      {"fmod", "f:ff", OF(std::fmod(p.x, p.y)), 0, 100},
      {"fract", "ff:f", Fract, 0, 4, OF(std::floor(p.x))},
      {"frexp", "fn:f", OF(Frexp(p.x, false)), 0, 4, OF(Frexp(p.x, true))},
      {"ilogb", "n:f",
       OF(p.x == 0             ? INT32_MIN
          : std::isfinite(p.x) ? std::ilogb(p.x)
                               : INT32_MAX),
       0},
      {"ldexp", "f:fn", OF(Round(std::ldexp(p.x, static_cast<int>(p.y)), p.width)), 0},
      {"logb", "f:f", OF(std::logb(p.x)), 0},
      {"modf", "ff:f", OF(std::copysign(std::isinf(p.x) ? 0 : p.x - std::trunc(p.x), p.x)), 0, 4, OF(std::trunc(p.x))},
      {"nextafter", "f:ff", NextAfter, 0},
      {"remainder", "f:ff", OF(std::remainder(p.x, p.y)), 0, 100},
      {"remquo", "fn:ff", OF(std::remainder(p.x, p.y)), 0, 100, Quotient},
      {"rint", "f:f", OF(std::nearbyint(p.x)), 0},
      {"round", "f:f", OF(std::round(p.x)), 0},
      {"sign", "f:f", OF(std::isnan(p.x) ? 0 : std::copysign(Real{p.x == 0 ? 0.0 : 1.0}, p.x)), 0},
      {"step", "f:ff", OF(p.y < p.x ? 0 : 1), 0},
      {"trunc", "f:f", OF(std::trunc(p.x)), 0},
      {"OpFRem", "f:ff", OF(std::fmod(p.x, p.y)), 0, 100},
      {"OpFMod", "f:ff", FloorMod, 0.51, 100, nullptr, WHERE(!MayBeFlushed(std::fmod(p.x, p.y), p.width))},
      {"OpIsNan", "b:f", OF(std::isnan(p.x)), 0},
      {"OpIsInf", "b:f", OF(std::isinf(p.x)), 0},
      {"OpIsFinite", "b:f", OF(std::isfinite(p.x)), 0},
      {"OpIsNormal", "b:f", OF(std::isfinite(p.x) && std::fabs(p.x) >= SmallestNormal(p.width)), 0},
      {"OpSignBitSet", "b:f", OF(std::signbit(p.x)), 0},
      {"OpOrdered", "b:ff", OF(!std::isunordered(p.x, p.y)), 0},
      {"OpUnordered", "b:ff", OF(std::isunordered(p.x, p.y)), 0},
      {"OpLessOrGreater", "b:ff", OF(std::islessgreater(p.x, p.y)), 0},
  };
}

std::vector<FloatFunction> Arithmetic() {
  const auto product = OF(std::fabs(p.x * p.y));
  const auto no_overflow = WHERE(!std::isfinite(p.x * p.y) || std::isfinite(Round(p.x * p.y, p.width)));
  const auto finite = WHERE(std::isfinite(p.x) && std::isfinite(p.y));
  return {
      {"degrees", "f:f", OF(p.x * 180 / kPi), 2},
      {"radians", "f:f", OF(p.x * kPi / 180), 2},
      {"fdim", "f:ff", OF(std::fdim(p.x, p.y)), 0.51},
      {"fma", "f:fff", OF(std::fma(p.x, p.y, p.z)), 1, 4, nullptr, no_overflow, product, true},
      {"mad", "f:fff", OF(std::fma(p.x, p.y, p.z)), 1, 4, nullptr, no_overflow, product, true},
      {"mix", "f:fff", OF(p.x + ((p.y - p.x) * p.z)), 2, 4, nullptr, AreModerate, OF(std::fabs((p.y - p.x) * p.z)),
       true},
      {"smoothstep", "f:fff", SmoothStep, 4, 4, nullptr, WHERE(AreModerate(p) && p.x < p.y), One, true},
      {"fclamp", "f:fff", OF(std::fmin(std::fmax(p.x, p.y), p.z)), 0, 4, nullptr, WHERE(p.y <= p.z), nullptr, true},
      {.name = "fmax", .signature = "f:ff", .reference = OF(std::fmax(p.x, p.y)), .any_zero = true},
      {.name = "fmin", .signature = "f:ff", .reference = OF(std::fmin(p.x, p.y)), .any_zero = true},
      {"fmax_common", "f:ff", OF(std::fmax(p.x, p.y)), 0, 4, nullptr, finite, nullptr, true},
      {"fmin_common", "f:ff", OF(std::fmin(p.x, p.y)), 0, 4, nullptr, finite, nullptr, true},
      {.name = "maxmag", .signature = "f:ff", .reference = OF(ByMagnitude(p, true)), .any_zero = true},
      {.name = "minmag", .signature = "f:ff", .reference = OF(ByMagnitude(p, false)), .any_zero = true},
  };
}

// The half_ functions are held to the bounds of those without the prefix, far inside the 8,192 ulp that OpenCL allows.
std::vector<FloatFunction> HalfPrecision() {
  constexpr std::string_view kNames[] = {"cos",  "exp",  "exp10", "exp2", "log",  "log10",
                                         "log2", "powr", "rsqrt", "sin",  "sqrt", "tan"};
  // A device may divide by way of the reciprocal, which must not be subnormal.
  std::vector<FloatFunction> functions = {
      {"divide", "f:ff", OF(p.x / p.y), 2.5, 100, nullptr, WHERE(!MayBeFlushed(1 / p.y, p.width))},
      {"recip", "f:f", OF(1 / p.x), 2.5, 100},
  };
  for (const FloatFunction& function : Transcendental()) {
    if (std::ranges::count(kNames, function.name) != 0) functions.push_back(function);
  }
  for (FloatFunction& function : functions) function.name.insert(0, "half_");
  return functions;
}

// The bounds are Vulkan's: 3 + 2 |x| ulp for exp, 2^-21 for log near 1, and 2^-11 for sin and cos.
std::vector<FloatFunction> Native() {
  const auto one_turn = WHERE(std::fabs(p.x) <= kPi);
  const auto divisible = WHERE(IsModerate(p.x) && IsModerate(p.y));
  const auto moderate = WHERE(IsModerate(p.x));
  const auto positive = WHERE(IsModerate(p.x) && p.x > 0);
  const auto small_power = WHERE(IsModerate(p.x) && p.x > 0 && std::fabs(p.y) < 8);
  return {
      {"native_cos", "f:f", OF(std::cos(p.x)), 4096, 4, nullptr, one_turn, One, true},
      {"native_divide", "f:ff", OF(p.x / p.y), 2.5, 100, nullptr, divisible},
      {"native_exp", "f:f", OF(std::exp(p.x)), 180, 80, nullptr, moderate},
      {"native_exp10", "f:f", OF(std::pow(Real{10}, p.x)), 260, 30, nullptr, moderate},
      {"native_exp2", "f:f", OF(std::exp2(p.x)), 260, 100, nullptr, moderate},
      {"native_log", "f:f", OF(std::log(p.x)), 4, 100, nullptr, positive, One, true},
      {"native_log10", "f:f", OF(std::log10(p.x)), 4, 100, nullptr, positive, One, true},
      {"native_log2", "f:f", OF(std::log2(p.x)), 4, 100, nullptr, positive, One, true},
      {"native_powr", "f:ff", Powr, 260, 8, nullptr, small_power},
      {"native_recip", "f:f", OF(1 / p.x), 2.5, 100, nullptr, moderate},
      {"native_rsqrt", "f:f", OF(1 / std::sqrt(p.x)), 2, 100, nullptr, positive},
      {"native_sin", "f:f", OF(std::sin(p.x)), 4096, 4, nullptr, one_turn, One, true},
      {"native_sqrt", "f:f", OF(std::sqrt(p.x)), 3, 100, nullptr, positive},
      {"native_tan", "f:f", OF(std::tan(p.x)), 16384, 1, nullptr, WHERE(std::fabs(p.x) <= 1), One, true},
  };
}

#undef OF
#undef WHERE

}  // namespace

const std::vector<FloatFunction>& FloatFunctions() {
  static const std::vector<FloatFunction> all = [] {
    std::vector<FloatFunction> functions;
    for (const auto& group : {Transcendental(), Exact(), Arithmetic(), HalfPrecision(), Native()}) {
      functions.insert(functions.end(), group.begin(), group.end());
    }
    std::ranges::sort(functions, {}, &FloatFunction::name);
    return functions;
  }();
  return all;
}

}  // namespace spvlegal::test
