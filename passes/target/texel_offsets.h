#ifndef SPVLEGAL_PASSES_TARGET_TEXEL_OFFSETS_H_
#define SPVLEGAL_PASSES_TARGET_TEXEL_OFFSETS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Vulkan takes a texel offset that is only known at run time for a gather alone, and there only one.
//
// Needs: the offsets that can be constants are.
// Establishes: a constant offset is a ConstOffset, except that a gather keeps its Offset. Any other is an Offset of a
// gather, is added to an integer coordinate, or is an error. Four of them make four gathers.
bool LegalizeTexelOffsets(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_TEXEL_OFFSETS_H_
