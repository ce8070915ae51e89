#ifndef SPVLEGAL_PASSES_REFERENCES_DESCRIPTOR_COPIES_H_
#define SPVLEGAL_PASSES_REFERENCES_DESCRIPTOR_COPIES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Replaces a local copy of a whole array of handles, as HLSL front ends make for an argument, by the array itself if
// nothing changes the copy. The array may be too long to copy, or have no fixed length.
//
// Needs: no dead code, no OpCopyMemory.
bool ForwardDescriptorCopies(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_REFERENCES_DESCRIPTOR_COPIES_H_
