// Conversions to floats with a given rounding mode, which Vulkan's own do not take. Each calls a helper function.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_ROUNDING_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_ROUNDING_H_

#include "passes/math/routines/value.h"

namespace spvlegal::math {

// The bits of a scalar float in a narrower format, as a 32-bit integer. Uses no type of that width.
Val NarrowFloatBits(Val x, uint32_t width, spv::FPRoundingMode mode);
Val RoundIntToFloat(Val x, bool is_signed, uint32_t width, spv::FPRoundingMode mode);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_ROUNDING_H_
