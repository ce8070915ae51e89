// Functions that choose bits or lanes, of floats or integers.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_SELECTION_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_SELECTION_H_

#include "passes/math/routines/value.h"

namespace spvlegal::math {

// Of scalars: the bits of `b` where `mask` has a 1, else those of `a`.
Val BitSelect(Val a, Val b, Val mask);
// `b` where a scalar condition is not 0, or where a vector's lane is negative; else `a`.
Val SelectByInteger(Val a, Val b, Val condition);
// The indices wrap around.
Val Shuffle(Val x, Val indices);
Val Shuffle2(Val x, Val y, Val indices);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_SELECTION_H_
