#ifndef SPVLEGAL_PASSES_TARGET_HINTS_H_
#define SPVLEGAL_PASSES_TARGET_HINTS_H_

#include "core/ir/module.h"

namespace spvlegal {

// Hints are promises and notes whose loss changes no result. These functions remove those that Vulkan, or the module's
// version, does not allow where they stand. They change interned nodes in place, so only the writer may follow.

void StripDecorations(Module& module, Inst* inst);

// Of the function control, a loop control, or the memory operands of a load or store.
void StripControls(const Module& module, Inst* inst);

// Also removes repeats.
void StripExecutionModes(const Module& module, EntryPoint& entry);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_HINTS_H_
