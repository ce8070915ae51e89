#ifndef SPVLEGAL_PASSES_TARGET_CAPABILITIES_H_
#define SPVLEGAL_PASSES_TARGET_CAPABILITIES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no dead code, a version that fits the target, and StripGlobalHints.
// Establishes: the module declares the capabilities, extensions, addressing and memory model that its code needs, and
// none that Vulkan lacks. Hints that Vulkan does not know are gone. What is missing from the target, or is ruled out by
// --forbid, is an error.
bool DeclareCapabilities(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_CAPABILITIES_H_
