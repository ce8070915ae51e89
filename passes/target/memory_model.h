#ifndef SPVLEGAL_PASSES_TARGET_MEMORY_MODEL_H_
#define SPVLEGAL_PASSES_TARGET_MEMORY_MODEL_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Under GLSL450, barriers order every access to Workgroup memory; under the Vulkan model, only those that say so. This
// marks them all, for code that was written for the first and ends up under the second. Needs legal pointers.
void MakeWorkgroupMemoryCoherent(Module& module);

// Likewise, any control barrier orders the outputs of a tessellation control shader under GLSL450. This says so.
void OrderTessellationOutputs(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_MEMORY_MODEL_H_
