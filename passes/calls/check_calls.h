#ifndef SPVLEGAL_PASSES_CALLS_CHECK_CALLS_H_
#define SPVLEGAL_PASSES_CALLS_CHECK_CALLS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no dead code, and the imports that we implement ourselves lowered.
// Establishes: the call graph has no cycle, and every call goes directly to a function with a body. Each call that did
// not is reported and replaced by kOpRefusedCall, so that later passes can report more. An
// imported variable that neither an input nor the host provides is reported too. A call to the undefined function
// `__spvlegal_error` becomes kOpDeferredError without a report, since a constant branch may yet remove it.
bool CheckCalls(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CALLS_CHECK_CALLS_H_
