#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_ABORT_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_ABORT_H_

#include "core/pass_context.h"

namespace spvlegal {

// Needs: linked inputs.
// Establishes: kOpAbort, followed by OpUnreachable, stands for each call to the undefined function
// `__spvlegal_abort` and for each block that only branches to itself without being a structured loop. What came after
// such a call is left unreachable.
bool FindAborts(PassContext& context);

// Needs: each kOpAbort followed by OpUnreachable; no recursion.
// Establishes: no kOpAbort. Unless the strategy is `unreachable`, an abort returns from its function, and each caller
// tests a Private flag and returns too. Merge instructions may need repair.
bool LowerAborts(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_ABORT_H_
