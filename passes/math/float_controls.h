#ifndef SPVLEGAL_PASSES_MATH_FLOAT_CONTROLS_H_
#define SPVLEGAL_PASSES_MATH_FLOAT_CONTROLS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no OpenCL.std instruction, no recursion; the tests for NaN and infinity are still single instructions.
// Establishes: a kernel module has no ContractionOff or FPFastMathDefault mode and no FPFastMathMode decoration. Each
// float instruction is NoContraction instead, unless its flags allow reordering. If the options allow, an entry point
// has SignedZeroInfNanPreserve for each width whose special values matter to it, and RoundingModeRTE if it rounds
// strictly to halves, or with --allow to any width. Without the former, identities.h does what it can.
bool LowerFloatControls(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_FLOAT_CONTROLS_H_
