#ifndef SPVLEGAL_PASSES_KERNEL_ABI_CLSPV_REFLECTION_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_CLSPV_REFLECTION_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: LowerKernelImages, which settles the literal samplers.
// Establishes: with --clspv-reflection, NonSemantic.ClspvReflection describes each kernel, its arguments, and the
// constants and buffers of the whole module. The descriptor sets are numbered as clvk lays them out.
bool AddClspvReflection(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_CLSPV_REFLECTION_H_
