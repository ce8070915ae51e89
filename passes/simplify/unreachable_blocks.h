#ifndef SPVLEGAL_PASSES_SIMPLIFY_UNREACHABLE_BLOCKS_H_
#define SPVLEGAL_PASSES_SIMPLIFY_UNREACHABLE_BLOCKS_H_

#include "core/ir/module.h"

namespace spvlegal {

// Removes the blocks that cannot run, and puts the others in reverse post-order if a branch to a new block goes
// backward. A block that a merge instruction names is emptied instead. Phis keep one entry per predecessor.
//
// `is_entered` is scratch space, false for all of the function's blocks.
bool RemoveUnreachableBlocks(Module& module, Function* function, InstMap<bool>& is_entered);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_UNREACHABLE_BLOCKS_H_
