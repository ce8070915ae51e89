#ifndef SPVLEGAL_PASSES_KERNEL_ABI_CLSPV_REFLECTION_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_CLSPV_REFLECTION_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: LowerKernelImages, which settles the literal samplers.
// Establishes: with --clspv-reflection, NonSemantic.ClspvReflection.5 describes each kernel, its arguments and the
// specialization constants of the kernel ABI.
bool AddClspvReflection(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_CLSPV_REFLECTION_H_
