// Exponentials, logarithms, powers and hyperbolic functions of a float or a double, as bodies of helper functions.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_EXPONENTIAL_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_EXPONENTIAL_H_

#include "passes/math/routines/float_bits.h"

namespace spvlegal::math {

// e^x = (1 + fraction) * 2^exponent. Takes any x but a NaN; far out, it stops growing once past the format's range.
struct Exponential {
  Val fraction;
  Val exponent;
};
Exponential ExpParts(const Wide& x);
// For a finite x > 0, with about ten more bits than the format has.
Wide WideLog(Val x);

Val Exp(Val x);
Val Exp2(Val x);
Val Exp10(Val x);
Val Expm1(Val x);
Val Log(Val x);
Val Log2(Val x);
Val Log10(Val x);
Val Log1p(Val x);

Val Pow(Val x, Val y);
Val Powr(Val x, Val y);
Val Pown(Val x, Val n);
Val Rootn(Val x, Val n);
Val Cbrt(Val x);

Val Sinh(Val x);
Val Cosh(Val x);
Val Tanh(Val x);
Val Asinh(Val x);
Val Acosh(Val x);
Val Atanh(Val x);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_EXPONENTIAL_H_
