#ifndef SPVLEGAL_PASSES_KERNEL_ABI_BUILT_INS_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_BUILT_INS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: LowerKernelModes.
// Establishes: a kernel reads only Vulkan's 32-bit built-ins, each with a plain load, and computes OpenCL's from them.
// A size_t is the zero-extension of a 32-bit value.
bool LowerKernelBuiltIns(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_BUILT_INS_H_
