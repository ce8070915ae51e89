// Trigonometric functions of a float or a double and their inverses. Vulkan has none for doubles, and promises 11
// bits for floats, within one turn.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_TRIGONOMETRIC_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_TRIGONOMETRIC_H_

#include "passes/math/routines/value.h"

namespace spvlegal::math {

// These call a helper function, for the pair of the sine and the cosine.
Val SinCos(Val x);
Val SinCosPi(Val x);

// Bodies of helper functions.
Val Asin(Val x);
Val Acos(Val x);
Val Atan(Val x);
Val Atan2(Val y, Val x);
Val AsinPi(Val x);
Val AcosPi(Val x);
Val AtanPi(Val x);
Val Atan2Pi(Val y, Val x);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_TRIGONOMETRIC_H_
