#include "passes/math/routines/trigonometric.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "passes/math/routines/coefficients.h"
#include "passes/math/routines/float_bits.h"
#include "passes/math/routines/integer_functions.h"

namespace spvlegal::math {
namespace {

using std::numbers::inv_pi;
using std::numbers::pi;

// Long integers, most significant word first.
using Digits = std::vector<Val>;

// `count` words of 2 / pi from a bit position on. A shifter made of selects needs no table in memory, which every
// invocation would have to set up whether it comes here or not.
Digits TwoOverPiFrom(Val position, uint32_t count, uint32_t longest_step) {
  Digits words;
  for (uint32_t i = 0; i < count + (2 * longest_step); ++i) words.push_back(position.Word(kTwoOverPi[i]));
  for (uint32_t step = longest_step; step != 0; step /= 2) {
    const Val moves = (position & (32 * step)) != 0;
    for (uint32_t i = 0; i < count + step; ++i) words[i] = Select(moves, words[i + step], words[i]);
  }
  const Val left = position & 31;
  const Val right = 31 - left;
  Digits result;
  for (uint32_t i = 0; i < count; ++i) {
    const Val upper = words[i] << left;
    result.push_back(upper | (words[i + 1] >> 1 >> right));
  }
  return result;
}

// Adds digits * factor * 2^(32 * shift) to `sum`, dropping what does not fit.
void MultiplyAdd(Digits& sum, const Digits& digits, Val factor, size_t shift) {
  Val carry = factor.Word(0);
  for (size_t i = digits.size(); i-- > shift;) {
    const Product product = MultiplyWide(digits[i], factor, false);
    const Val partial = product.low + carry;
    const Val total = partial + sum[i - shift];
    const Val first_carry = product.high + Select(Below(partial, carry), factor.Word(1), 0);
    carry = first_carry + Select(Below(total, partial), factor.Word(1), 0);
    sum[i - shift] = total;
  }
}

// Payne and Hanek's reduction: multiplies the significand by only those bits of 2 / pi that decide the quadrant and
// the fraction. Returns the pair of the angle and the quadrant.
Val ReduceLarge(Val x) {
  const Format format = FormatOf(x);
  const bool is_double = x.width() == 64;
  const Words words = WordsOf(x);
  const Val last_place = (words.high >> format.exponent_shift) - (format.bias + format.precision - 1);
  const Digits window = TwoOverPiFrom(last_place + 30, is_double ? 6 : 3, is_double ? 16 : 4);
  Digits turns(window.size(), x.Word(0));
  if (is_double) MultiplyAdd(turns, window, words.low, 0);
  MultiplyAdd(turns, window, (words.high & (format.hidden_bit() - 1)) | format.hidden_bit(), is_double ? 1 : 0);

  const Val quadrant = (turns[0] + (1 << 29)) >> 30;
  turns[0] = turns[0] - (quadrant << 30);
  const Val sign = ShiftSigned(turns[0], 31);
  Wide fraction = {x.Like(0), x.Like(0)};
  const auto add = [&](Val piece, int exponent) {
    const Val term = Convert(spv::OpConvertUToF, x.type(), piece) * std::ldexp(1, exponent);
    const Wide sum = OrderedSum(fraction.high, term);
    fraction = {sum.high, fraction.low + sum.low};
  };
  int exponent = -30;
  for (const Val& word : turns) {
    const Val magnitude = word ^ sign;
    if (!is_double) add(magnitude & 0xFFFF0000, exponent);
    add(is_double ? magnitude : magnitude & 0xFFFF, exponent);
    exponent -= 32;
  }
  const Wide angle = fraction * WideConstant(kHalfPi, x);
  const Val result = NegateIf(sign != 0, angle.high + angle.low);
  return Pair(Select(IsFinite(x), result, kNan), quadrant);
}

// Cody and Waite's reduction.
Val ReduceSmall(Val x) {
  const Val quadrant = Nearest(x * (2 * inv_pi));
  Val angle = x;
  for (const double piece : kHalfPiPieces.For(x)) angle = Mad(quadrant, -piece, angle);
  return Pair(angle, ToInt(quadrant));
}

struct SineAndCosine {
  Val sine;
  Val cosine;
};

// Of quadrant * pi / 2 + r, for |r| <= pi / 4.
SineAndCosine InQuadrant(Val r, Val quadrant) {
  const Val z = r * r;
  const Val cube = r * z;
  const Val sine = Mad(cube, Polynomial(kSin, z), r);
  const Val cosine = Mad(z, Mad(z, Polynomial(kCos, z), -0.5), 1);
  const Val swapped = (quadrant & 1) != 0;
  const Val first = Select(swapped, cosine, sine);
  const Val second = Select(swapped, sine, cosine);
  return {NegateIf((quadrant & 2) != 0, first), NegateIf(((quadrant + 1) & 2) != 0, second)};
}

Val SinCosBody(Val x) {
  const Format format = FormatOf(x);
  const Val a = CopySign(x, x.Like(1));
  const int exact_bits = x.width() == 64 ? 22 : 12;  // What kHalfPiPieces leaves for the quotient.
  const Val is_small = WordsOf(a).high < ((format.bias + exact_bits) << format.exponent_shift);
  const Val reduced = IfElse(is_small, [&] { return ReduceSmall(a); }, [&] { return ReduceLarge(a); });
  const Val angle = reduced[0];
  const auto [sine, cosine] = InQuadrant(angle, reduced[1]);
  return Pair(NegateIf(SignBit(x), sine), cosine);
}

Val SinCosPiBody(Val x) {
  const Val a = Abs(x);
  const Val turn = Mad(Floor(a * 0.5), -2, a);
  const Val quadrant = Nearest(turn * 2);
  const Val r = Select(IsFinite(x), Mad(quadrant, -0.5, turn) * pi, kNan);
  const auto [sine, cosine] = InQuadrant(r, ToInt(quadrant));
  const auto positive_zero = [](Val value) { return NegateIf(IsZero(value) && SignBit(value), value); };
  const Val signed_sine = NegateIf(SignBit(x), positive_zero(sine));
  return Pair(signed_sine, positive_zero(cosine));
}

// The inverse functions count in a unit of which `half_turn` make pi.
Val OddPolynomial(const Coefficients& coefficients, Val t, Val z, double half_turn) {
  const Val cube = t * z;
  const Val radians = Mad(cube, Polynomial(coefficients, z), t);
  return half_turn == 1 ? radians * inv_pi : radians;
}

// asin(|x|) up to 1/2, and acos(|x|) / 2 from there.
Val SmallAsin(Val a, Val is_small, double half_turn) {
  const Val square = a * a;
  const Val z = Select(is_small, square, Mad(a, -0.5, 0.5));
  return OddPolynomial(kAsin, Select(is_small, a, Sqrt(z)), z, half_turn);
}

Val AsinIn(Val x, double half_turn) {
  const Val a = Abs(x);
  const Val is_small = a <= 0.5;
  const Val angle = SmallAsin(a, is_small, half_turn);
  const Val result = CopySign(Select(is_small, angle, Mad(angle, -2, half_turn / 2)), x);
  return Select(IsNan(x) || a > 1, kNan, result);
}

Val AcosIn(Val x, double half_turn) {
  const Val a = Abs(x);
  const Val is_small = a <= 0.5;
  const Val angle = CopySign(SmallAsin(a, is_small, half_turn), x);
  const Val outer = Mad(angle, 2, Select(SignBit(x), x.Like(half_turn), 0));
  const Val result = Select(is_small, (half_turn / 2) - angle, outer);
  return Select(IsNan(x) || a > 1, kNan, result);
}

// atan(t), or atan(1 / t) if `inverted`, for t in [0, 1].
Val FirstQuadrantAtan(Val t, Val inverted, double half_turn) {
  const Val angle = Select(t >= 1, half_turn / 4, OddPolynomial(kAtan, t, t * t, half_turn));
  return Select(inverted, (half_turn / 2) - angle, angle);
}

Val AtanIn(Val x, double half_turn) {
  const Val a = Abs(x);
  const Val inverted = a > 1;
  return KeepNan(x, CopySign(FirstQuadrantAtan(Select(inverted, 1 / a, a), inverted, half_turn), x));
}

Val Atan2In(Val y, Val x, double half_turn) {
  const Val rise = Abs(y);
  const Val run = Abs(x);
  const Val inverted = rise > run;
  const Val larger = Select(inverted, rise, run);
  const Val smaller = Select(inverted, run, rise);
  // Vulkan's division needs a divisor whose reciprocal is a normal number.
  const Val factor = Select(larger > 0x1p100, 0x1p-24, Select(larger < 0x1p-100, x.Like(0x1p24), 1));
  const Val divisor = larger * factor;
  const Val quotient = (smaller * factor) / divisor;
  const Val t = Select(smaller == 0, 0, Select(smaller == larger, 1, quotient));
  const Val angle = FirstQuadrantAtan(t, inverted, half_turn);
  const Val result = CopySign(Select(SignBit(x), half_turn - angle, angle), y);
  return Select(IsNan(x) || IsNan(y), kNan, result);
}

}  // namespace

Val SinCos(Val x) { return CallHelper("sincos", Routine(SinCosBody), {x}); }
Val SinCosPi(Val x) { return CallHelper("sincospi", Routine(SinCosPiBody), {x}); }

Val Asin(Val x) { return AsinIn(x, pi); }
Val Acos(Val x) { return AcosIn(x, pi); }
Val Atan(Val x) { return AtanIn(x, pi); }
Val Atan2(Val y, Val x) { return Atan2In(y, x, pi); }
Val AsinPi(Val x) { return AsinIn(x, 1); }
Val AcosPi(Val x) { return AcosIn(x, 1); }
Val AtanPi(Val x) { return AtanIn(x, 1); }
Val Atan2Pi(Val y, Val x) { return Atan2In(y, x, 1); }

}  // namespace spvlegal::math
