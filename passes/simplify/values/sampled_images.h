#ifndef SPVLEGAL_PASSES_SIMPLIFY_VALUES_SAMPLED_IMAGES_H_
#define SPVLEGAL_PASSES_SIMPLIFY_VALUES_SAMPLED_IMAGES_H_

#include "core/ir/module.h"

namespace spvlegal {

// SPIR-V wants an OpSampledImage in the block of each use. Inlining and value numbering can part them.
void KeepSampledImagesInTheirBlocks(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_VALUES_SAMPLED_IMAGES_H_
