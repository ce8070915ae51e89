#include "passes/math/routines/exact_functions.h"

#include <cmath>
#include <cstdint>
#include <vector>

#include "passes/math/routines/float_bits.h"

namespace spvlegal::math {
namespace {

Val IsOrdinary(Val x) { return IsFinite(x) && !IsZero(x); }

// |x| = quotient * |y| + rest * 2^y.exponent, with `rest` in [0, y.significand). Only the quotient's low bits are kept.
struct Division {
  Val quotient;
  Val rest;
};

// Long division, with digits so short that their products with the halves of the divisor are exact. A digit that is
// off by one only leaves a negative rest, so the precision of the driver's division does not matter.
Division Divide(const Normalized& x, const Normalized& y) {
  const uint32_t width = x.significand.width();
  const int digit_bits = width == 64 ? 23 : 9;
  const Wide divisor = SplitBits(y.significand);
  const Val inverse = 1 / y.significand;
  const auto step = [&](std::span<Inst*> state) {
    const Val bits_left = inverse.With(state[2]);
    const Val bits = Min(bits_left, digit_bits);
    const Val rest = inverse.With(state[1]) * PowerOfTwo(width, bits);
    const Val digit = Nearest(rest * inverse);
    const Val shifted = inverse.With(state[0]) << bits;
    state[0] = (shifted + ToInt(digit)).inst();
    state[1] = (-Mad(digit, divisor.low, Mad(digit, divisor.high, -rest))).inst();
    state[2] = (bits_left - bits).inst();
  };
  std::vector<Inst*> state = {inverse.Word(0).inst(), x.significand.inst(), Max(x.exponent - y.exponent, 0).inst()};
  step(state);
  state = inverse.emitter().While(
      state, [&](std::span<Inst* const> values) { return (inverse.With(values[2]) > 0).inst(); }, step);
  const Val quotient = inverse.With(state[0]);
  const Val rest = inverse.With(state[1]);
  const Val overshot = rest < 0;
  return {Select(overshot, quotient - 1, quotient), Abs(Select(overshot, rest + y.significand, rest))};
}

Val HasNoRemainder(Val x, Val y) { return !IsFinite(x) || IsNan(y) || IsZero(y); }

}  // namespace

Val Fmod(Val x, Val y) {
  const Normalized dividend = Normalize(x);
  const Normalized divisor = Normalize(y);
  const Val result = CopySign(Scale(Divide(dividend, divisor).rest, divisor.exponent), x);
  const Val unchanged = dividend.exponent < divisor.exponent || IsZero(x);
  return Select(HasNoRemainder(x, y), kNan, Select(unchanged, x, result));
}

Val Remquo(Val x, Val y) {
  const Normalized dividend = Normalize(x);
  const Normalized divisor = Normalize(y);
  const Division division = Divide(dividend, divisor);
  const Val gap = divisor.exponent - dividend.exponent;
  const Val rest = Select(gap > 0, dividend.significand * 0.5, division.rest);
  const Val floor = Select(gap > 0, 0, division.quotient);
  const Val twice = rest * 2;
  const Val rounds_up = twice > divisor.significand || (twice == divisor.significand && (floor & 1) != 0);
  const Val nearest = Scale(Select(rounds_up, rest - divisor.significand, rest), divisor.exponent);
  const Val quotient = Select(rounds_up, floor + 1, floor) & 0x7F;

  const Val negative = SignBit(x);
  const Val signed_quotient = Select(Binary(spv::OpLogicalEqual, negative, SignBit(y)), quotient, -quotient);
  const Val unchanged = gap > 1 || IsZero(x) || IsInfinite(y);
  const Val invalid = HasNoRemainder(x, y);
  const Val result = Select(invalid, kNan, Select(unchanged, x, NegateIf(negative, nearest)));
  return Pair(result, Select(invalid || unchanged, 0, signed_quotient));
}

Val Frexp(Val x) {
  const auto [significand, exponent] = Normalize(x);
  const Val ordinary = IsOrdinary(x);
  const Val fraction = Select(ordinary, CopySign(significand * 0.5, x), x);
  return Pair(fraction, Select(ordinary, exponent + 1, 0));
}

Val Ldexp(Val x, Val n) {
  const auto [significand, exponent] = Normalize(x);
  const Val result = CopySign(Scale(significand, exponent + Clamp(n, -4096, 4096)), x);
  return Select(IsOrdinary(x), result, x);
}

Val Ilogb(Val x) {
  const Val exponent = Normalize(x).exponent;
  return Select(IsZero(x), INT32_MIN, Select(IsFinite(x), exponent, INT32_MAX));
}

Val Logb(Val x) {
  const Val exponent = ToFloat(Normalize(x).exponent, x.width());
  return Select(IsZero(x), -kInfinity, Select(IsFinite(x), exponent, Abs(x)));
}

Val Fract(Val x) {
  const Val floor = Floor(x);
  const Val fraction = Min(x - floor, 1 - std::ldexp(1, -FormatOf(x).precision));
  return Pair(Select(IsOrdinary(x), fraction, KeepNan(x, CopySign(0, x))), floor);
}

Val Modf(Val x) {
  const Val whole = Trunc(x);
  return Pair(CopySign(Select(IsInfinite(x), 0, x - whole), x), whole);
}

Val NextAfter(Val x, Val y) {
  const uint32_t sign = FormatOf(x).sign;
  const bool is_double = x.width() == 64;
  const Words from = WordsOf(x);
  const Words to = WordsOf(y);
  // Comparing the bits is right for subnormals too.
  const Val same_high = from.high == to.high;
  const Val farther = Below(from.high, to.high) || (same_high && Below(from.low, to.low));
  const Val step = Select(farther && ((from.high ^ to.high) & sign) == 0, x.Word(1), -1);
  const Val low = from.low + step;
  const Val carries = Select(step == 1, low, from.low) == 0;
  const Val next = FromWords(x.width(), {from.high + (is_double ? Select(carries, step, 0) : step), low});
  const Val smallest = FromWords(x.width(), {(to.high & sign) | (is_double ? 0 : 1), 1});
  const Val zero = IsZero(x);
  const Val equal = (same_high && from.low == to.low) || (zero && IsZero(y));
  return KeepNan(x, Select(equal || IsNan(y), y, Select(zero, smallest, next)));
}

Val Fdim(Val x, Val y) { return KeepNan(x, KeepNan(y, Select(x > y, x - y, 0))); }

Val Sign(Val x) { return Select(IsNan(x), 0, CopySign(Select(IsZero(x), x.Like(0), 1), x)); }

Val MaxMagnitude(Val x, Val y) {
  const Val a = Abs(x);
  const Val b = Abs(y);
  const Val result = Select(a > b, x, Select(b > a, y, Max(x, y)));
  return Select(IsNan(x), y, Select(IsNan(y), x, result));
}

Val MinMagnitude(Val x, Val y) {
  const Val a = Abs(x);
  const Val b = Abs(y);
  const Val result = Select(a < b, x, Select(b < a, y, Min(x, y)));
  return Select(IsNan(x), y, Select(IsNan(y), x, result));
}

Val Round(Val x) {
  const Val whole = Trunc(x);
  const Val away = whole + Glsl(GLSLstd450FSign, x);
  return Select(Abs(x - whole) >= 0.5, away, whole);
}

}  // namespace spvlegal::math
