#ifndef SPVLEGAL_PASSES_INTERFACE_STAGE_VARIABLES_H_
#define SPVLEGAL_PASSES_INTERFACE_STAGE_VARIABLES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: legal pointers, and interface lists that hold every variable.
// Establishes: an entry point has each built-in once. A bool that passes between stages is a 32-bit integer, 0 or 1.
// An 8-bit integer has 32 bits too, and is extended by its signedness.
// Integer and double inputs of a fragment shader are Flat, and what is never interpolated says nothing about that.
bool FitStageVariables(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_STAGE_VARIABLES_H_
