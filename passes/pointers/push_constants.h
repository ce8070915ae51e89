#ifndef SPVLEGAL_PASSES_POINTERS_PUSH_CONSTANTS_H_
#define SPVLEGAL_PASSES_POINTERS_PUSH_CONSTANTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Vulkan lets only a uniform index into an array of push constants. A load through any other reads each element in
// turn, and keeps the one that it wants.
//
// Needs: LegalizePointers.
bool IndexPushConstantsUniformly(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_PUSH_CONSTANTS_H_
