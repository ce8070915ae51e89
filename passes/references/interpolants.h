#ifndef SPVLEGAL_PASSES_REFERENCES_INTERPOLANTS_H_
#define SPVLEGAL_PASSES_REFERENCES_INTERPOLANTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// InterpolateAt* needs a pointer into an input. HLSL front ends give it a copy of the input, or the copy's value.
// This follows each lane back through variables, composites and calls, and interpolates where it came from.
//
// Needs: no dead code, no OpCopyMemory.
bool TraceInterpolants(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_REFERENCES_INTERPOLANTS_H_
