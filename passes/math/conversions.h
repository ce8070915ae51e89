#ifndef SPVLEGAL_PASSES_MATH_CONVERSIONS_H_
#define SPVLEGAL_PASSES_MATH_CONVERSIONS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: a kernel module has no OpSatConvertSToU or OpSatConvertUToS, and no SaturatedConversion or
// FPRoundingMode decoration. Saturation and rounding are explicit code, and no conversion keeps the width.
bool LowerConversions(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_CONVERSIONS_H_
