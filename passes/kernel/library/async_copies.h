#ifndef SPVLEGAL_PASSES_KERNEL_LIBRARY_ASYNC_COPIES_H_
#define SPVLEGAL_PASSES_KERNEL_LIBRARY_ASYNC_COPIES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: a copy is a loop that the invocations of the group share, and waiting for it is a barrier. No value has
// an event type: an event is a number as large as a pointer that nothing reads.
bool LowerAsyncCopies(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_LIBRARY_ASYNC_COPIES_H_
