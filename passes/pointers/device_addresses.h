#ifndef SPVLEGAL_PASSES_POINTERS_DEVICE_ADDRESSES_H_
#define SPVLEGAL_PASSES_POINTERS_DEVICE_ADDRESSES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Where the layout behind a buffer device address is one that the target does not allow, such as GLSL's `scalar`,
// steps through it by bytes and accesses it one vector or scalar at a time. A misaligned scalar is an error.
// Starts with LowerDeviceOperations.
//
// Needs: no OpCopyMemory.
bool SplitDeviceAccesses(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_DEVICE_ADDRESSES_H_
