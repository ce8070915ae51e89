#ifndef SPVLEGAL_PASSES_INTERFACE_EXECUTION_MODES_H_
#define SPVLEGAL_PASSES_INTERFACE_EXECUTION_MODES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: interface lists that hold every variable.
// Establishes: a fragment shader has OriginUpperLeft, and DepthReplacing if it uses FragDepth. A stage with workgroups
// has a size: its own, else that of --workgroup-size, else specialization constants 0, 1 and 2 with a default of 1.
// Entry points with different modes have different functions.
bool CompleteExecutionModes(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_EXECUTION_MODES_H_
