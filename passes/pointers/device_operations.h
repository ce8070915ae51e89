#ifndef SPVLEGAL_PASSES_POINTERS_DEVICE_OPERATIONS_H_
#define SPVLEGAL_PASSES_POINTERS_DEVICE_OPERATIONS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Does with 64-bit integers what Vulkan does not let a buffer device address do: be null, be compared or subtracted,
// and be converted to or from an integer of another width.
bool LowerDeviceOperations(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_DEVICE_OPERATIONS_H_
