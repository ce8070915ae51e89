#ifndef SPVLEGAL_PASSES_CALLS_RECURSION_H_
#define SPVLEGAL_PASSES_CALLS_RECURSION_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Does nothing without --max-recursion.
//
// Needs: calls are direct.
// Establishes: no entry point reaches a cycle of calls. A cycle that leads to a barrier, a derivative or a subgroup
// operation is an error. Leaves dead functions and blocks.
bool LowerRecursion(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CALLS_RECURSION_H_
