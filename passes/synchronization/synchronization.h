#ifndef SPVLEGAL_PASSES_SYNCHRONIZATION_SYNCHRONIZATION_H_
#define SPVLEGAL_PASSES_SYNCHRONIZATION_SYNCHRONIZATION_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: kLogicalPointers, for the storage class of each atomic.
// Establishes: the scopes and memory semantics of all atomics and barriers are constants that Vulkan accepts, and no
// weaker than they were. A kernel's atomics on buffers have Device scope, and the buffers that it writes and orders are
// Coherent.
bool LegalizeSynchronization(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SYNCHRONIZATION_SYNCHRONIZATION_H_
