#ifndef SPVLEGAL_PASSES_SIMPLIFY_DEAD_CODE_H_
#define SPVLEGAL_PASSES_SIMPLIFY_DEAD_CODE_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: every function, variable, parameter and value is needed by an entry point, and stores to private
// variables that nothing reads are gone. Stage inputs and outputs that an entry point lists stay. An unreachable
// block stays only as an empty merge block or continue target. Blocks come after their dominators.
bool RemoveDeadCode(PassContext& context);

// For a module whose interface is settled: descriptors and push constants stay too.
bool RemoveDeadCodeButNoResource(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_DEAD_CODE_H_
