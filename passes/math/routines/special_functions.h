// The error and gamma functions of a float or a double, as bodies of helper functions.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_SPECIAL_FUNCTIONS_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_SPECIAL_FUNCTIONS_H_

#include "passes/math/routines/value.h"

namespace spvlegal::math {

Val Erf(Val x);
Val Erfc(Val x);
Val Tgamma(Val x);
Val Lgamma(Val x);
// The pair of lgamma(x) and the sign of gamma(x), which is 0 at the poles.
Val LgammaAndSign(Val x);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_SPECIAL_FUNCTIONS_H_
