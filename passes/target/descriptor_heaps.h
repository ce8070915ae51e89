#ifndef SPVLEGAL_PASSES_TARGET_DESCRIPTOR_HEAPS_H_
#define SPVLEGAL_PASSES_TARGET_DESCRIPTOR_HEAPS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Gives descriptor heaps, and the accesses through them, back the untyped form that the reader
// hides. No pass can follow this one.
bool RestoreDescriptorHeaps(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_DESCRIPTOR_HEAPS_H_
