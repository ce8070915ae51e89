#ifndef SPVLEGAL_PASSES_INTERFACE_INFER_ACCESS_H_
#define SPVLEGAL_PASSES_INTERFACE_INFER_ACCESS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: legal pointers, and blocks that come after their dominators.
// Establishes: a storage buffer or storage image that no code writes is NonWritable, and one that is only written is
// NonReadable. Variables at one binding, and all that are Aliased, count as one. Memory that others may write meanwhile
// (coherent, volatile or atomic) is left alone.
bool InferAccess(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_INFER_ACCESS_H_
