#ifndef SPVLEGAL_PASSES_MATH_OPERATORS_H_
#define SPVLEGAL_PASSES_MATH_OPERATORS_H_

#include "core/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: no OpSRem, which Vulkan leaves undefined for negative operands, and none of the float tests that only
// kernels have (OpIsFinite, OpIsNormal, OpSignBitSet, OpOrdered, OpUnordered, OpLessOrGreater). A kernel module also
// has no OpSMod, and exact routines in place of OpFRem and OpFMod.
bool LowerOperators(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_OPERATORS_H_
