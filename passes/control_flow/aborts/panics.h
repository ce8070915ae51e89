#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_PANICS_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_PANICS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: FindAborts.
// Establishes: in a module of rust-gpu, code that can only end in an abort, and does nothing on the way that outlasts
// the invocation, is that abort. So what a panic only formats is dead.
bool ShortenPanics(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_PANICS_H_
