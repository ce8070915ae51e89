#ifndef SPVLEGAL_PASSES_TARGET_BUFFER_BLOCK_H_
#define SPVLEGAL_PASSES_TARGET_BUFFER_BLOCK_H_

#include "core/ir/module.h"

namespace spvlegal {

// Puts every storage buffer in `storage`: StorageBuffer with a Block, or Uniform with a BufferBlock.
// Needs pointers into those that move to be access chains, and blocks that come after their dominators.
void MoveStorageBuffers(Module& module, spv::StorageClass storage);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_BUFFER_BLOCK_H_
