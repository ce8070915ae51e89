#ifndef SPVLEGAL_PASSES_LAYOUT_COPIES_H_
#define SPVLEGAL_PASSES_LAYOUT_COPIES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: memory is only loaded and stored. A ByVal parameter is copied by its callee, OpCopyMemory and
// OpCopyMemorySized are spelled out, lifetime markers are gone, and casts between storage classes are OpBitcast.
bool LowerCopies(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_COPIES_H_
