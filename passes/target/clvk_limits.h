#ifndef SPVLEGAL_PASSES_TARGET_CLVK_LIMITS_H_
#define SPVLEGAL_PASSES_TARGET_CLVK_LIMITS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// clvk fails the build of a module with any other capability, whatever the device has.
bool ClvkTakes(spv::Capability capability);

// Reports the execution modes that need a feature which clvk does not enable, and no capability.
void CheckModesForClvk(PassContext& context, const EntryPoint& entry);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_CLVK_LIMITS_H_
