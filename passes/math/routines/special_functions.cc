#include "passes/math/routines/special_functions.h"

#include <numbers>

#include "passes/math/routines/coefficients.h"
#include "passes/math/routines/exponential.h"
#include "passes/math/routines/trigonometric.h"

namespace spvlegal::math {
namespace {

// For |x| <= 1.
Val SmallErf(Val x) { return Mad(x, Polynomial(kErf, x * x), x); }

// For a >= 1/2.
Val LargeErfc(Val a) {
  const Val x = Min(a, 28);
  const Val inverse = 1 / (x + 2);
  const Val factor = Polynomial(kErfc, (x - 2) * inverse) * inverse;
  const Exponential gaussian = ExpParts(ExactProduct(-x, x));
  return Scale(Mad(factor, gaussian.fraction, factor), gaussian.exponent);
}

constexpr int kStirlingFrom = 8;

// Below kStirlingFrom: gamma(a) = e^logarithm * factor, or e^logarithm / factor if `divides`, by recurrence from the
// argument nearest to 2.
struct SmallGamma {
  Val logarithm;
  Val factor;
  Val divides;
};

SmallGamma ReduceGamma(Val a) {
  const Val n = Nearest(a);
  const Val t = a - n;
  const Val divides = n < 2;
  Val factor = Select(n == 0, Mad(a, a, a), a);
  factor = Select(divides, factor, 1);
  for (int i = 1; i <= kStirlingFrom - 2; ++i) factor = Select(n >= i + 2, factor * (a - i), factor);
  return {t * Polynomial(kLogGamma, t), factor, divides};
}

Val StirlingRest(Val a) {
  const Val inverse = 1 / a;
  return inverse * Polynomial(kStirling, inverse * inverse);
}

Val CallLog(Val x) { return CallHelper("log", Routine(Log), {x}); }

Val IsPole(Val x) { return IsZero(x) || (SignBit(x) && Floor(x) == x); }

}  // namespace

Val Erf(Val x) {
  const Val a = Abs(x);
  return KeepNan(x, CopySign(IfElse(a < 1, [&] { return SmallErf(a); }, [&] { return 1 - LargeErfc(a); }), x));
}

Val Erfc(Val x) {
  const Val a = Abs(x);
  const auto large = [&] {
    const Val tail = LargeErfc(a);
    return Select(SignBit(x), 2 - tail, tail);
  };
  return KeepNan(x, IfElse(a < 0.5, [&] { return 1 - SmallErf(x); }, large));
}

Val Tgamma(Val x) {
  const Val a = Abs(x);
  const Val is_small = a < kStirlingFrom;
  const SmallGamma small = ReduceGamma(a);
  // The result has left the format's range by then, on either side of 0.
  const Val large = Min(a, x.width() == 64 ? 200 : 48);
  const Wide logarithm = WideLog(large);
  const Wide power = logarithm * Wide{large - 0.5, x.Like(0)};
  const Wide stirling = power + (WideConstant(kLogRootTwoPi, x) + OrderedSum(-large, StirlingRest(large)));
  const Exponential parts =
      ExpParts({Select(is_small, small.logarithm, stirling.high), Select(is_small, 0, stirling.low)});

  // gamma(a) = numerator / denominator * 2^exponent, and gamma(-a) = -pi / (a sin(pi a) gamma(a)).
  const Val factor = Select(is_small && !small.divides, small.factor, 1);
  const Val numerator = Mad(factor, parts.fraction, factor);
  const Val denominator = Select(small.divides, small.factor, 1);
  const auto reflected = [&] {
    const Val sine = SinCosPi(a)[0];
    const Val quotient = (denominator / a) * -std::numbers::pi;
    return Scale(quotient / (sine * numerator), -parts.exponent);
  };
  const Val result = IfElse(SignBit(x), reflected, [&] { return Scale(numerator / denominator, parts.exponent); });
  const Val defined = Select(IsNan(x) || IsPole(x), kNan, result);
  // Next to 0 the function is 1 / x, and the products above underflow.
  return Select(a < 0x1p-60, 1 / x, defined);
}

Val Lgamma(Val x) {
  const Val a = Abs(x);
  const Val is_small = a < kStirlingFrom;
  const SmallGamma small = ReduceGamma(a);
  const Val logarithm = CallLog(Select(is_small, small.factor, a));
  const Val rest = StirlingRest(a) + (kLogRootTwoPi64[0] - 0.5);
  const Val large = Mad(a - 0.5, logarithm - 1, rest);
  const Val positive = Select(is_small, small.logarithm + NegateIf(small.divides, logarithm), large);
  const auto reflected = [&] {
    const Val sine = Abs(SinCosPi(a)[0]);
    return -CallLog(sine * a * std::numbers::inv_pi) - positive;
  };
  // Next to 0 the function is -log |x| on both sides.
  const Val result = IfElse(x < -0x1p-60, reflected, [&] { return positive; });
  return KeepNan(x, Select(IsInfinite(x) || IsPole(x), kInfinity, result));
}

Val LgammaAndSign(Val x) {
  const Val half = Floor(x) * 0.5;
  const Val sign = Select(SignBit(x) && Floor(half) != half, x.Word(-1), 1);
  const Val value = CallHelper("lgamma", Routine(Lgamma), {x});
  return Pair(value, Select(IsNan(x) || IsPole(x), 0, sign));
}

}  // namespace spvlegal::math
