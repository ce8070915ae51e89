#ifndef SPVLEGAL_PASSES_IMPORT_CHECK_INPUT_H_
#define SPVLEGAL_PASSES_IMPORT_CHECK_INPUT_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Refuses a module that is ill formed or ill typed, at its first fault.
// Needs: nothing. Establishes: what core/verify/verifier.h lists, on which every other pass relies. So the pass after
// it must not be one that runs after errors.
bool CheckInput(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_IMPORT_CHECK_INPUT_H_
