#ifndef SPVLEGAL_PASSES_FINISH_MEMORY_MODEL_H_
#define SPVLEGAL_PASSES_FINISH_MEMORY_MODEL_H_

#include "core/ir/module.h"

namespace spvlegal {

// Under GLSL450, barriers order every access to Workgroup memory; under the Vulkan model, only those that say so. This
// marks them all, for code that was written for the first and ends up under the second. Needs legal pointers.
void MakeWorkgroupMemoryCoherent(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_FINISH_MEMORY_MODEL_H_
