#ifndef SPVLEGAL_PASSES_KERNEL_IMAGES_H_
#define SPVLEGAL_PASSES_KERNEL_IMAGES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: kLogicalPointers, so that each image and sampler is loaded from its variable.
// Establishes: a kernel's images have Vulkan's types, with one variable for each kind of texel that is used, and
// reads, writes and queries have Vulkan's operands. Queries of the format are reported.
bool LowerKernelImages(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_IMAGES_H_
