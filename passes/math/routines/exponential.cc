#include "passes/math/routines/exponential.h"

#include <cmath>
#include <numbers>

#include "passes/math/routines/coefficients.h"

namespace spvlegal::math {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

// e^x is far outside the format's range beyond this.
double ExpLimit(Val x) { return x.width() == 64 ? 1100 : 150; }

// e^(high + low) - 1 for |high + low| <= log(2) / 2.
Val SmallExpm1(Val high, Val low) {
  const Val r = high + low;
  const Val square = r * r;
  return high + Mad(square, Polynomial(kExp, r), low);
}

Exponential ExpParts(Val x) { return ExpParts(Wide{x, x.Like(0)}); }

Val Assemble(const Exponential& parts) { return Scale(1 + parts.fraction, parts.exponent); }

Val AssembleMinusOne(const Exponential& parts) {
  const Val one = PowerOfTwo(parts.fraction.width(), -Min(parts.exponent, 100));
  return Scale(parts.fraction + (1 - one), parts.exponent);
}

// x = (1 + fraction) * 2^exponent with 1 + fraction between the square roots of 1/2 and 2. Both are floats.
struct LogArgument {
  Val fraction;
  Val exponent;
};

LogArgument ReduceForLog(Val x) {
  const auto [significand, exponent] = Normalize(x);
  const Val upper = significand > std::numbers::sqrt2;
  return {Select(upper, significand * 0.5, significand) - 1, ToFloat(Select(upper, exponent + 1, exponent), x.width())};
}

// log(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2 s = f - s f leaves the division's error in the small term.
Val SmallLog1p(Val f) {
  const Val s = f / (2 + f);
  const Val z = s * s;
  return Mad(s, Mad(z, Mad(z, Polynomial(kLog, z), 2.0 / 3), -f), f);
}

Val WithLogEdges(Val x, Val result) {
  const Val positive = Select(IsFinite(x), result, x);
  return Select(IsZero(x), -kInfinity, Select(SignBit(x), kNan, positive));
}

// |x|^(high + low), for anything but NaNs.
Val PowMagnitude(Val x, Val high, Val low) {
  // A larger y overflows or underflows with any x but 1.
  const double limit = std::ldexp(1, FormatOf(x).precision + 12);
  const Wide y = {Clamp(high, -limit, limit), low};
  const Val result = Assemble(ExpParts(WideLog(x) * y));
  const Val zero = IsZero(x);
  const Val grows = Binary(spv::OpLogicalEqual, zero, SignBit(high));
  return Select(zero || IsInfinite(x), Select(grows, x.Like(kInfinity), 0), result);
}

Val CallPowMagnitude(Val x, const Wide& y) {
  return CallHelper("pow_magnitude", Routine(PowMagnitude), {x, y.high, y.low});
}

// Exact, though a float has fewer bits than n.
Wide WideFromInt(Val n, uint32_t width) {
  const Val high = ToFloat(n & ~0xFF, width);
  return ExactSum(high, ToFloat(n & 0xFF, width));
}

Val IsNegative(Val x) { return SignBit(x) && !IsZero(x); }

Val CallLog1p(Val x) { return CallHelper("log1p", Routine(Log1p), {x}); }

// Squares of larger numbers swallow a 1.
constexpr double kLarge = 0x1p28;

}  // namespace

Exponential ExpParts(const Wide& x) {
  const std::span<const double> pieces = kLn2Pieces.For(x.high);
  const double limit = ExpLimit(x.high);
  const Val high = Clamp(x.high, -limit, limit);
  const Val low = IsConstant(x.low.inst()) ? x.low : Select(high == x.high, x.low, 0);
  const Val k = Nearest(high * log2e);
  const Val reduced = Mad(k, -pieces[0], high);
  return {SmallExpm1(reduced, Mad(k, -pieces[1], low)), ToInt(k)};
}

Wide WideLog(Val x) {
  const auto [f, exponent] = ReduceForLog(x);
  const Wide s = f / OrderedSum(f.Like(2), f);
  const Val z = s.high * s.high;
  const Val rest = z * Polynomial(kLog, z);
  const auto cubic_term = [&]() -> Wide {
    // A float's exponents are small enough for pow to bear this term's rounding.
    if (x.width() == 32) return {s.high * z * (rest + (2.0 / 3)), 2 * z * s.low};
    const Wide two_thirds = WideConstant(kTwoThirds, x);
    const Wide cube = s * s * s;
    return cube * OrderedSum(two_thirds.high, rest + two_thirds.low);
  };
  const Wide cubic = cubic_term();
  const Wide sum = OrderedSum(2 * s.high, cubic.high);
  const Wide fraction = {sum.high, sum.low + Mad(s.low, 2, cubic.low)};
  const std::span<const double> pieces = kLn2Pieces.For(x);
  return Wide{exponent * pieces[0], exponent * pieces[1]} + fraction;
}

Val Exp(Val x) { return KeepNan(x, Assemble(ExpParts(x))); }

Val Exp2(Val x) {
  const Val clamped = Clamp(x, -ExpLimit(x) - 50, ExpLimit(x));
  const Val k = Nearest(clamped);
  return KeepNan(x, Assemble({SmallExpm1((clamped - k) * ln2, 0), ToInt(k)}));
}

Val Exp10(Val x) {
  const Wide clamped = {Clamp(x, -ExpLimit(x), ExpLimit(x)), x.Like(0)};
  return KeepNan(x, Assemble(ExpParts(clamped * WideConstant(kLn10, x))));
}

