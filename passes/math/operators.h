#ifndef SPVLEGAL_PASSES_MATH_OPERATORS_H_
#define SPVLEGAL_PASSES_MATH_OPERATORS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: no OpSRem or OpSMod, which Vulkan leaves undefined for negative operands, and none of the float tests
// that only kernels have (OpIsFinite, OpIsNormal, OpSignBitSet, OpOrdered, OpUnordered, OpLessOrGreater). A kernel
// module also has exact routines in place of OpFRem and OpFMod, bit tests in place of OpIsNan and OpIsInf, and only
// vectors of bools in OpAny and OpAll.
bool LowerOperators(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_OPERATORS_H_
