#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_DEVICE_RUNS_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_DEVICE_RUNS_H_

#include "core/ir/module.h"

namespace spvlegal {

// Moves neighbouring bytes or shorts of device memory as words, where the address turns out to be aligned. A driver
// cannot do that, since it knows no more than their own alignment. No other byte is touched.
void MergeDeviceRuns(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_DEVICE_RUNS_H_
