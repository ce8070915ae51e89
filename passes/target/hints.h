#ifndef SPVLEGAL_PASSES_TARGET_HINTS_H_
#define SPVLEGAL_PASSES_TARGET_HINTS_H_

#include "core/ir/module.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// Hints are promises and notes whose loss changes no result. These functions remove those that Vulkan, or the module's
// version, does not allow where they stand.

// Of what is not interned.
void StripDecorations(Module& module, Inst* inst);

// Of all types and constants.
bool StripGlobalHints(PassContext& context);

// A function control, a loop control, or memory operands.
constexpr bool HasControls(spv::Op op) {
  return op == spv::OpLoad || op == spv::OpStore || op == spv::OpLoopMerge || op == spv::OpFunction;
}
void StripControls(const Module& module, Inst* inst);

// Also removes repeats.
void StripExecutionModes(const Module& module, EntryPoint& entry);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_HINTS_H_
