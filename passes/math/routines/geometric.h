// Lengths and directions of scalars and vectors of floats or doubles.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_GEOMETRIC_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_GEOMETRIC_H_

#include "passes/math/routines/value.h"

namespace spvlegal::math {

// These call a helper function, which scales the vector if its square would overflow or underflow.
Val Length(Val v);
Val Direction(Val v);
Val Hypot(Val x, Val y);

Val FastLength(Val v);
Val FastDirection(Val v);
Val Rsqrt(Val x);
// Of three lanes, or of the first three of four.
Val Cross(Val a, Val b);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_GEOMETRIC_H_
