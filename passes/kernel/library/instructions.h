#ifndef SPVLEGAL_PASSES_KERNEL_LIBRARY_INSTRUCTIONS_H_
#define SPVLEGAL_PASSES_KERNEL_LIBRARY_INSTRUCTIONS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: a kernel has no OpSizeOf, bitcast of bools, atomic flags or weak compare-exchange. Its float atomics are
// integer ones, unless --allow names their capability. Pipes and device-side enqueue are reported.
bool LowerKernelInstructions(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_LIBRARY_INSTRUCTIONS_H_