Val Expm1(Val x) { return KeepNan(x, CopySign(AssembleMinusOne(ExpParts(Max(x, -40))), x)); }

Val Log(Val x) {
  const auto [f, exponent] = ReduceForLog(x);
  const std::span<const double> pieces = kLn2Pieces.For(x);
  return WithLogEdges(x, Mad(exponent, pieces[0], Mad(exponent, pieces[1], SmallLog1p(f))));
}

Val Log2(Val x) {
  const auto [f, exponent] = ReduceForLog(x);
  return WithLogEdges(x, Mad(SmallLog1p(f), log2e, exponent));
}

Val Log10(Val x) {
  // In twice the precision, so that powers of ten give whole numbers.
  const Wide result = WideLog(x) * (x.Like(1) / WideConstant(kLn10, x));
  return WithLogEdges(x, result.high + result.low);
}

Val Log1p(Val x) {
  const Val sum = 1 + x;
  const Val logarithm = CallHelper("log", Routine(Log), {sum});
  const Val lost = (x - (sum - 1)) / sum;
  return Select(IsFinite(logarithm), CopySign(logarithm + lost, x), logarithm);
}

Val Pow(Val x, Val y) {
  const Val whole = Trunc(y) == y;
  const Val half = y * 0.5;
  const Val odd = whole && Trunc(half) != half;
  const Val magnitude = CallPowMagnitude(x, {y, y.Like(0)});
  const Val result = NegateIf(odd && SignBit(x), magnitude);
  const Val invalid = IsNan(x) || IsNan(y) || (IsNegative(x) && IsFinite(x) && !whole);
  return Select(IsZero(y) || (x == 1 && !IsNan(x)), 1, Select(invalid, kNan, result));
}

Val Powr(Val x, Val y) {
  const Val result = CallPowMagnitude(x, {y, y.Like(0)});
  const Val indeterminate = (IsZero(y) && (IsZero(x) || IsInfinite(x))) || (x == 1 && IsInfinite(y));
  return Select(IsNan(x) || IsNan(y) || IsNegative(x) || indeterminate, kNan, result);
}

Val Pown(Val x, Val n) {
  const Val magnitude = CallPowMagnitude(x, WideFromInt(n, x.width()));
  const Val result = KeepNan(x, NegateIf((n & 1) != 0 && SignBit(x), magnitude));
  return Select(n == 0, 1, result);
}

Val Rootn(Val x, Val n) {
  const Val magnitude = CallPowMagnitude(x, x.Like(1) / WideFromInt(n, x.width()));
  const Val odd = (n & 1) != 0;
  const Val result = NegateIf(odd && SignBit(x), magnitude);
  return Select(n == 0 || IsNan(x) || (IsNegative(x) && !odd), kNan, result);
}

Val Cbrt(Val x) {
  const auto [significand, exponent] = Normalize(x);
  const Val third = Binary(spv::OpUDiv, exponent + 1200, 3) - 400;
  const Val cube = significand * PowerOfTwo(x.width(), exponent - (third * 3));
  // Each of Newton's steps doubles the 16 or more bits of the estimate.
  Val root = ResizeFloat(Glsl(GLSLstd450Exp2, Glsl(GLSLstd450Log2, ResizeFloat(cube, 32)) * (1.0 / 3)), x.width());
  for (uint32_t bits = 16; bits < x.width(); bits *= 2) root = Mad((cube / (root * root)) - root, 1.0 / 3, root);
  const Val result = CopySign(root * PowerOfTwo(x.width(), third), x);
  return Select(IsFinite(x) && !IsZero(x), result, x);
}

Val Sinh(Val x) {
  const Val a = Abs(x);
  const Exponential parts = ExpParts(a);
  const Val t = AssembleMinusOne(parts);
  const Val small = (t + (t / (t + 1))) * 0.5;
  const Val large = Assemble({parts.fraction, parts.exponent - 1});
  return KeepNan(x, CopySign(Select(a > 20, large, small), x));
}

Val Cosh(Val x) {
  const Exponential parts = ExpParts(Abs(x));
  const Val half = Assemble({parts.fraction, parts.exponent - 1});
  return KeepNan(x, half + (0.25 / half));
}

Val Tanh(Val x) {
  const Val a = Abs(x);
  const Val t = AssembleMinusOne(ExpParts(2 * Min(a, 20)));
  // The second form reaches 1 and never passes it, however the division rounds.
  const Val small = a < 1;
  const Val quotient = Select(small, t, 2) / (t + 2);
  return KeepNan(x, CopySign(Select(small, quotient, 1 - quotient), x));
}

Val Asinh(Val x) {
  const Val a = Abs(x);
  const Val large = a > kLarge;
  const Val square = a * a;
  const Val logarithm = CallLog1p(Select(large, a - 1, a + (square / (1 + Sqrt(1 + square)))));
  return KeepNan(x, CopySign(Select(large, logarithm + ln2, logarithm), x));
}

Val Acosh(Val x) {
  const Val large = x > kLarge;
  const Val t = x - 1;
  const Val logarithm = CallLog1p(Select(large, t, t + Sqrt(t * (t + 2))));
  const Val result = Select(large, logarithm + ln2, logarithm);
  return Select(IsNan(x) || x < 1, kNan, result);
}

Val Atanh(Val x) {
  const Val a = Abs(x);
  const Val twice = 2 * a;
  const Val result = Select(a == 1, kInfinity, 0.5 * CallLog1p(twice / (1 - a)));
  return Select(IsNan(x) || a > 1, kNan, CopySign(result, x));
}

}  // namespace spvlegal::math
