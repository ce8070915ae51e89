#ifndef SPVLEGAL_PASSES_KERNEL_ABI_ARGUMENTS_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_ARGUMENTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: each kernel is a GLCompute entry point without parameters, which takes its arguments from the variables
// of the kernel ABI and lists them in kernel_arguments. Literal samplers are loaded from variables too. A buffer is a
// bare runtime array and local memory an array of bytes, both cast to the parameter's type. Addressing is Logical.
bool LowerKernelArguments(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_ARGUMENTS_H_
