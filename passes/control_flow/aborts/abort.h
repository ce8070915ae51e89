#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_ABORT_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_ABORT_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// The undefined function `__spvlegal_abort`.
bool IsAbortFunction(const Function* function);

// Needs: linked inputs.
// Establishes: kOpAbort, followed by OpUnreachable, stands for each call to the undefined function
// `__spvlegal_abort` and for each block that only branches to itself without being a structured loop. What came after
// such a call is left unreachable.
bool FindAborts(PassContext& context);

// Prints the messages if the strategy asks for that.
//
// Needs: each kOpAbort followed by OpUnreachable.
// Establishes: an abort has no values. With the strategy `unreachable` there is no kOpAbort.
bool LowerAbortMessages(PassContext& context);

// Needs: LowerAbortMessages; no recursion; legal pointers.
// Establishes: no kOpAbort. An abort returns from its function, and each caller tests a Private flag and returns too,
// by way of the barriers that the rest of the workgroup still comes to. Merge instructions may need repair.
bool LowerAborts(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_ABORT_H_
