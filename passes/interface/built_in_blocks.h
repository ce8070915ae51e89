#ifndef SPVLEGAL_PASSES_INTERFACE_BUILT_IN_BLOCKS_H_
#define SPVLEGAL_PASSES_INTERFACE_BUILT_IN_BLOCKS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: legal pointers, and interface lists that hold every variable.
// Establishes: no entry point has a built-in both in a block and in another variable. Each used member of such a block
// is a variable of its own, for FitStageVariables to merge. The block is left unlisted and dead. No two entry points
// that list a block of built-ins share their function.
bool SplitBuiltInBlocks(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_BUILT_IN_BLOCKS_H_
