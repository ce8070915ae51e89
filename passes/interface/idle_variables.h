#ifndef SPVLEGAL_PASSES_INTERFACE_IDLE_VARIABLES_H_
#define SPVLEGAL_PASSES_INTERFACE_IDLE_VARIABLES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// A variable is idle if an entry point lists it, but has no code that names it. It stays, since the neighbouring stage
// or the host may count on it, except as follows.

// Takes idle variables off a list if they belong to another stage: by their built-in, their storage class, or the entry
// points that use them.
//
// Needs: no dead code.
// Breaks: the absence of dead code.
bool UnlistForeignVariables(PassContext& context);

// With --drop-unused-inputs, takes all idle inputs off the lists. Returns whether an input or an output is now on none.
//
// Needs: no dead code, and locations, so that those of the other inputs do not depend on the flag.
// Breaks: the absence of dead code.
bool UnlistUnusedInputs(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_IDLE_VARIABLES_H_
