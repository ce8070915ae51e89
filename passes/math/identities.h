// Hides from a driver the identities of real numbers that it would wrongly apply to floats.
#ifndef SPVLEGAL_PASSES_MATH_IDENTITIES_H_
#define SPVLEGAL_PASSES_MATH_IDENTITIES_H_

#include "passes/math/float_modes.h"

namespace spvlegal {

// For kernels that cannot ask for SignedZeroInfNanPreserve. A driver then simplifies x - x, x / x, x * 0, x + 0 and
// x - y == 0, NoContraction or not, which is wrong for NaNs, infinities and -0. This disguises one operand of each.
void HideIdentities(Module& module, const FloatModes& modes);

// NVIDIA's driver turns (float)(half)x into x, whatever the modes and decorations. This disguises each half that is
// widened.
void HideHalfRoundTrips(Module& module, const FloatModes& modes);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_IDENTITIES_H_
