#ifndef SPVLEGAL_PASSES_KERNEL_ABI_EXECUTION_MODES_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_EXECUTION_MODES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: LowerKernelArguments.
// Establishes: each kernel has a workgroup size: the one it requires, that of --workgroup-size, or specialization
// constants 0, 1 and 2. Of the other modes only those of Vulkan and those about floats are left.
bool LowerKernelModes(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_EXECUTION_MODES_H_
