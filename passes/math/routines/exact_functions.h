// Functions of scalar floats whose result is exact: they take a number apart, or choose between numbers.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_EXACT_FUNCTIONS_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_EXACT_FUNCTIONS_H_

#include "passes/math/routines/value.h"

namespace spvlegal::math {

// Bodies of helper functions, for a float or a double. Those that C gives a pointer return a pair.
Val Fmod(Val x, Val y);
Val Remquo(Val x, Val y);
Val Frexp(Val x);
Val Ldexp(Val x, Val n);
Val Ilogb(Val x);
Val Logb(Val x);

// For a half too.
Val Fract(Val x);
Val Modf(Val x);
Val NextAfter(Val x, Val y);
Val Fdim(Val x, Val y);
Val Sign(Val x);
Val MaxMagnitude(Val x, Val y);
Val MinMagnitude(Val x, Val y);

// For vectors too. Halves go away from zero.
Val Round(Val x);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_EXACT_FUNCTIONS_H_
