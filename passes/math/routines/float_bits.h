// What the float routines are built from. All work on scalars, with 32-bit integers only. Tests look at the bits,
// since a driver may assume that no float is a NaN, an infinity or a negative zero, and may flush subnormals.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_FLOAT_BITS_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_FLOAT_BITS_H_

#include <cstdint>
#include <limits>
#include <span>

#include "passes/math/routines/value.h"

namespace spvlegal::math {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// An IEEE format. The masks are those of its high word.
struct Format {
  int precision;       // Significant bits, the hidden one included.
  int bias;            // Also the largest exponent.
  int exponent_shift;  // Fraction bits in the high word.
  uint32_t sign;

  uint32_t hidden_bit() const { return 1U << exponent_shift; }
  uint32_t infinity() const { return sign - hidden_bit(); }
};
Format FormatOf(uint32_t width);
inline Format FormatOf(Val x) { return FormatOf(x.width()); }

// The high word is the one with the sign. Only a double has a low word; that of other formats is the constant 0.
struct Words {
  Val high;
  Val low;
};
Words WordsOf(Val x);
Val FromWords(uint32_t width, Words words);

Val IsNan(Val x);
Val IsInfinite(Val x);
Val IsFinite(Val x);
Val IsZero(Val x);
Val SignBit(Val x);
Val CopySign(Val x, Val sign);
Val NegateIf(Val condition, Val x);
// `result`, unless `x` is a NaN.
Val KeepNan(Val x, Val result);

// |x| = significand * 2^exponent with the significand in [1, 2), for a finite x other than 0. Subnormals too.
struct Normalized {
  Val significand;
  Val exponent;
};
Normalized Normalize(Val x);
// For the exponent of a normal number.
Val PowerOfTwo(uint32_t width, Val exponent);
// x * 2^exponent with one rounding, for an x near 1 and any exponent.
Val Scale(Val x, Val exponent);

// Numbers for float and for double.
struct Coefficients {
  std::span<const double> for_float;
  std::span<const double> for_double;

  std::span<const double> For(Val x) const { return x.width() == 64 ? for_double : for_float; }
};
Val Polynomial(const Coefficients& coefficients, Val x);

// The unevaluated sum high + low, with nearly twice the precision. Vulkan promises no fused multiply-add, so products
// split their factors. Only for helper functions, where the driver may not reassociate.
struct Wide {
  Val high;
  Val low;
};
Wide WideConstant(const Coefficients& constant, Val like);
Wide ExactSum(Val a, Val b);
// Needs |a| >= |b|, or a = 0.
Wide OrderedSum(Val a, Val b);
// Two halves of the significand.
Wide SplitBits(Val x);
Wide ExactProduct(Val a, Val b);
Wide operator+(const Wide& a, const Wide& b);
Wide operator*(const Wide& a, const Wide& b);
Wide operator/(Val a, const Wide& b);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_FLOAT_BITS_H_
