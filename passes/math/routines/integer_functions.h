// Integer functions of any width up to 64 bits, on scalars and vectors.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_INTEGER_FUNCTIONS_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_INTEGER_FUNCTIONS_H_

#include "passes/math/routines/value.h"

namespace spvlegal::math {

struct Product {
  Val high;
  Val low;
};
Product MultiplyWide(Val a, Val b, bool is_signed);

Val SignedAddSat(Val a, Val b);
Val SignedSubSat(Val a, Val b);
Val SignedMadSat(Val a, Val b, Val c);
Val UnsignedAddSat(Val a, Val b);
Val UnsignedSubSat(Val a, Val b);
Val UnsignedMadSat(Val a, Val b, Val c);

Val UnsignedMin(Val a, Val b);
Val UnsignedMax(Val a, Val b);
Val LeadingZeros(Val a);
Val TrailingZeros(Val a);
Val PopCount(Val a);
Val RotateLeft(Val a, Val count);
Val Upsample(Val high, Val low);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_INTEGER_FUNCTIONS_H_
