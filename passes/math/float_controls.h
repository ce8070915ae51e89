#ifndef SPVLEGAL_PASSES_MATH_FLOAT_CONTROLS_H_
#define SPVLEGAL_PASSES_MATH_FLOAT_CONTROLS_H_

#include "core/pass_context.h"

namespace spvlegal {

// Needs: no OpenCL.std instruction, no recursion; the tests for NaN and infinity are still single instructions.
// Establishes: a kernel module has no ContractionOff or FPFastMathDefault mode and no FPFastMathMode decoration. The
// arithmetic that such an entry point reaches is NoContraction instead. An entry point has SignedZeroInfNanPreserve for
// each width in which it tests for or names a NaN, an infinity or a negative zero, if the target and the options allow.
bool LowerFloatControls(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_FLOAT_CONTROLS_H_
