#ifndef SPVLEGAL_PASSES_INTEGERS_DEVICE_MEMORY_H_
#define SPVLEGAL_PASSES_INTEGERS_DEVICE_MEMORY_H_

#include "core/pass/pass_context.h"
#include "passes/integers/native_widths.h"

namespace spvlegal {

// Behind device addresses, turns emulated integers of 64 and 128 bits into vectors of words, and vectors of them into
// arrays. Offsets and indices keep their meaning; values are cast at each load and store. Returns whether anything
// changed.
bool HoldDeviceIntegersInWords(PassContext& context, const NativeWidths& native);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_DEVICE_MEMORY_H_
